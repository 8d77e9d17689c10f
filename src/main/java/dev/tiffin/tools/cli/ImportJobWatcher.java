package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.concurrent.TimeUnit;

/**
 * Waits while a job runs, and shows the progress of each phase. A pause or an outage may last for any time. The job
 * doesn't need this process, so it is safe to stop waiting.
 */
final class ImportJobWatcher {
    private static final long STALLED = TimeUnit.SECONDS.toNanos(30);
    private static final long FIRST_PAUSE_MS = 25;
    private static final long LONGEST_PAUSE_MS = 500;

    private record Phase(String title, String unit, long total) {
        /** An older node's report has no phase, and its jobs only write. */
        static Phase of(JsonNode report) {
            long total = report.has("progress")
                    ? report.at("/progress/total").asLong(ImportProgressBar.UNKNOWN_TOTAL)
                    : report.path("rows").asLong();
            return switch (report.path("phase").asText("writing")) {
                case "checking" -> new Phase("Checking", "rows", total);
                case "writing" -> new Phase(report.path("dry_run").asBoolean() ? "Checking" : "Writing", "rows", total);
                case "finding_absent" -> new Phase("Finding absent", "documents", total);
                case "deleting" -> new Phase("Deleting", "documents", total);
                case "undoing" -> new Phase("Undoing", "documents", total);
                default -> new Phase(TerminalText.value(report.path("phase")), "steps", total);
            };
        }
    }

    private final ImportJobClient calls;
    private long pauseMs = FIRST_PAUSE_MS;
    private boolean warned;

    private ImportJobWatcher(ImportJobClient calls) {
        this.calls = calls;
    }

    /** The first report, from this one on, whose job is not running. */
    static JsonNode awaitEnd(ImportJobClient calls, JsonNode first) {
        ImportJobWatcher watcher = new ImportJobWatcher(calls);
        JsonNode report = first;
        while (isRunning(report)) {
            report = watcher.awaitEndOfPhase(report);
        }
        return report;
    }

    private JsonNode awaitEndOfPhase(JsonNode first) {
        Phase phase = Phase.of(first);
        JsonNode report = first;
        long movedAt = System.nanoTime();
        try (ImportProgressBar progress = new ImportProgressBar(phase.title, phase.total, phase.unit, calls.err())) {
            do {
                long done = done(report);
                progress.advanceTo(done, Phase.of(report).total);
                CallRetries.sleep(pauseMs);
                pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
                report = calls.report();
                if (done(report) != done) {
                    movedAt = System.nanoTime();
                } else if (System.nanoTime() - movedAt > STALLED) {
                    warnOfStall();
                }
            } while (isRunning(report) && Phase.of(report).title.equals(phase.title));
            // A cancel or an undo cuts a phase short.
            if (!report.path("state").asText().equals("cancelled") && report.has("undo") == first.has("undo")) {
                progress.complete();
            }
        }
        return report;
    }

    private void warnOfStall() {
        if (!warned) {
            warned = true;
            calls.err()
                    .println("The job has not moved for 30s: imports may be paused or behind another job, the store "
                            + "down, or no worker running. It goes on if you stop waiting.");
        }
    }

    private static boolean isRunning(JsonNode report) {
        return report.path("state").asText().equals("running");
    }

    private static long done(JsonNode report) {
        return report.has("progress")
                ? report.at("/progress/done").asLong()
                : report.path("rows").asLong()
                        - report.path("pending").asLong()
                        - report.path("skipped").asLong();
    }
}
