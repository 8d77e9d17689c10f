package dev.tiffin.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.config.Config;
import dev.tiffin.platform.store.aws.AwsService;
import dev.tiffin.server.NodeConfig;
import io.vertx.core.Vertx;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.S3AsyncClient;

/** One S3Proxy, an S3 server that checks signatures, for all the tests in a JVM. They keep apart by their prefix. */
public final class S3Proxy {
    public static final String BUCKET = "copies";
    private static int port;

    private S3Proxy() {}

    public static synchronized int port() {
        if (port == 0) {
            DummyCredentials.install();
            try {
                port = withAtomicPuts(start());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return port;
    }

    /** The settings of a new, empty copy. The time-out allows for a loaded machine. */
    public static Map<String, String> settings() {
        return settings(port());
    }

    private static Map<String, String> settings(int at) {
        return Map.of(
                "fallback.type",
                "s3",
                "fallback.s3.endpoint",
                "http://127.0.0.1:" + at,
                "fallback.s3.region",
                "eu-west-1",
                "fallback.s3.bucket",
                BUCKET,
                "fallback.s3.prefix",
                Scratch.unique("t"),
                "fallback.s3.timeout",
                "10s");
    }

    /** S3 checks If-Match and writes in one step. S3Proxy takes two, so that two racing writers can both win. */
    private static int withAtomicPuts(int server) {
        StoreProxy front = new StoreProxy(server);
        front.inject(call -> call.operation().equals("PUT") ? StoreProxy.Fault.IN_TURN : StoreProxy.Fault.NONE);
        return front.port();
    }

    private static int start() throws IOException {
        int free = TestPorts.reserve();
        Path folder = Scratch.folder("s3proxy");
        Path properties = Files.writeString(folder.resolve("s3proxy.properties"), """
                s3proxy.endpoint=http://127.0.0.1:%d
                s3proxy.authorization=aws-v4
                s3proxy.identity=dummy
                s3proxy.credential=dummy
                jclouds.provider=transient
                """.formatted(free));
        ChildProcess.start(
                        Map.of(),
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-Xmx256m",
                                "-Dlogback.configurationFile=src/test/s3proxy/logback.xml",
                                "-cp",
                                ToolsFolder.withLock("s3proxy.classpath", S3Proxy::classPath),
                                "org.gaul.s3proxy.Main",
                                "--properties",
                                properties.toString()))
                .awaitOutput("Started .*Server@");

        Vertx vertx = Vertx.vertx();
        Config config = NodeConfig.load(null, Map.of(), settings(free), "the test");
        try (AwsService s3 = new AwsService(vertx, config, "S3", AwsService.AddressKeys.under("fallback.s3"))) {
            s3.pool(S3AsyncClient.builder().forcePathStyle(true), 1, Duration.ofMinutes(1))
                    .write(client -> client.createBucket(create -> create.bucket(BUCKET)))
                    .await();
        } finally {
            vertx.close().await();
        }
        return free;
    }

    /** Maven resolves it on first use, and again when its POM changes or a jar has gone. */
    private static String classPath(Path list) throws IOException {
        Path pom = Path.of("src", "test", "s3proxy", "pom.xml");
        boolean current = Files.exists(list)
                && Files.getLastModifiedTime(list).compareTo(Files.getLastModifiedTime(pom)) >= 0
                && Stream.of(Files.readString(list).split(File.pathSeparator))
                        .map(Path::of)
                        .allMatch(Files::exists);
        if (!current) {
            Files.deleteIfExists(list);
            ChildProcess maven = ChildProcess.start(
                            Map.of(),
                            List.of(
                                    "mvn",
                                    "--batch-mode",
                                    "--quiet",
                                    "--file",
                                    pom.toString(),
                                    "dependency:build-classpath",
                                    "-DincludeScope=runtime",
                                    "-Dmdep.outputFile=" + list))
                    .finish();
            assertThat(maven.exitCode()).as(maven.out()).isZero();
        }
        return Files.readString(list);
    }
}
