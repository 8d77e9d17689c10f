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
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ImportUndoIT {
    @RegisterExtension
    static final ImportFleet FLEET = new ImportFleet();

    private final ImportTestClient prefs = FLEET.client();
    private final TestHttpClient http = prefs.http();
    private final String job = Scratch.unique("job");

    @Test
    void itRestoresWhatWasCreatedChangedAndDeletedButKeepsLaterWritesAndErasures() {
        prefs.done(prefs.send(day(1), rows(1, 8)));
        String bad = prefs.send(
                snapshot(5) + "&max_deleted=1",
                rows(1, 1) + row("c2", "{}") + row("c3", "{}") + row("c4", "{}") + row("c5", "{}") + row("new", "{}"));
        prefs.done(bad);
        TestHttpClient other = FLEET.second.http();
        assertThat(other.get(prefs.path("c2")).body()).isEqualTo("{}");
        http.put(prefs.path("c3"), "{\"n\":0}").expect(200);
        http.put(prefs.path("c4"), "{}").expect(200);
        http.delete("/v1/customers/c5").expect(200);
        http.delete("/v1/customers/c6").expect(200);

        assertThat(prefs.undo(bad)).isEqualTo("restored=4 kept=4");
        assertThat(Stream.of("c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "new")
                        .map(prefs::document))
                .containsExactly(
                        "{\"n\":1}", "{\"n\":2}", "{\"n\":0}", "{}", null, null, "{\"n\":7}", "{\"n\":8}", null);
        await().untilAsserted(
                        () -> assertThat(other.get(prefs.path("c2")).body()).isEqualTo("{\"n\":2}"));
        assertThat(prefs.undo(bad)).isEqualTo("restored=4 kept=4");
    }

    @Test
    void anExportThatIsOlderThanTheUndoneJobAppliesAsUsual() {
        for (String mode : List.of("upsert", "snapshot")) {
            ImportTestClient fresh = FLEET.client();
            fresh.done(fresh.send(day(2), rows(11, 13)));
            String bad = fresh.send(day(9) + "&mode=" + mode, rows(11, 12) + row("c13", "{}") + row("c14", "{}"));
            fresh.done(bad);
            assertThat(fresh.undo(bad)).isEqualTo("restored=2 kept=0");

            assertThat(fresh.done(fresh.send(day(1), row("c11", "{}") + row("c13", "{}"))))
                    .isEqualTo("rows=2 stale=2");
            assertThat(fresh.done(fresh.send(day(3), rows(11, 14).replace("\"n\"", "\"spent\""))))
                    .isEqualTo("rows=4 written=4");
        }
    }

    @Test
    void jobsAreUndoneLatestFirstEvenIfTheLaterOneOnlyConfirmedTheEarlier() {
        for (String mode : List.of("&mode=upsert", "&mode=snapshot")) {
            ImportTestClient fresh = FLEET.client();
            fresh.done(fresh.send(day(1), rows(21, 22)));
            String bad = fresh.send(mode + day(2), row("c21", "{}") + row("c22", "{}"));
            fresh.done(bad);
            String worse = fresh.send(mode + day(3), row("c21", "{}") + row("c22", "{\"n\":0}"));
            fresh.done(worse);

            assertThat(fresh.undo(bad)).isEqualTo("restored=0 kept=2");
            assertThat(fresh.undo(worse)).isEqualTo("restored=1 kept=0");
            assertThat(fresh.undo(bad)).isEqualTo("restored=2 kept=0");
            assertThat(fresh.document("c21") + fresh.document("c22")).isEqualTo("{\"n\":21}{\"n\":22}");
        }
    }

    @Test
    void aBadExportThatWasLoadedThreeTimesIsUndone() {
        prefs.done(prefs.send(day(1), rows(51, 52)));
        List<String> loads = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            loads.add(0, prefs.send(day(5), row("c51", "{}") + row("c52", "{}")));
            prefs.done(loads.get(0));
            if (i == 0) {
                http.put(prefs.path("c52"), "{}").expect(200);
            }
        }

        assertThat(loads.stream().map(prefs::undo))
                .containsExactly("restored=0 kept=0", "restored=0 kept=0", "restored=1 kept=1");
        assertThat(prefs.document("c51")).isEqualTo("{\"n\":51}");
    }

    @Test
    void aLaterSnapshotThatHasNotEndedMustBeDecidedFirst() {
        prefs.done(prefs.send(day(1), rows(61, 62)));
        String bad = prefs.send(day(2), row("c61", "{}"));
        prefs.done(bad);
        String later = prefs.send(snapshot(3), row("c61", "{}"));
        prefs.reaches(later, "held");

        assertThat(http.post("/v1/imports/" + bad + "/undo", "").expect(409).detail())
                .contains(later);
        http.delete("/v1/imports/" + later).expect(200);
        assertThat(prefs.undo(bad)).isEqualTo("restored=1 kept=0");
    }

    @Test
    void anEarlierSnapshotDoesNotStandForAJobWhoseFirstBatchIsOlderThanIt() {
        prefs.done(prefs.send(snapshot(2), rows(81, 82)));
        prefs.send(day(1) + "&job=" + job, row("c81", "{}"));
        prefs.send(day(3) + "&first_row=2&job=" + job, row("c82", "{}"));
        prefs.finish(job, 2).expect(200);
        assertThat(prefs.done(job)).isEqualTo("rows=2 written=1 stale=1");

        assertThat(prefs.undo(job)).isEqualTo("restored=1 kept=0");
    }

    @Test
    void anErasureWithholdsTheCauseOfItsCustomersRejectedRow() {
        String id = prefs.send("", row("c91", "{\"n\":\"x\"}") + row("c92", "{\"n\":\"x\"}"));
        prefs.done(id);
        http.delete("/v1/customers/c91").expect(200);

        JsonNode rejects = http.get("/v1/imports/" + id + "/rejects").json().get("items");
        assertThat(rejects.at("/0/detail").asText()).contains("erased").doesNotContain("integer");
        assertThat(rejects.at("/1/detail").asText()).contains("integer");
    }

    @Test
    void aRepeatOfTheSnapshotGoesWithItAndALaterOneIsNamed() {
        prefs.done(prefs.send(snapshot(1), rows(95, 95)));
        String bad = prefs.send(snapshot(2), row("c95", "{}"));
        prefs.done(bad);
        prefs.done(prefs.send(snapshot(2), row("c95", "{}")));
        String later = prefs.send(snapshot(3), row("c95", "{}"));
        prefs.done(later);

        assertThat(prefs.undo(bad)).isEqualTo("restored=0 kept=1");
        assertThat(prefs.report(bad).get("reason").asText()).contains(later);
        prefs.undo(later);
        assertThat(prefs.undo(bad)).isEqualTo("restored=1 kept=0");
        assertThat(prefs.report(bad).has("reason")).isFalse();
        assertThat(http.get(prefs.path("c95") + "/history")
                        .json()
                        .get("items")
                        .valueStream()
                        .map(item -> item.has("undo")))
                .containsExactly(true, false, false);
        assertThat(prefs.post("&job=" + bad, row("c95", "{}")).expect(409).detail())
                .contains("was undone");
    }

    @Test
    void aVersionThatHistoryNoLongerHasIsCountedApart() {
        prefs.done(prefs.send(day(1), rows(71, 71)));
        String bad = prefs.send(day(2), row("c71", "{}"));
        prefs.done(bad);
        FLEET.state.deleteAll("history/c71", "").await();

        assertThat(prefs.undo(bad)).isEqualTo("restored=0 kept=0");
        assertThat(prefs.report(bad).at("/undo/expired").asInt()).isEqualTo(1);
    }

    @Test
    void aDocumentThatTheJobWroteTwiceGoesBackToBeforeTheFirstAndCountsOnce() {
        prefs.done(prefs.send(day(1), rows(31, 31)));
        String bad = prefs.send(
                day(2), row("c31", "{}") + row("c31", "{\"n\":0}") + rows(100, 700) + row("c31", "{\"n\":5}"));
        prefs.done(bad);

        assertThat(prefs.undo(bad)).isEqualTo("restored=602 kept=0");
        assertThat(prefs.document("c31")).isEqualTo("{\"n\":31}");
    }

    @Test
    void aCustomerWhomTheJobBroughtBackIsErasedAgain() {
        http.put(prefs.path("gone"), "{}").expect(200);
        http.delete("/v1/customers/gone").expect(200);
        String back = prefs.send("&as_of=" + Instant.now(), row("gone", "{}"));
        assertThat(prefs.done(back)).isEqualTo("rows=1 written=1");

        assertThat(prefs.undo(back)).isEqualTo("restored=1 kept=0");
        assertThat(prefs.done(prefs.send("", row("gone", "{}")))).isEqualTo("rows=1 stale=1");
    }

    @Test
    void itStopsARunningJobAndFindsRowsThatWereWrittenButNeverCounted() {
        FLEET.proxy.inject(call -> call.operation().equals("PutItem") && call.mentions(job) && call.mentions("/blocks")
                ? StoreProxy.Fault.ERROR
                : StoreProxy.Fault.NONE);
        prefs.send("&job=" + job, rows(41, 43));
        await().until(() ->
                prefs.document("c41") != null && prefs.document("c42") != null && prefs.document("c43") != null);

        assertThat(prefs.undo(job)).isEqualTo("restored=3 kept=0");
        FLEET.proxy.heal();
        prefs.post("&first_row=4&job=" + job, rows(44, 44)).expect(409);
        assertThat(prefs.document("c41")).isNull();
    }

    @Test
    void itObeysThePauseAndCountsOnceThoughItsProgressIsLost() {
        prefs.send("&job=" + job, rows(1001, 1700));
        prefs.finish(job, 700).expect(200);
        prefs.done(job);
        prefs.settings("{\"paused\":true}");
        await().until(() -> FLEET.second
                .http()
                .get("/v1/settings/imports")
                .json()
                .get("paused")
                .asBoolean());
        http.post("/v1/imports/" + job + "/undo", "").expect(202);
        await().during(Duration.ofSeconds(2))
                .until(() -> prefs.report(job).at("/undo/restored").asInt() == 0);

        AtomicInteger writes = new AtomicInteger();
        FLEET.proxy.inject(call ->
                call.operation().equals("PutItem") && call.mentions('"' + job + '"') && writes.incrementAndGet() <= 2
                        ? StoreProxy.Fault.ERROR
                        : StoreProxy.Fault.NONE);
        prefs.settings("{\"paused\":false}");
        assertThat(prefs.reaches(job, "undone").at("/undo/restored").asInt()).isEqualTo(700);
        assertThat(writes).hasValueGreaterThan(2);
    }

    @Test
    void pastItsWindowAJobCannotBeUndone() {
        try (TestNode node =
                TestDeployment.sqlite().with("imports.undo_window", "1s").start()) {
            ImportTestClient brief = ImportTestClient.of(node.http());
            String id = brief.send("", rows(1, 1));
            Instant until =
                    Instant.parse(brief.reaches(id, "done").get("undo_until").asText());
            await().until(() -> Instant.now().isAfter(until));

            assertThat(node.http()
                            .post("/v1/imports/" + id + "/undo", "")
                            .expect(409)
                            .detail())
                    .contains("only until");
        }
    }
}
