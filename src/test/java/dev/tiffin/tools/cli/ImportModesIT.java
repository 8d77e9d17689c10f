package dev.tiffin.tools.cli;

import static dev.tiffin.imports.jobs.ImportTestClient.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.jobs.ImportTestClient;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import dev.tiffin.tools.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Snapshots, merges, dry runs, holds and undo, from the command line. */
class ImportModesIT {
    /** As JSON spells it, which is also how it must be printed. */
    private static final String HOSTILE_FIELD = "\\u001b[2Jdiet\\n";

    private static TestNode node;
    private final ImportTestClient prefs = new ImportTestClient(node.http(), Scratch.unique("prefs"));
    private final String job = Scratch.unique("job");

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite().start();
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aHeldSnapshotSaysHowToGoOnAndIsApprovedAndUndone() throws IOException {
        fill("");
        CommandRun held = load(file("day.ndjson", rows(1, 4)), "--mode", "snapshot", "--job", job);

        assertThat(held.exitCode()).isOne();
        assertThat(held.out())
                .contains(
                        "Import " + job + " is held: "
                                + prefs.report(job).get("reason").asText(),
                        "Documents: 0 created, 4 changed, 0 deleted.",
                        "Documents that lost a field:\n  4  /" + HOSTILE_FIELD,
                        "Documents if it is approved: 0 created, 0 changed, 6 deleted.")
                .doesNotContain("\u001b");
        for (String verb : List.of("approve", "cancel", "undo")) {
            String command = "tiffin imports " + verb + " " + job + " --url "
                    + node.http().url();
            assertThat(held.err()).contains(command);
            assertThat(tiffin("imports", "get", job).err()).contains(command);
        }
        assertThat(tiffin("imports", "list").ok())
                .containsPattern(job + " +held +4 +0 +4 +0 +0 +0 +0 +snapshot +" + prefs.namespace());
        assertThat(tiffin("imports", "get", job).ok())
                .contains("reason", "preview", "lost_fields", "undo_until")
                .doesNotContain("\u001b");
        assertThat(prefs.document("c10")).isNotNull();

        CommandRun approved = tiffin("imports", "approve", job);
        assertThat(approved.ok()).contains("is done: 4 rows", "Documents: 0 created, 4 changed, 6 deleted.");
        assertThat(approved.err()).contains("tiffin imports undo " + job).doesNotContain("approve");
        assertThat(prefs.document("c10")).isNull();

        node.http().put(prefs.path("c1"), "{\"n\":0}").expect(200);
        assertThat(tiffin("imports", "undo", job).ok()).contains("is undone: 9 restored, 1 kept.");
        assertThat(tiffin("imports", "undo", job, "--json")
                        .json()
                        .at("/undo/restored")
                        .asInt())
                .isEqualTo(9);
        assertThat(prefs.document("c1")).isEqualTo("{\"n\":0}");
        assertThat(prefs.document("c10")).contains("diet");
    }

    @Test
    void anApprovalThatEndsInASecondHoldFails() throws IOException {
        fill(", \"max_cleared\": 0.5");
        CommandRun first = load(file("day.ndjson", rows(1, 4)), "--mode", "snapshot", "--job", job);
        assertThat(first.exitCode()).isOne();
        assertThat(first.out())
                .contains(
                        "0 written",
                        "It would then delete",
                        "Documents that would lose a field:\n  4  /" + HOSTILE_FIELD)
                .doesNotContain("\u001b");

        CommandRun second = tiffin("imports", "approve", job);
        assertThat(second.exitCode()).isOne();
        assertThat(second.out()).contains("is held", "4 written", "6 deleted").doesNotContain("It would then delete");
        assertThat(prefs.document("c10")).isNotNull();
        tiffin("imports", "approve", job).fails(1, "--hold deleting");
        assertThat(tiffin("imports", "approve", job, "--hold", "deleting").ok()).contains("is done", "6 deleted");
        assertThat(prefs.document("c10")).isNull();
    }

