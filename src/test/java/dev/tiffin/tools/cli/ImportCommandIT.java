package dev.tiffin.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.imports.jobs.ImportTestClient;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import dev.tiffin.tools.Main;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportCommandIT {
    private static final String EXPORT =
            "Export\r\nCustomer ID;Postcode;N\r\n007;01234;1\r\n8;;x\r\n\r\n9;;1.5\r\n10;;2\r\n";
    private static TestNode node;
    private final ImportTestClient prefs = ImportTestClient.of(node.http());
    private final String job = Scratch.unique("job");

    @TempDir
    Path folder;

    private record Run(int exit, String out, String err) {}

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite().start();
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void rejectedRowsGoToAFileAndFailTheCommand() throws IOException {
        Path file = folder.resolve("export.CSV.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(EXPORT.getBytes(UTF_8));
        }
        Path rejects = folder.resolve("rejects");
        Run run = run(file, "--job", job, "--batch-size", "3", "--rejects", rejects.toString());

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.out().strip())
                .isEqualTo("Import " + job + " is done: 4 rows, 2 written, 0 unchanged, 0 stale, 2 rejected.");
        assertThat(run.err()).contains("The header is on line 2", "Row 2 (line 4): N is 'x'");
        assertThat(Files.readAllLines(rejects).stream()
                        .map(Json::parse)
                        .map(line -> line.get("row") + " " + line.get("line") + " " + line.get("source")))
                .containsExactly(
                        "2 4 {\"Customer ID\":\"8\",\"Postcode\":\"\",\"N\":\"x\"}",
                        "3 6 {\"Customer ID\":\"9\",\"Postcode\":\"\",\"N\":\"1.5\"}");
        assertThat(prefs.document("007")).isEqualTo("{\"postcode\":\"01234\",\"n\":1}");
    }

    @Test
    void aDatabasesFileNeedsNoHeaderAndNoEnding() throws IOException {
        Path file = file("0000_part_00", "\"1\"|\"a\\|b\"|\"nil\"\n");
        Run run = run(
                file,
                "--dialect=redshift",
                "--columns=customer_id,postcode,n",
                "--quote=double",
                "--escape=backslash",
                "--null=nil");

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(prefs.document("1")).isEqualTo("{\"postcode\":\"a|b\"}");
    }

    @Test
    void aDryRunFindsTheSameRejectsAndWritesNothing() throws IOException {
        Run run = run(file("export.csv", EXPORT), "--job", job, "--dry-run", "--batch-size", "2");
        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.out()).contains("4 rows, 2 valid, 2 rejected");
        assertThat(run.err()).contains("Row 2 (line 4)", "Row 3 (line 6)");
        assertThat(run(file("good.json", ImportTestClient.rows(1, 2)), "--job", job, "--dry-run")
                        .exit())
                .isZero();
        node.http().get("/v1/imports/" + job).expect(404);
        assertThat(prefs.document("c1")).isNull();
    }

    @Test
    void theSameJobResumesWithItsOwnFileOnly() throws IOException {
        prefs.send("&job=" + job, ImportTestClient.rows(1, 700));
        assertThat(run(file("other.ndjson", ImportTestClient.rows(2, 1200)), "--job", job)
                        .err())
                .contains("row 1 differs");
        Run run = run(file("export.ndjson", ImportTestClient.rows(1, 1200)), "--job", job);
        assertThat(run.out()).contains("1200 rows, 1200 written, 0 unchanged");
        assertThat(run.exit()).isZero();
        prefs.assertStored(1, 1200);
    }

    @Test
    void rowsAreDatedByTheFileUnlessToldOtherwise() throws IOException {
        Path file = file("flat.ndjson", "{\"customer_id\":1,\"n\":1}");
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(3600)));
        node.http().put(prefs.path("1"), "{\"n\":2}").expect(200);
        assertThat(run(file).out()).contains("0 written, 0 unchanged, 1 stale");
        assertThat(run(file, "--as-of", Instant.now().toString()).out()).contains("1 written");
        assertThat(prefs.document("1")).isEqualTo("{\"n\":1}");
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().plusSeconds(3600)));
        assertThat(run(file).err()).contains("--as-of", "in the future");
    }

    @Test
    void aCopyOfAnOldFileUndoesNoErasureAndAPipeMustBeDated() throws IOException {
        assertThat(node.http().delete("/v1/customers/" + job).status()).isBetween(200, 204);
        Path file = file("copied.ndjson", "{\"customer_id\":\"" + job + "\",\"n\":1}");
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().plusSeconds(1)));

        Run run = run(file);
        assertThat(run.out()).contains("0 written, 0 unchanged, 1 stale");
        assertThat(run.err()).contains("erasure", "--as-of");
        assertThat(run(Path.of("-"), "--format", "ndjson").err()).contains("standard input", "--as-of");
        assertThat(run(Path.of("/dev/null"), "--format", "ndjson").err()).contains("--as-of");
    }

    @Test
    void aFaultAtTheEndOfTheFileStopsItBeforeAnyRowIsSent() throws IOException {
        Run run = run(
                file("cut.json", "[" + ImportTestClient.rows(1, 50).replace("\n", ",") + "{"),
                "--job",
                job,
                "--batch-size",
                "10");
        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err()).contains("invalid JSON");
        node.http().get("/v1/imports/" + job).expect(404);
    }

    @Test
    void whatCannotBeImportedGetsOneLine() throws IOException {
        Path csv = file("a.csv", "customer_id,n\n");
        Map.of(
                        "has no rows", run(csv),
                        "no such file", run(folder.resolve("none.csv")),
                        "has no files to import", run(Files.createDirectory(folder.resolve("empty"))),
                        "only CSV, JSON, NDJSON and Parquet", run(file("a.xlsx", "PK")),
                        "give --format", run(file("a.txt", "")),
                        "--as-of must be an RFC 3339 time", run(csv, "--as-of", "yesterday"),
                        "--timezone 'Mars' must be", run(csv, "--timezone", "Mars"),
                        "the file that is being imported", run(csv, "--rejects", csv.toString()))
                .forEach((cause, run) -> {
                    assertThat(run.err()).startsWith("tiffin: ").contains(cause).hasLineCount(1);
                    assertThat(run.exit()).isEqualTo(1);
                });
    }

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private Run run(Path file, String... options) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Main.commandLine("import")
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Stream.concat(
                                Stream.of(
                                        "import",
                                        file.toString(),
                                        "--namespace",
                                        prefs.namespace(),
                                        "--url",
                                        node.http().url()),
                                Stream.of(options))
                        .toArray(String[]::new));
        return new Run(exit, out.toString(), err.toString());
    }
}
