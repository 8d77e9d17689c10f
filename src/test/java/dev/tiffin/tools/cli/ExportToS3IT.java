package dev.tiffin.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.S3Proxy;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.StoreProxy.Call;
import dev.tiffin.testing.StoreProxy.Fault;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Exports to S3Proxy. The command reaches it and the node through proxies that misbehave. */
class ExportToS3IT {
    private static final StoreProxy.Refuse AWAY = new StoreProxy.Refuse(503, "Away");

    /** They fill more than one part in every format. */
    private static final Map<String, String> DOCUMENTS = new HashMap<>(
            Map.of("42.0", "{\"n\":1e3,\"none\":null}", "007", "{\"s\":\"=\\\"Zoë\\\\\"}", "null", "null"));

    private static TestNode node;
    private static TestHttpClient http;
    private static StoreProxy nodeFront;
    private static StoreProxy s3Front;
    private static S3Client s3;
    private static String large;

    private final String prefix = Scratch.unique("export") + "/";

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite().with("metadata.list.rate", "1GiB").start();
        http = node.http();
        nodeFront = new StoreProxy(URI.create(http.url()).getPort());
        s3Front = new StoreProxy(S3Proxy.port());
        s3 = S3Client.builder()
                .endpointOverride(URI.create("http://127.0.0.1:" + S3Proxy.port()))
                .region(Region.EU_WEST_1)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
                .forcePathStyle(true)
                .build();
        Random random = new Random(1);
        for (int i = 0; i < 64; i++) {
            byte[] noise = new byte[150_000];
            random.nextBytes(noise);
            DOCUMENTS.put("c" + i, "{\"s\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}");
        }
        large = namespace(DOCUMENTS);
    }

    @BeforeEach
    void heal() {
        for (StoreProxy proxy : List.of(nodeFront, s3Front)) {
            proxy.heal();
            proxy.clearCalls();
        }
    }

    @AfterAll
    static void stop() {
        s3.close();
        s3Front.close();
        nodeFront.close();
        node.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"all.ndjson", "a b+é.csv.gz", "all.parquet"})
    void eachFormatGoesUpInPartsAndImportsBackExactly(String name) {
        String copy = namespace(Map.of());

        assertThat(export(large, name).err()).contains("Exported 67 documents to " + url(name));
        run("import", url(name), "--namespace", copy).ok();

        assertThat(s3Front.count(ExportToS3IT::isPart)).isEqualTo(2);
        assertThat(unfinishedUploads()).isEmpty();
        DOCUMENTS.forEach(
                (id, document) -> assertThat(http.get(path(id, copy)).body()).isEqualTo(document));
    }

    @Test
    void anEmptyNamespaceGivesAnEmptyObject() {
        export(namespace(Map.of()), "none.ndjson").ok();

        assertThat(object("none.ndjson")).isEmpty();
    }

    @Test
    void anExportThatFailsLeavesTheEarlierObjectAndNoParts() {
        export(namespace(Map.of("1", "\"yesterday\"")), "all.ndjson").ok();
        s3Front.clearCalls();

        nodeFront.inject(call -> s3Front.count(ExportToS3IT::isPart) > 0 ? AWAY : Fault.NONE);
        assertThat(export(large, "all.ndjson", "--retry-for", "0s").exitCode()).isEqualTo(1);
        assertThat(s3Front.answered(ExportToS3IT::isPart)).isEqualTo(1);
        nodeFront.heal();

        s3Front.inject(call -> call.uri().contains("partNumber=2") ? AWAY : Fault.NONE);
        export(large, "all.ndjson", "--retry-for", "0s").fails(1, "cannot write " + url("all.ndjson"));

        s3Front.inject(call -> isCompletion(call) ? new StoreProxy.Refuse(403, "Denied") : Fault.NONE);
        export(large, "all.ndjson").fails(1, "answered 403");

        assertThat(Json.parse(object("all.ndjson")).get("data").asText()).isEqualTo("yesterday");
        assertThat(objects()).containsExactly(prefix + "all.ndjson");
        assertThat(unfinishedUploads()).isEmpty();
    }

    @Test
    void anUploadThatCannotBeAbortedIsNamed() {
        s3Front.inject(call -> call.uri().contains("uploadId") ? AWAY : Fault.NONE);

        CommandRun run = export(namespace(Map.of("1", "1")), "all.csv", "--retry-for", "0s");

        run.fails(1, "cannot abort the upload " + unfinishedUploads().get(0));
        assertThat(objects()).isEmpty();
    }

    @Test
    void lostRepliesCostOnlyTime() {
        AtomicInteger parts = new AtomicInteger();
        AtomicInteger completions = new AtomicInteger();
        s3Front.inject(call -> (isPart(call) && parts.incrementAndGet() <= 2)
                        || (isCompletion(call) && completions.incrementAndGet() == 1)
                ? Fault.LOSE_REPLY
                : Fault.NONE);

        CommandRun run = export(large, "all.ndjson");

        run.ok();
        assertThat(run.err()).startsWith("Trying again");
        assertThat(object("all.ndjson").lines()).hasSize(DOCUMENTS.size());
    }

    @Test
    void csvDoesNotUndoAWriteThatWasMadeWhileItWasExported() {
        String name = namespace(Map.of("1", "{\"s\":\"before\"}"));
        CompletableFuture<Void> written = new CompletableFuture<>();
        s3Front.inject(call -> isPart(call) ? new StoreProxy.HoldReply(written) : Fault.NONE);
        CompletableFuture<CommandRun> export = CompletableFuture.supplyAsync(() -> export(name, "all.csv"));
        await().atMost(Duration.ofMinutes(1)).until(() -> s3Front.count(ExportToS3IT::isPart) > 0);
        http.put(path("1", name), "{\"s\":\"meanwhile\"}").expect(200);
        // An object's modification time is in whole seconds.
        written.completeOnTimeout(null, 1100, TimeUnit.MILLISECONDS);
        export.join().ok();

        assertThat(run("import", url("all.csv"), "--namespace", name).ok()).contains("0 written", "1 stale");
    }

    @Test
    void aStoppedCommandAbortsItsUpload() {
        s3Front.inject(call -> call.uri().contains("partNumber=2") ? Fault.HANG : Fault.NONE);
        List<String> words = withAddresses("export", "--namespace", large, "--out", url("all.ndjson"));
        try (ChildProcess command = ChildProcess.start(Map.of(), CommandRun.inOwnJvm(words))) {
            await().atMost(Duration.ofMinutes(2)).until(() -> s3Front.count(ExportToS3IT::isPart) == 2);
            assertThat(unfinishedUploads()).hasSize(1);
            command.terminate();
        }

        assertThat(unfinishedUploads()).isEmpty();
        assertThat(objects()).isEmpty();
    }

    @Test
    void aPlaceThatCannotTakeAnExportFailsBeforeAnyDocumentIsRead() {
        run("export", "--namespace", large, "--out", "s3://no-such-bucket/a").fails(1, "NoSuchBucket");
        run("export", "--namespace", large, "--out", url("")).fails(1, "names no object");
        run("export", "--namespace", large, "--out", "s3://bucket").fails(1, "names no object");
        run("export", "--namespace", large, "--out", "ftp://127.0.0.1/a").fails(1, "not another URL");

        assertThat(nodeFront.count(call -> call.uri().contains("/documents"))).isZero();
    }

    private static boolean isPart(Call call) {
        return call.uri().contains("partNumber=");
    }

    private static boolean isCompletion(Call call) {
        return call.operation().equals("POST") && call.uri().contains("uploadId=");
    }

    private String url(String name) {
        return "s3://" + S3Proxy.BUCKET + "/" + prefix + name;
    }

    private String object(String name) {
        return s3.getObjectAsBytes(get -> get.bucket(S3Proxy.BUCKET).key(prefix + name))
                .asString(UTF_8);
    }

    private List<String> objects() {
        return s3.listObjectsV2(list -> list.bucket(S3Proxy.BUCKET).prefix(prefix)).contents().stream()
                .map(S3Object::key)
                .toList();
    }

    private List<String> unfinishedUploads() {
        return s3.listMultipartUploads(list -> list.bucket(S3Proxy.BUCKET)).uploads().stream()
                .filter(upload -> upload.key().startsWith(prefix))
                .map(MultipartUpload::uploadId)
                .toList();
    }

    private static String namespace(Map<String, String> documents) {
        String name = Scratch.unique("ns");
        http.put("/v1/namespaces/" + name, "{\"owner\":\"test\",\"schema\":{}}").expect(200);
        documents.forEach((id, document) -> http.put(path(id, name), document).expect(200));
        return name;
    }

    private static String path(String id, String namespace) {
        return "/v1/customers/" + id + "/metadata/" + namespace;
    }

    private CommandRun export(String namespace, String name, String... options) {
        List<String> words = new ArrayList<>(List.of("export", "--namespace", namespace, "--out", url(name)));
        words.addAll(List.of(options));
        return run(words.toArray(String[]::new));
    }

    private static CommandRun run(String... arguments) {
        return CommandRun.of(withAddresses(arguments));
    }

    private static List<String> withAddresses(String... arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        words.addAll(List.of("--url", nodeFront.endpoint()));
        words.addAll(List.of("--s3-endpoint", s3Front.endpoint(), "--s3-region", "eu-west-1"));
        return words;
    }
}