    @Test
    void aDryRunAddsUpItsBatchesAndForeseesTheHoldForClearedFields() throws IOException {
        fill(", \"max_cleared\": 0.5");
        node.http().put(prefs.path("c5"), "{\"n\":5}").expect(200);
        Path file = file("day.ndjson", rows(1, 5) + rows(11, 12) + """
                {"customer_id": "c6", "deleted": true}
                {"customer_id": "c7", "data": {}, "updated_at": "2020-01-01T00:00:00Z"}
                {"customer_id": "c8", "data": 5}""");

        CommandRun json = load(file, "--dry-run", "--batch-size", "3", "--json");
        String text = load(file, "--dry-run").out();
        assertThat(prefs.document("c11")).isNull();
        load(file, "--job", job, "--rejects", folder.resolve("rejects"));
        String reason = prefs.report(job).get("reason").toString();

        assertThat(Json.parse(json.out())).isEqualTo(Json.parse("""
                {"rows": 10, "rejected": 1, "created": 2, "changed": 4, "deleted": 1, "unchanged": 1, "stale": 1,
                 "lost_fields": {"/%s": 4}, "held": true, "reason": %s}""".formatted(HOSTILE_FIELD, reason)));
        assertThat(text)
                .contains(
                        "2 created, 4 changed, 1 deleted, 1 unchanged, 1 stale",
                        "  4  /" + HOSTILE_FIELD,
                        "would be held")
                .doesNotContain("\u001b");
        assertThat(load(file("few.ndjson", rows(1, 1)), "--dry-run").exitCode()).isOne();
        assertThat(load(file("few.ndjson", rows(1, 1)), "--dry-run", "--mode", "merge")
                        .ok())
                .contains("1 unchanged", "would not be held");
    }

    @Test
    void aDryRunFindsTheGuardOfANamespaceThatOnlyItsRowsName() throws IOException {
        fill(", \"max_cleared\": 0.5");
        String row = "{\"customer_id\": \"c1\", \"namespace\": \"%s\", \"data\": {}}\n";
        String guarded = row.formatted(prefs.namespace());
        String other = row.formatted(ImportTestClient.of(node.http()).namespace());

        assertThat(tiffin("import", file("one.ndjson", guarded), "--dry-run").out())
                .contains("would be held");
        tiffin("import", file("two.ndjson", guarded + other), "--dry-run").fails(1, "an import of its own");
    }

    @Test
    void aSnapshotsDryRunCountsTheAbsentAndLeavesTheJobsNameFree() throws IOException {
        fill("");
        Path file = file("day.ndjson", rows(1, 7) + "{\"customer_id\": \"c8\", \"deleted\": true}");

        CommandRun held = load(file, "--mode", "snapshot", "--dry-run", "--job", job, "--json", "--batch-size", "3");
        JsonNode answer = Json.parse(held.out());
        assertThat(held.exitCode()).isOne();
        assertThat(ImportEffectsText.counts(answer, "rows", "created", "changed", "deleted"))
                .isEqualTo("8 rows, 0 created, 7 changed, 3 deleted");
        assertThat(answer.get("held").asBoolean()).isTrue();
        assertThat(load(file, "--mode", "snapshot", "--dry-run", "--max-deleted", "0.3")
                        .ok())
                .contains("3 deleted", "would not be held");
        assertThat(prefs.document("c10")).isNotNull();

        assertThat(load(file, "--mode", "snapshot", "--max-deleted", "0.3", "--job", job)
                        .ok())
                .contains("Documents: 0 created, 7 changed, 3 deleted.");
    }

    @Test
    void aSnapshotIsAsOldAsItsOldestPart() throws IOException {
        define("");
        Instant oldest = Instant.now().minusSeconds(3600).truncatedTo(ChronoUnit.SECONDS);
        node.http().put(prefs.path("meanwhile"), "{}").expect(200);
        file("a.ndjson", rows(1, 2));
        Files.setLastModifiedTime(file("b.ndjson", rows(3, 4)), FileTime.from(oldest));

        JsonNode report = load(folder, "--mode", "snapshot", "--max-deleted", "1", "--parallel", "1", "--json")
                .json();
        assertThat(Instant.parse(report.get("as_of").asText())).isEqualTo(oldest);
        assertThat(prefs.document("meanwhile")).isNotNull();
    }

