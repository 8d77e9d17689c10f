package dev.tiffin.tools.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.sources.ImportSource;
import dev.tiffin.imports.sources.SourceFile;
import dev.tiffin.platform.json.Json;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The import, or the dry run, of parts that have been read through once. Each returns whether every row passed.
 *
 * @param routes where a part's rows are sent, with their time
 */
record ImportUpload(
        ImportJobClient calls,
        ImportSource source,
        Function<SourceFile, RequestPath> routes,
        int batchRows,
        CommandIo shell) {
    private static final long STALLED = TimeUnit.SECONDS.toNanos(30);

    /** @param beforeFinish throws if the job must not be called complete */
    boolean write(Runnable beforeFinish, @Nullable Path rejects) {
        int parts = source.parts().size();
        calls.err()
                .println("Importing " + source.rows() + " rows" + (parts > 1 ? " from " + parts + " parts" : "")
                        + " as the job " + calls.job() + ".");
        send("Sending", path -> path.with("job", calls.job()), answer -> {});
        try {
            beforeFinish.run();
        } catch (TiffinException e) {
            calls.err().println("Every row was sent, but the job " + calls.job() + " stays open.");
            throw e;
        }
        JsonNode report = awaitEnd(calls.finish(source.rows()));
        boolean done = report.path("state").asText().equals("done");
        boolean clean = report.path("rejected").asLong() == 0;
        shell.printResult(
                report,
                "Import " + calls.job() + (done ? " is done: " : " was cancelled: ")
                        + Stream.of("rows", "written", "unchanged", "stale", "rejected", "skipped")
                                .filter(count -> !done || !count.equals("skipped"))
                                .map(count -> report.path(count) + " " + count)
                                .collect(Collectors.joining(", "))
                        + ".");
        if (report.path("stale").asLong() > 0) {
            calls.err()
                    .println("A stale row lost to a later row, write or delete, or to an erasure. Rows are dated by "
                            + "--as-of, or else by the file's modification time, which undoes no erasure.");
        }
        if (!clean || rejects != null) {
            new RejectsFile(calls.rejects(), calls.err())
                    .write(source, requireNonNullElse(rejects, Path.of(calls.job() + ".rejects.ndjson")));
        }
        return done && clean;
    }

    boolean check(@Nullable Path rejects) {
        long rows = source.rows();
        DryRunRejects rejected = new DryRunRejects();
        send("Checking", path -> path.with("dry_run", true), answer -> rejected.add(answer.path("rejects")));
        shell.printResult(
                Json.object().put("rows", rows).put("rejected", rejected.count()),
                "Dry run: " + rows + " rows, " + (rows - rejected.count()) + " valid, " + rejected.count()
                        + " rejected. Nothing was written.");
        new RejectsFile(rejected.inOrder(), calls.err()).write(source, rejects);
        return rejected.count() == 0;
    }

    /** {@code answers} is called on several threads. */
    private void send(String phase, UnaryOperator<RequestPath> query, Consumer<JsonNode> answers) {
        try (ImportProgressBar progress = new ImportProgressBar(phase, source.rows(), "rows", calls.err())) {
            source.forEachPart(part -> calls.send(
                    part,
                    source.digest(),
                    batchRows,
                    query.apply(routes.apply(part.file())),
                    answers.andThen(answer -> progress.add(answer.path("rows").asLong()))));
        }
    }

    /** A pause or an outage may last for any time. The job doesn't need this process, so it is safe to stop waiting. */
    private JsonNode awaitEnd(JsonNode first) {
        JsonNode report = first;
        long movedAt = System.nanoTime();
        boolean warned = false;
        try (ImportProgressBar progress = new ImportProgressBar("Writing", source.rows(), "rows", calls.err())) {
            for (long pause = 25; report.path("state").asText().equals("running"); pause = Math.min(2 * pause, 500)) {
                long pending = report.path("pending").asLong();
                CallRetries.sleep(pause);
                report = calls.report();
                progress.advanceTo(source.rows()
                        - report.path("pending").asLong()
                        - report.path("skipped").asLong());
                if (report.path("pending").asLong() != pending) {
                    movedAt = System.nanoTime();
                } else if (!warned && System.nanoTime() - movedAt > STALLED) {
                    warned = true;
                    calls.err()
                            .println(
                                    "No row was written for 30s: imports may be paused or behind another job, the store "
                                            + "down, or no worker running. Kafka has every row, so the job goes on if you stop waiting.");
                }
            }
        }
        return report;
    }
}
