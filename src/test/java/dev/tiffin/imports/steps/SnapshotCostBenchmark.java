package dev.tiffin.imports.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.jobs.ImportTestClient;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The capacity units of a day's export with 5% changed, as a snapshot. {@code -Drows=N} sets its size. */
class SnapshotCostBenchmark {
    private static final int ROWS = Integer.getInteger("rows", 1_000_000);
    private static final int BATCH = 5000;

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void aDayWithOneRowInTwentyChanged() {
        try (TestNode node = TestDeployment.dynamo().start()) {
            ImportTestClient prefs = ImportTestClient.of(node.http());
            prefs.settings("{\"rows_per_second\":null}");
            run(prefs, "first", ImportFleet.day(1), row -> false);
            JsonNode day = run(prefs, "day", ImportFleet.snapshot(2), row -> row % 20 == 0);
            assertThat(day.get("changed").asInt()).isEqualTo(ROWS / 20);
        }
    }

    private static JsonNode run(ImportTestClient prefs, String job, String query, IntPredicate changed) {
        double reads = units(prefs, "read");
        double writes = units(prefs, "write");
        for (int first = 1; first <= ROWS; first += BATCH) {
            String rows = IntStream.rangeClosed(first, Math.min(ROWS, first + BATCH - 1))
                    .mapToObj(row -> ImportTestClient.row(
                            UUID.nameUUIDFromBytes(Integer.toString(row).getBytes(UTF_8))
                                    .toString(),
                            "{\"n\":" + (changed.test(row) ? -row : row) + ",\"postcode\":\"" + "x".repeat(170)
                                    + "\"}"))
                    .collect(Collectors.joining());
            prefs.send(query + "&job=" + job + "&first_row=" + first, rows);
        }
        prefs.finish(job, ROWS).expect(200);
        JsonNode report = await().atMost(Duration.ofHours(1))
                .pollInterval(Duration.ofSeconds(2))
                .until(
                        () -> prefs.report(job),
                        found -> found.get("state").asText().equals("done"));
        System.out.printf(
                "%s: %s; %.0f read units, %.0f write units%n",
                job, ImportTestClient.counts(report), units(prefs, "read") - reads, units(prefs, "write") - writes);
        return report;
    }

    private static double units(ImportTestClient prefs, String kind) {
        return prefs.http().metric("tiffin_store_units_total", "kind=\"" + kind + "\"");
    }
}
