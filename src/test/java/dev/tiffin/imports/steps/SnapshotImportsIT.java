package dev.tiffin.imports.steps;

import static dev.tiffin.imports.jobs.ImportTestClient.row;
import static dev.tiffin.imports.jobs.ImportTestClient.rows;
import static dev.tiffin.imports.steps.ImportFleet.day;
import static dev.tiffin.imports.steps.ImportFleet.snapshot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.jobs.ImportTestClient;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.TestHttpClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SnapshotImportsIT {
    @RegisterExtension
    static final ImportFleet FLEET = new ImportFleet();

    private final ImportTestClient prefs = FLEET.client();
    private final TestHttpClient http = prefs.http();
    private final String job = Scratch.unique("job");

    @Test
    void aCompleteSnapshotDeletesWhatItDidNotNameButNoLaterWriteAndNoRejectedCustomer() {
        prefs.done(prefs.send(day(1), rows(1, 30)));
        http.put(prefs.path("c29"), "{\"n\":29}").expect(200);
        http.put(prefs.path("late"), "{}").expect(200);
        String id = prefs.send(
                snapshot(2),
                rows(1, 25) + row("c26", "{\"postcode\":\"a\"}") + row("c27", "{\"n\":\"bad\"}") + row("new", "{}"));

        JsonNode report = FLEET.onSecond(prefs).reaches(id, "done");
        assertThat(ImportTestClient.counts(report)).isEqualTo("rows=28 written=2 unchanged=25 rejected=1");
        assertThat(report.toString())
                .contains("\"mode\":\"snapshot\",\"namespace\":\"" + prefs.namespace()
                        + "\",\"as_of\":\"2026-01-02T00:00:00Z\"")
                .contains("\"created\":1,\"changed\":1,\"deleted\":2,\"lost_fields\":{\"/n\":1}");
        assertThat(Stream.of("c27", "c28", "c29", "c30", "late").filter(customer -> prefs.document(customer) != null))
                .containsExactly("c27", "c29", "late");
    }

    @Test
    void anIncompleteOrCancelledSnapshotDeletesNothing() {
        prefs.done(prefs.send(day(1), rows(1, 20)));
        prefs.send(snapshot(2) + "&max_deleted=1&job=" + job, rows(1, 5));
        prefs.finish(job, 10).expect(200);
        await().until(() -> prefs.report(job).get("unchanged").asInt() == 5);
        await().during(Duration.ofMillis(1500))
                .until(() -> prefs.report(job).get("phase").asText().equals("writing"));

        assertThat(http.delete("/v1/imports/" + job)
                        .expect(200)
                        .json()
                        .get("state")
                        .asText())
                .isEqualTo("cancelled");
        prefs.assertStored(1, 20);
        assertThat(prefs.done(prefs.send(day(1), row("unseen", "{}")))).isEqualTo("rows=1 written=1");
    }

    @Test
    void pastMaxDeletedItIsHeldUntilApprovedAndKeepsWhatWasWrittenMeanwhile() {
        prefs.done(prefs.send(day(1), rows(1, 1300)));
        String id = prefs.send(snapshot(2), rows(1, 100));

        JsonNode held = prefs.reaches(id, "held");
        assertThat(held.get("reason").asText()).contains("1200 of the namespace's 1300", "0.1");
        assertThat(held.get("deleted").asInt()).isZero();
        assertThat(held.at("/preview/deleted").asInt()).isEqualTo(1200);
        prefs.assertStored(1, 1300);

        http.put(prefs.path("c700"), "{}").expect(200);
        FLEET.onSecond(prefs).approve(id);
        prefs.approve(id);
        assertThat(prefs.reaches(id, "done").get("deleted").asInt()).isEqualTo(1199);
        assertThat(prefs.document("c700")).isEqualTo("{}");
        assertThat(prefs.document("c1300")).isNull();
    }

    @Test
    void exactlyTheShareIsNotHeldAndNewCustomersDoNotHideDeletes() {
        prefs.done(prefs.send(day(1), rows(1, 10)));
        assertThat(prefs.reaches(prefs.send(snapshot(2) + "&max_deleted=0.3", rows(1, 7)), "done")
                        .get("deleted")
                        .asInt())
                .isEqualTo(3);
        assertThat(prefs.reaches(prefs.send(snapshot(3), rows(3, 100)), "held")
                        .get("reason")
                        .asText())
                .contains("2 of the namespace's 7");
    }

    @Test
    void rowsThatSayDeletedCountAgainstMaxDeletedToo() {
        prefs.done(prefs.send(day(1), rows(1, 3)));
        String deleted = "{\"customer_id\":\"%s\",\"deleted\":true}\n";
        String id = prefs.send(
                snapshot(2),
                deleted.formatted("c1") + rows(2, 2) + deleted.formatted("c2") + deleted.formatted("c3") + rows(3, 3));

        assertThat(prefs.reaches(id, "held").at("/preview/deleted").asInt()).isEqualTo(2);
        prefs.assertStored(1, 3);
        prefs.approve(id);
        prefs.done(id);
        assertThat(Stream.of("c1", "c2", "c3").map(prefs::document)).containsExactly(null, null, "{\"n\":3}");
    }

    @Test
    void aSnapshotOfANamespaceThatWasCreatedAgainIsCancelled() {
        String path = "/v1/namespaces/" + prefs.namespace();
        prefs.send(snapshot(1) + "&job=" + job, rows(1, 1));
        await().until(() -> prefs.report(job).get("written").asInt() == 1);
        http.delete(path).expect(202);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> http.put(path, "{\"owner\":\"a\",\"schema\":{}}").status() == 200);
        await().until(() ->
                FLEET.second.http().get(path).json().path("owner").asText().equals("a"));

        prefs.send("&first_row=2&job=" + job, rows(2, 2));
        assertThat(prefs.reaches(job, "cancelled").get("reason").asText()).contains("namespace was deleted");
        assertThat(prefs.document("c2")).isNull();
    }

    @Test
    void aRejectedRowWithNoIdHoldsTheDeletes() {
        prefs.done(prefs.send(day(1), rows(1, 20)));
        String id = prefs.send(snapshot(2), rows(1, 19) + "{\"customer_id\":\"c2");

        assertThat(prefs.reaches(id, "held").get("reason").asText()).contains("1 of its rejected rows");
        http.delete("/v1/imports/" + id).expect(200);
        http.post("/v1/imports/" + id + "/approve", "").expect(409);
        prefs.assertStored(1, 20);
    }

    @Test
    void aRejectedCsvRowWhoseIdWasRewrittenOrShiftedHoldsTheDeletes() {
        prefs.done(prefs.send(day(1), row("42", "{}")));
        for (String csv : List.of("customer_id,n\n42.0,1\n", "postcode,customer_id\na,b,42\n")) {
            String path = "/v1/imports?mode=snapshot&max_deleted=1&namespace=" + prefs.namespace();
            String id = http.post(path, csv, "Content-Type", "text/csv")
                    .expect(202)
                    .json()
                    .get("id")
                    .asText();
            assertThat(prefs.reaches(id, "held").get("reason").asText()).contains("no customer's id");
        }
    }

    @Test
    void unchangedRowsCostNoWriteAndAnOlderExportStillLoses() {
        prefs.done(prefs.send(snapshot(1), rows(1, 600)));
        FLEET.proxy.clearCalls();
        double units = writeUnits();
        assertThat(prefs.done(prefs.send(snapshot(5), rows(1, 599) + row("c600", "{}"))))
                .isEqualTo("rows=600 written=1 unchanged=599");
        assertThat(documentPuts()).isEqualTo(1);

        assertThat(writeUnits() - units).isBetween(2.0, 20.0);

        String older = row("c1", "{}") + row("left", "{}");
        assertThat(prefs.done(prefs.send(day(3), older))).isEqualTo("rows=2 stale=2");
        assertThat(prefs.reaches(prefs.send(snapshot(3), older), "done")
                        .get("deleted")
                        .asInt())
                .isZero();
        assertThat(prefs.done(prefs.send("", dated("c2", "{}", 3)))).isEqualTo("rows=1 stale=1");
        prefs.assertStored(1, 599);
        assertThat(prefs.done(prefs.send(day(6), older))).isEqualTo("rows=2 written=2");
    }

    @Test
    void anOlderExportThatWasAlreadyWritingLosesToo() {
        prefs.done(prefs.send(day(1), rows(1, 1)));
        CompletableFuture<Void> release = new CompletableFuture<>();
        AtomicBoolean reading = new AtomicBoolean();
        FLEET.proxy.inject(
                call -> call.operation().equals("GetItem") && call.mentions("\"c1\"") && !reading.getAndSet(true)
                        ? new StoreProxy.HoldReply(release)
                        : StoreProxy.Fault.NONE);
        String older = prefs.send(day(2), row("c1", "{}"));
        await().untilTrue(reading);

        assertThat(prefs.done(prefs.send(snapshot(3), rows(1, 1)))).isEqualTo("rows=1 unchanged=1");
        release.complete(null);
        assertThat(prefs.done(older)).isEqualTo("rows=1 stale=1");
    }

    @Test
    void rowsWithOldTimesOfTheirOwnApplyFromALaterExport() {
        prefs.done(prefs.send(snapshot(10), dated("a", "{}", 1) + dated("b", "{}", 1)));
        prefs.done(prefs.send(snapshot(11) + "&max_deleted=1", dated("a", "{}", 1)));
        assertThat(prefs.document("b")).isNull();

        FLEET.proxy.clearCalls();
        assertThat(prefs.done(prefs.send(snapshot(12), dated("a", "{}", 1) + dated("b", "{}", 1))))
                .isEqualTo("rows=2 written=1 unchanged=1");
        assertThat(documentPuts()).isEqualTo(1);
        assertThat(prefs.done(prefs.send(day(13), dated("a", "{\"n\":1}", 2)))).isEqualTo("rows=1 written=1");
    }

    @Test
    void ofTwoRowsForOneCustomerTheLaterStandsThoughItCameFirstAndWasUnchanged() {
        prefs.done(prefs.send(day(1), rows(1, 1)));
        prefs.send(snapshot(2) + "&first_row=2&job=" + job, rows(1, 1));
        await().until(() -> prefs.report(job).get("unchanged").asInt() == 1);
        prefs.send("&job=" + job, row("c1", "{}"));
        prefs.finish(job, 2).expect(200);

        prefs.done(job);
        assertThat(prefs.document("c1")).isEqualTo("{\"n\":1}");
    }

    @Test
    void anUnchangedRowWhoseTtlIsFreshCostsNoWriteEither() {
        // A new name, since a node may be a second behind a namespace's change.
        ImportTestClient expiring = new ImportTestClient(http, prefs.namespace() + "-ttl");
        http.put("/v1/namespaces/" + expiring.namespace(), "{\"owner\":\"a\",\"schema\":{},\"ttl\":\"1h\"}")
                .expect(200);
        expiring.done(expiring.send(snapshot(1), rows(1, 3)));
        FLEET.proxy.clearCalls();

        assertThat(expiring.done(expiring.send(snapshot(2), rows(1, 3)))).isEqualTo("rows=3 unchanged=3");
        assertThat(documentPuts()).isZero();
    }

    @Test
    void aDryRunReportsWhatWouldHappenAndWritesNoDocument() {
        prefs.done(prefs.send(day(1), rows(1, 6)));
        http.put(prefs.path("c3"), "{}").expect(200);
        String export = rows(1, 1) + row("c2", "{\"spent\":1}") + rows(3, 3) + row("c4", "7") + row("new", "{}");
        FLEET.proxy.clearCalls();

        assertThat(prefs.post(day(2) + "&dry_run=true", export).expect(200).body())
                .contains(
                        "\"unchanged\":1,\"stale\":1,\"created\":1,\"changed\":1,\"deleted\":0,\"existing\":2,\"lost_fields\":{\"/n\":1}");
        JsonNode whole =
                prefs.post(snapshot(2) + "&dry_run=true", export).expect(200).json();
        assertThat(whole.get("deleted").asInt()).isEqualTo(2);
        assertThat(whole.get("reason").asText()).contains("2 of the namespace's 6");

        prefs.post(snapshot(2) + "&dry_run=true&job=" + job, export).expect(200);
        prefs.finish(job, 5).expect(200);
        assertThat(prefs.reaches(job, "done").at("/preview/deleted").asInt()).isEqualTo(2);
        assertThat(http.get("/v1/imports?limit=1000").body()).doesNotContain(job);
        assertThat(documentPuts()).isZero();

        prefs.send(day(1) + "&job=" + job, row("other", "{}"));
        prefs.finish(job, 1).expect(200);
        assertThat(prefs.done(job)).isEqualTo("rows=1 written=1");
    }

    @Test
    void aBatchThatDoesNotFitItsJobIsRefusedWithTheCause() {
        String other = FLEET.client().namespace();
        prefs.send(snapshot(1) + "&job=" + job, rows(1, 1));
        String next = "&first_row=2&job=" + job;

        assertThat(prefs.post(next + "&mode=merge", rows(2, 2)).expect(409).detail())
                .contains("mode snapshot");
        assertThat(prefs.post(next + snapshot(2), rows(2, 2)).expect(409).detail())
                .contains("as_of");
        assertThat(prefs.post(next, "{\"customer_id\":\"a\",\"namespace\":\"" + other + "\",\"data\":{}}")
                        .expect(400)
                        .detail())
                .contains("one namespace");
        assertThat(http.post("/v1/imports?mode=snapshot", "[]").expect(400).detail())
                .contains("one namespace");
        assertThat(prefs.post("&mode=all", rows(1, 1)).expect(400).detail()).contains("upsert, merge or snapshot");
        assertThat(prefs.post("&max_deleted=0.5", rows(1, 1)).expect(400).detail())
                .contains("mode=snapshot");
        assertThat(prefs.post(snapshot(1) + "&max_deleted=10", rows(1, 1))
                        .expect(400)
                        .detail())
                .contains("from 0 to 1");
    }

    private static double writeUnits() {
        return Stream.of(FLEET.first, FLEET.second)
                .mapToDouble(
                        node -> node.http().metric("tiffin_store_units_total", "kind=\"write\"", "work=\"imports\""))
                .sum();
    }

    private long documentPuts() {
        return FLEET.proxy.count(call ->
                call.operation().equals("PutItem") && call.mentions("write_id") && call.mentions(prefs.namespace()));
    }

    private static String dated(String customer, String document, int day) {
        return row(customer, document + ",\"updated_at\":\"2026-01-%02dT00:00:00Z\"".formatted(day));
    }
}
