package dev.tiffin.imports.steps;

import static dev.tiffin.imports.jobs.ImportTestClient.row;
import static dev.tiffin.imports.jobs.ImportTestClient.rows;
import static dev.tiffin.imports.steps.ImportFleet.day;
import static dev.tiffin.imports.steps.ImportFleet.snapshot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.jobs.ImportTestClient;
import dev.tiffin.testing.TestHttpClient;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GuardedImportsIT {
    @RegisterExtension
    static final ImportFleet FLEET = new ImportFleet();

    private final ImportTestClient prefs = FLEET.client();
    private final TestHttpClient http = prefs.http();

    @Test
    void anImportThatWouldClearTooMuchIsHeldBeforeItWritesAndGoesOnWhenApproved() {
        prefs.with("\"max_cleared\":0.2").done(prefs.send(day(1), rows(1, 600)));
        String id = prefs.send(day(2), halfCleared(1, 600) + row("new", "{}") + row("bad", "1"));

        JsonNode held = prefs.reaches(id, "held");
        assertThat(held.get("reason").asText()).contains("'/n' in 300 of the 600", "0.2");
        assertThat(held.get("preview"))
                .hasToString("{\"created\":1,\"changed\":300,\"deleted\":0,\"lost_fields\":{\"/n\":300}}");
        assertThat(ImportTestClient.counts(held)).isEqualTo("rows=602 rejected=1 pending=601");
        prefs.assertStored(1, 600);
        assertThat(prefs.document("new")).isNull();

        http.delete("/v1/customers/c2").expect(200);
        http.put(prefs.path("c4"), "{}").expect(200);
        FLEET.onSecond(prefs).approve(id);
        assertThat(prefs.done(id)).isEqualTo("rows=602 written=299 unchanged=300 stale=2 rejected=1");
        assertThat(prefs.report(id).get("lost_fields")).hasToString("{\"/n\":298}");
        assertThat(Stream.of("c2", "c4", "c6").map(prefs::document)).containsExactly(null, "{}", "{\"spent\":1}");
        assertThat(prefs.undo(id)).isEqualTo("restored=299 kept=0");
    }

    @Test
    void aHeldSnapshotThatIsCancelledLeavesNoRowBehindAndKeepsNoExportOut() {
        prefs.with("\"max_cleared\":0.2").done(prefs.send(day(1), rows(3001, 3600)));
        String id = prefs.send(snapshot(9), halfCleared(3001, 3600));
        prefs.reaches(id, "held");

        FLEET.proxy.clearCalls();
        http.delete("/v1/imports/" + id).expect(200);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> FLEET.proxy.answered(
                                call -> call.operation().equals("DeleteItem") && call.mentions("held-rows/"))
                        == 300);
        assertThat(prefs.done(prefs.send(day(2), row("c3001", "{\"n\":0}")))).isEqualTo("rows=1 written=1");
    }

    @Test
    void aSnapshotIsHeldAgainForItsDeletes() {
        prefs.with("\"max_cleared\":0").done(prefs.send(day(1), rows(11, 14)));
        String id = prefs.send(snapshot(2), row("c11", "{}"));
        assertThat(prefs.reaches(id, "held").get("reason").asText()).contains("clear");
        prefs.approve(id);
        assertThat(prefs.reaches(id, "held").get("reason").asText()).contains("delete 3");
        http.post("/v1/imports/" + id + "/approve", "").expect(409);
        http.post("/v1/imports/" + id + "/approve?hold=writing", "").expect(409);
        assertThat(prefs.report(id).get("hold").asText()).isEqualTo("deleting");
        http.post("/v1/imports/" + id + "/approve?hold=deleting", "").expect(200);
        assertThat(prefs.reaches(id, "done").get("deleted").asInt()).isEqualTo(3);
    }

    @Test
    void rowsThatDeleteTooManyDocumentsAreHeldToo() {
        prefs.with("\"max_cleared\":0.2").done(prefs.send(day(1), rows(21, 22)));
        String id = prefs.send(day(2), rows(21, 21) + "{\"customer_id\":\"c22\",\"deleted\":true}");

        assertThat(prefs.reaches(id, "held").get("reason").asText()).contains("delete 1 of the 2");
        prefs.assertStored(21, 22);
    }

    @Test
    void rowsForAnotherNamespaceCannotDiluteTheGuard() {
        prefs.with("\"max_cleared\":0.2");
        String elsewhere =
                "{\"customer_id\":\"a\",\"namespace\":\"" + FLEET.client().namespace() + "\",\"data\":{}}";
        assertThat(prefs.post("", rows(1, 1) + elsewhere).expect(400).detail()).contains("an import of its own");
    }

    @Test
    void aFlatRowOfAMergeClearsOnlyAFieldThatItGivesAsNull() {
        String path = "/v1/imports?mode=merge&id_column=id&namespace=" + prefs.namespace();
        http.put("/v1/namespaces/" + prefs.namespace() + "?force=true", """
                {"owner": "growth", "schema": {"required": ["note"], "properties": {"note": {"type": ["string", "null"]},
                  "n": {"type": "integer"}, "city": {"type": "string"}}}}""").expect(200);
        http.put(prefs.path("a"), "{\"note\":\"x\",\"city\":\"Pune\"}").expect(200);

        prefs.done(http.post(path, "id,note,n\na,,1\n", "Content-Type", "text/csv")
                .expect(202)
                .json()
                .get("id")
                .asText());
        prefs.done(http.post(path, "[{\"id\":\"a\",\"city\":null}]")
                .expect(202)
                .json()
                .get("id")
                .asText());
        assertThat(prefs.document("a")).isEqualTo("{\"note\":\"x\",\"n\":1}");
    }

    @Test
    void aMergeSetsOnlyItsFieldsAndIsCheckedAsAWholeWithOrWithoutAGuard() {
        for (ImportTestClient client : List.of(prefs, FLEET.client().with("\"max_cleared\":1"))) {
            client.done(client.send(
                    day(1), row("a", "{\"n\":1,\"postcode\":\"x\"}") + row("b", "{\"n\":2}") + row("c", "{\"n\":3}")));
            String id = client.send(
                    "&mode=merge" + day(2),
                    row("a", "{\"spent\":1.50,\"postcode\":null}")
                            + row("b", "{\"n\":\"two\"}")
                            + row("c", "{\"n\":3}")
                            + rows(1001, 2200)
                            + row("c1001", "{\"spent\":2}"));

            assertThat(client.done(id)).isEqualTo("rows=1204 written=1202 unchanged=1 rejected=1");
            assertThat(Stream.of("a", "b", "c1001").map(client::document))
                    .containsExactly("{\"n\":1,\"spent\":1.50}", "{\"n\":2}", "{\"n\":1001,\"spent\":2}");
            assertThat(http.get("/v1/imports/" + id + "/rejects").body()).contains("integer");
            assertThat(client.undo(id)).isEqualTo("restored=1201 kept=0");
            assertThat(client.document("a")).isEqualTo("{\"n\":1,\"postcode\":\"x\"}");
        }
    }

    private static String halfCleared(int first, int last) {
        return rows(first, last).replaceAll("\\{\"n\":\\d*[02468]}", "{\"spent\":1}");
    }
}
