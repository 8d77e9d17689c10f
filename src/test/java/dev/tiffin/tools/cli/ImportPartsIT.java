package dev.tiffin.tools.cli;

import static dev.tiffin.imports.jobs.ImportTestClient.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.imports.jobs.ImportTestClient;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.S3Proxy;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.StoreProxy.Fault;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.ToolsFolder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Imports of several parts, from folders and from S3. */
class ImportPartsIT {
    private static TestNode node;
    private static StoreProxy nodeFront;
    private static StoreProxy s3Front;
    private static S3Client s3;

    private final ImportTestClient prefs = ImportTestClient.of(node.http());
    private final String job = Scratch.unique("job");
    private final String bucket = "s3://" + S3Proxy.BUCKET + "/" + job + "/";

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite().start();
        ImportTestClient.of(node.http()).settings("{\"rows_per_second\": null}");
        nodeFront = new StoreProxy(URI.create(node.http().url()).getPort());
        s3Front = new StoreProxy(S3Proxy.port());
        s3 = S3Client.builder()
                .endpointOverride(URI.create("http://127.0.0.1:" + S3Proxy.port()))
                .region(Region.EU_WEST_1)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
                .forcePathStyle(true)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .serviceConfiguration(options -> options.chunkedEncodingEnabled(false))
                .build();
    }

    @AfterAll
    static void stop() {
        s3.close();
        s3Front.close();
        nodeFront.close();
        node.close();
    }

    @AfterEach
    void heal() {
        nodeFront.heal();
        s3Front.heal();
    }

    @Test
    void filesFoldersAndPrefixesAreOneJobWhoseRejectsNameTheirPart() throws IOException {
        Path local = file("out/postcode=01234/part-0.csv", "customer_id,n\na,1\nb,x\n");
        file("out/_SUCCESS", "");
        put("out/_SUCCESS", "");
        put("out/postcode=a b+/part-0.csv", "n;customer_id\n2;c\n\ny;d\n");
        Path last = file("fix.json", "{\"customer_id\":\"e\",\"n\":3}");
        Path rejects = folder.resolve("rejects");
        String remote = bucket + "out/postcode=a b+/part-0.csv";

        for (String mode : List.of("--dry-run", "--job=" + job)) {
            CommandRun run = run(folder.resolve("out"), bucket + "out", last, mode, "--rejects", rejects);

            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.out()).as(run.err()).contains("5 rows, 3 ", "2 rejected");
            assertThat(run.err()).contains("Row 2 (" + local + ", line 3)", "Row 4 (" + remote + ", line 4)");
            assertThat(Files.readAllLines(rejects).stream().map(Json::parse))
                    .extracting(line -> line.get("row") + " " + line.get("part").asText() + " " + line.get("line"))
                    .containsExactly("2 " + local + " 3", "4 " + remote + " 4");
        }
        assertThat(Stream.of("a", "c", "e").map(prefs::document))
                .containsExactly("{\"n\":1,\"postcode\":\"01234\"}", "{\"n\":2,\"postcode\":\"a b+\"}", "{\"n\":3}");
    }

    @Test
    void theLaterPartWinsUnlessItsFileIsOlder() throws IOException {
        Instant then = Instant.now().minusSeconds(60);
        Files.setLastModifiedTime(file("a.csv", "customer_id,n\nx,1\n"), FileTime.from(then));
        Files.setLastModifiedTime(file("b.csv", "customer_id,n\nx,2\n"), FileTime.from(then.minusSeconds(60)));

        run(folder).ok();
        assertThat(prefs.document("x")).isEqualTo("{\"n\":1}");
        run(folder, "--as-of", Instant.now()).ok();
        assertThat(prefs.document("x")).isEqualTo("{\"n\":2}");
    }

    @Test
    void aStoppedJobResumesOnlyWithTheSameParts() throws IOException {
        for (int part = 0; part < 6; part++) {
            file("part-" + part + ".json", rows(200 * part + 1, 200 * part + 200));
        }
        nodeFront.inject(call -> call.mentions("\"c1100\"") ? new StoreProxy.Refuse(503, "Away") : Fault.NONE);
        CommandRun stopped = run(folder, "--job", job, "--batch-size", 70, "--retry-for", "0s");
        assertThat(stopped.err())
                .contains("1200 rows from 6 parts", "To resume, run the same command with --job " + job);
        assertThat(prefs.report(job).get("state").asText()).isEqualTo("open");
        nodeFront.heal();

        // Neither change touches a row that the job has.
        Path added = file("part-6.json", rows(1201, 1201));
        assertThat(run(folder, "--job", job).err()).contains("began with other rows");
        Files.delete(added);
        assertThat(run(folder, "--job", job, "--exclude", "part-5.json").err()).contains("began with other rows");

        assertThat(run(folder, "--job", job, "--parallel", 16).ok()).contains("1200 rows, 1200 written, 0 unchanged");
        prefs.assertStored(1, 1200);
        assertThat(prefs.document("c1201")).isNull();
    }

    @Test
    void aJobIsNotFinishedIfAPartAppearsWhileItIsSent() throws IOException {
        file("a.json", rows(1, 2));
        nodeFront.inject(call -> {
            if (call.uri().contains("first_row")) {
                Failable.run(() -> file("b.json", rows(3, 4)));
            }
            return Fault.NONE;
        });
        CommandRun run = run(folder, "--job", job);

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).contains("b.json appeared", "stays open");
        assertThat(prefs.report(job).get("state").asText()).isEqualTo("open");
    }

    @Test
    void anS3PathIsAnObjectOrAFolderOrTheStartOfNames() {
        put("day1/a.json", rows(1, 1));
        put("day1/", "");
        put("day10/a.json", rows(1, 2));
        put("one.json", rows(1, 3));
        put("one.json.old.json", rows(1, 9));
        put("venue_0000_part_00.json", rows(1, 2));
        put("venue_0001_part_00.json", rows(3, 4));

        assertThat(Stream.of("day1", "day10/", "one.json", "venue_"))
                .extracting(path -> run(bucket + path, "--dry-run", "--json")
                        .json()
                        .get("rows")
                        .asInt())
                .containsExactly(1, 2, 3, 4);
        run(bucket + "day").fails(1, "day has no files to import");
    }

    @Test
    void aListingOfManyPagesIsReadToItsEnd() {
        IntStream.range(0, 1000).parallel().forEach(n -> put("_log" + n, ""));
        put("part.json", rows(1, 2));

        assertThat(run(bucket, "--dry-run").ok()).contains("2 rows, 2 valid");
    }

    @Test
    void anObjectIsReadInRangesThroughAnOutage() {
        put("a.json", rows(1, 1) + (" ".repeat(999) + "\n").repeat(2500) + rows(2, 2));
        AtomicInteger reads = new AtomicInteger();
        s3Front.inject(call -> call.operation().equals("GET") && List.of(3, 4).contains(reads.incrementAndGet())
                ? Fault.LOSE_REPLY
                : Fault.NONE);
        CommandRun run = run(bucket + "a.json");

        assertThat(run.ok()).contains("2 rows, 2 written");
        assertThat(run.err()).contains("Trying again");
    }

    @Test
    void parquetIsReadFromS3AndItsRejectsNameTheirRecord() throws IOException {
        Path file = folder.resolve("written");
        // The ignored column makes the row group too large to fetch at once.
        String script = """
                import os, sys, pyarrow as pa, pyarrow.parquet as pq
                pq.write_table(pa.table({"customer_id": ["a", "b"], "blob": [os.urandom(3 << 20) for _ in "ab"],
                                         "spent": [19.5, float("inf")]}), sys.argv[1])""";
        Path python = ToolsFolder.conda("parquet", Path.of("src/test/parquet/environment.yml"))
                .resolve("python");
        ChildProcess writer = ChildProcess.start(Map.of(), List.of(python.toString(), "-c", script, file.toString()))
                .finish();
        assertThat(writer.exitCode()).as(writer.err()).isZero();
        s3.putObject(put -> put.bucket(S3Proxy.BUCKET).key(job + "/n=4/000000000000"), file);
        Path rejects = folder.resolve("rejects");
        CommandRun run = run(bucket, "--ignore-columns", "blob", "--rejects", rejects);

        assertThat(run.out()).as(run.err()).contains("2 rows, 1 written");
        assertThat(run.err()).contains("Row 2 (record 2): spent is Infinity");
        assertThat(Json.parse(Files.readString(rejects)).get("part").asText()).isEqualTo(bucket + "n=4/000000000000");
        assertThat(prefs.document("a")).isEqualTo("{\"spent\":19.5,\"n\":4}");
    }

    @Test
    void anObjectThatIsReplacedWhileItIsReadIsRefused() {
        put("a.json", rows(1, 2));
        s3Front.inject(call -> {
            if (call.operation().equals("GET")) {
                put("a.json", rows(3, 4));
            }
            return Fault.NONE;
        });

        run(bucket + "a.json", "--job", job).fails(1, "a.json changed while it was being read");
        node.http().get("/v1/imports/" + job).expect(404);
    }

    @Test
    void whatCannotBeReadSaysWhy() throws IOException {
        file("a.json", rows(1, 1));

        run("s3://no-such-bucket/a").fails(1, "NoSuchBucket");
        run("s3://").fails(1, "is not like s3://BUCKET/PREFIX");
        run("ftp://127.0.0.1/a.csv").fails(1, "only files, folders and s3:// paths");
        run(folder, "--parallel", 0).fails(1, "--parallel must be");
        run(folder, "--rejects", folder.resolve("bad.ndjson")).fails(1, "would take for a part");
        CommandRun.of(List.of(
                        "import",
                        bucket,
                        "--url",
                        node.http().url(),
                        "--s3-endpoint",
                        s3Front.endpoint(),
                        "--s3-region",
                        ""))
                .fails(1, "give --s3-region");
        node.http().post("/v1/imports", "[]", "Tiffin-Import-Digest", "a b").expect(400);
    }

    private void put(String key, String text) {
        s3.putObject(put -> put.bucket(S3Proxy.BUCKET).key(job + "/" + key), RequestBody.fromString(text));
    }

    @CanIgnoreReturnValue
    private Path file(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private CommandRun run(Object... arguments) {
        List<String> words =
                new ArrayList<>(List.of("import", "--namespace", prefs.namespace(), "--url", nodeFront.endpoint()));
        words.addAll(List.of("--s3-endpoint", s3Front.endpoint(), "--s3-region", "eu-west-1"));
        Stream.of(arguments).map(Object::toString).forEach(words::add);
        return CommandRun.of(words);
    }
}