    @Test
    void aMergesPartsApplyInTheirOrder() throws IOException {
        define("");
        // Sent side by side, the short part would overtake the long one's last row.
        file("a.ndjson", rows(2, 300) + "{\"customer_id\": \"c1\", \"data\": {\"a\": 1, \"n\": 1}}");
        file("b.ndjson", "{\"customer_id\": \"c1\", \"data\": {\"b\": 2, \"n\": 2}}");

        load(folder, "--mode", "merge", "--batch-size", "20", "--as-of", Instant.now())
                .ok();
        assertThat(Json.parse(prefs.document("c1"))).isEqualTo(Json.parse("{\"a\": 1, \"b\": 2, \"n\": 2}"));
    }

    @Test
    void aMergeKeepsARequiredFieldThatItsFileLacks() throws IOException {
        node.http().put("/v1/namespaces/" + prefs.namespace(), """
                {"owner": "growth", "schema": {"type": "object", "required": ["diet"], "properties": {
                  "diet": {"type": ["string", "null"]}, "n": {"type": "integer"}}}}""").expect(200);
        node.http().put(prefs.path("c1"), "{\"diet\":\"vegan\"}").expect(200);

        load(file("n.csv", "customer_id,n\nc1,2\n"), "--mode", "merge").ok();
        assertThat(prefs.document("c1")).isEqualTo("{\"diet\":\"vegan\",\"n\":2}");
    }

    @Test
    void aWaitShowsItsPhase() throws IOException {
        define("");
        load(file("day.ndjson", rows(1, 3)), "--job", job).ok();
        StringWriter err = new StringWriter();
        CompletableFuture<Integer> exitCode;
        prefs.settings("{\"paused\": true}");
        try {
            exitCode = CompletableFuture.supplyAsync(() -> Main.commandLine("imports")
                    .setOut(new PrintWriter(new StringWriter()))
                    .setErr(new PrintWriter(err))
                    .execute("imports", "undo", job, "--url", node.http().url()));
            await().atMost(Duration.ofMinutes(1)).until(() -> err.toString().contains("Undoing: 0 "));
        } finally {
            prefs.settings("{\"paused\": false}");
        }
        assertThat(exitCode).succeedsWithin(Duration.ofMinutes(2)).isEqualTo(0);
    }

    @Test
    void wrongOptionsAreRefusedBeforeAnythingIsSent() throws IOException {
        define("");
        Path file = file("day.ndjson", rows(1, 1));

        load(file, "--mode", "replace").fails(2, "--mode");
        load(file, "--max-deleted", "0.5").fails(2, "--max-deleted needs --mode snapshot");
        load(file, "--mode", "snapshot", "--max-deleted", "10%").fails(1, "must be a share from 0 to 1");
        load(file, "--mode", "snapshot", "--max-deleted", "10").fails(1, "must be a share from 0 to 1");
        tiffin("imports", "approve", job).fails(1, "there is no import");
        tiffin("imports", "undo", job).fails(1, "there is no import");
        assertThat(prefs.document("c1")).isNull();
    }

    /** {@code settings} are empty, or more fields after a comma. */
    private void define(String settings) {
        node.http()
                .put(
                        "/v1/namespaces/" + prefs.namespace(),
                        "{\"owner\": \"growth\", \"schema\": {\"type\": \"object\"}" + settings + "}")
                .expect(200);
    }

    /** Ten documents of an hour ago, each with a field that {@code rows} lack. */
    private void fill(String settings) {
        define(settings);
        String documents = rows(1, 10).replace("}}", ",\"" + HOSTILE_FIELD + "\":true}}");
        prefs.done(prefs.send("&as_of=" + Instant.now().minusSeconds(3600), documents));
    }

    /** Dated by the node's own clock, since a file system's is coarser and may lag behind a write just made. */
    private Path file(String name, String text) throws IOException {
        return Files.setLastModifiedTime(Files.writeString(folder.resolve(name), text), FileTime.from(Instant.now()));
    }

    private CommandRun load(Path path, Object... options) {
        return tiffin(Stream.concat(Stream.of("import", path, "--namespace", prefs.namespace()), Stream.of(options))
                .toArray());
    }

    private static CommandRun tiffin(Object... words) {
        return CommandRun.of(
                Stream.concat(Stream.of(words), Stream.of("--url", node.http().url()))
                        .map(String::valueOf)
                        .toList());
    }
}
