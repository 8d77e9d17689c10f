package dev.tiffin.faults;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.faults.HistoryEvent.ExportRow;
import dev.tiffin.faults.HistoryEvent.ExportSent;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** The calls of one import job. Each goes to any node, and is repeated until it is taken. */
record ImportJobCalls(FailoverClient client, String job) {
    private static final int BATCH_ROWS = 9;
    private static final long POLL_MS = 400;

    /** Sends the export in batches, of which the last goes first. */
    void sendRows(ExportSent export, String mode) throws InterruptedException {
        String path = "/v1/imports?namespace=%s&job=%s&as_of=%s&mode=%s%s"
                .formatted(
                        export.namespace(),
                        job,
                        Instant.ofEpochMilli(export.asOf()),
                        mode,
                        mode.equals("snapshot") ? "&max_deleted=" + ExportSource.GUARD_SHARE : "");
        List<ExportRow> rows = export.rows();
        for (int from = (rows.size() - 1) / BATCH_ROWS * BATCH_ROWS; from >= 0; from -= BATCH_ROWS) {
            call(
                    "POST",
                    path + "&first_row=" + (from + 1),
                    rows.subList(from, Math.min(rows.size(), from + BATCH_ROWS)).stream()
                            .map(row -> "{\"customer_id\":\"%s\",\"data\":%s}".formatted(row.customer(), row.data()))
                            .toList()
                            .toString());
        }
    }

    void finish(long rows) throws InterruptedException {
        call("POST", path() + "/finish", "{\"rows\":" + rows + "}");
    }

    void approve() throws InterruptedException {
        call("POST", path() + "/approve", "");
    }

    void undo() throws InterruptedException {
        call("POST", path() + "/undo", "");
    }

    void cancel() throws InterruptedException {
        call("DELETE", path(), null);
    }

    /** The report once the job can do no more by itself, or as it is when the run gives up. */
    JsonNode awaitRest(JobStage stage, long missingRows, BooleanSupplier overdue) throws InterruptedException {
        while (true) {
            JsonNode report = client.callUntilOk("GET", path(), null);
            boolean atWork = report.get("state").asText().matches("open|running")
                    && !(stage.isIncomplete() && report.get("pending").asLong() <= missingRows);
            if (!atWork || overdue.getAsBoolean()) {
                return report;
            }
            Thread.sleep(POLL_MS);
        }
    }

    /** The counts that are not 0, by their paths in the report, such as {@code undo/kept}. */
    static Map<String, Long> counts(JsonNode report) {
        Map<String, Long> counts = new TreeMap<>();
        addCounts("", report, counts);
        counts.keySet().removeIf(name -> name.matches("max_deleted|first_missing_row|progress/.*"));
        return counts;
    }

    private static void addCounts(String prefix, JsonNode object, Map<String, Long> counts) {
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            String name = prefix + field.getKey().replace("/", "");
            if (field.getValue().isObject()) {
                addCounts(name + "/", field.getValue(), counts);
            } else if (field.getValue().isNumber() && field.getValue().asLong() != 0) {
                counts.put(name, field.getValue().asLong());
            }
        }
    }

    private String path() {
        return "/v1/imports/" + job;
    }

    private void call(String method, String path, String body) throws InterruptedException {
        client.useNode(client.random.nextInt(FleetUnderTest.NODES));
        client.callUntilOk(method, path, body);
    }
}
