package dev.tiffin.imports.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.dynamo.DynamoDocumentStore;
import dev.tiffin.imports.jobs.ImportTestClient;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.store.dynamo.DynamoDatabase;
import dev.tiffin.testing.Dynalite;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;

/** The capacity units of a day's export with 5% changed, as a snapshot. {@code -Drows=N} sets its size. */
class SnapshotCostBenchmark {
    private static final int ROWS = Integer.getInteger("rows", 1_000_000);
    private static final int BATCH = 5000;
    private static final int PUTS_IN_A_CALL = 25;

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void aDayWithOneRowInTwentyChanged() {
        TestDeployment deployment = TestDeployment.dynamo();
        try (TestNode node = deployment.start();
                DynamoDatabase dynamo = Dynalite.open(node.vertx(), deployment.settings())) {
            ImportTestClient prefs = ImportTestClient.of(node.http());
            prefs.settings("{\"rows_per_second\":null}");
            prefs.done(prefs.send(ImportFleet.day(1), ImportTestClient.row(customer(0), document(0))));
            copyTheOnlyItem(dynamo);

            double reads = units(prefs, "read");
            double writes = units(prefs, "write");
            JsonNode report = importDay(prefs);
            assertThat(report.get("changed").asInt()).isEqualTo(ROWS / 20);
            assertThat(report.get("unchanged").asInt()).isEqualTo(ROWS - ROWS / 20);
            System.out.printf(
                    "%s: %.0f read units, %.0f write units%n",
                    ImportTestClient.counts(report), units(prefs, "read") - reads, units(prefs, "write") - writes);
        }
    }

    /** An import of the day before would take dynalite five times as long. */
    private static void copyTheOnlyItem(DynamoDatabase dynamo) {
        String table = dynamo.open(DynamoDocumentStore.TABLE).await();
        Map<String, AttributeValue> first = dynamo.read(
                        DynamoDatabase.Workload.IMPORTS, client -> client.scan(scan -> scan.tableName(table)))
                .await()
                .items()
                .get(0);
        List<Integer> starts = IntStream.iterate(0, row -> row < ROWS, row -> row + PUTS_IN_A_CALL)
                .boxed()
                .toList();
        Futures.mapBounded(starts, 4, start -> {
                    List<WriteRequest> puts = IntStream.range(start, Math.min(ROWS, start + PUTS_IN_A_CALL))
                            .mapToObj(row -> {
                                Map<String, AttributeValue> item = new HashMap<>(first);
                                item.put("customer_id", AttributeValue.fromS(customer(row)));
                                item.put("document", AttributeValue.fromB(SdkBytes.fromUtf8String(document(row))));
                                return WriteRequest.builder()
                                        .putRequest(put -> put.item(item))
                                        .build();
                            })
                            .toList();
                    return dynamo.write(
                                    DynamoDatabase.Workload.IMPORTS,
                                    client -> client.batchWriteItem(batch -> batch.requestItems(Map.of(table, puts))))
                            .map(start);
                })
                .await();
    }

    private static JsonNode importDay(ImportTestClient prefs) {
        for (int first = 0; first < ROWS; first += BATCH) {
            String rows = IntStream.range(first, Math.min(ROWS, first + BATCH))
                    .mapToObj(row -> ImportTestClient.row(customer(row), document(row % 20 == 19 ? -row : row)))
                    .collect(Collectors.joining());
            prefs.send(ImportFleet.snapshot(2) + "&job=day&first_row=" + (first + 1), rows);
        }
        prefs.finish("day", ROWS).expect(200);
        return await().atMost(Duration.ofHours(1))
                .pollInterval(Duration.ofSeconds(5))
                .until(
                        () -> prefs.report("day"),
                        report -> report.get("state").asText().equals("done"));
    }

    private static String customer(int row) {
        return UUID.nameUUIDFromBytes(Integer.toString(row).getBytes(UTF_8)).toString();
    }

    /** About 200 bytes. */
    private static String document(int n) {
        return "{\"n\":" + n + ",\"postcode\":\"" + "x".repeat(170) + "\"}";
    }

    private static double units(ImportTestClient prefs, String kind) {
        return prefs.http().metric("tiffin_store_units_total", "kind=\"" + kind + "\"");
    }
}
