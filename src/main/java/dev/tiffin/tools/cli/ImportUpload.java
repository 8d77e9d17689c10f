package dev.tiffin.tools.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.sources.ImportSource;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Sends a job's rows, waits until it ends or is held, and reports. */
record ImportUpload(ImportSender sender, CommandIo io) {

    /**
     * Whether the job is done, with no rejected row.
     *
     * @param beforeFinish throws if the job must not be called complete
     */
    boolean run(Runnable beforeFinish, @Nullable Path rejects) {
        ImportJobClient calls = sender.calls();
        ImportSource source = sender.source();
        int parts = source.parts().size();
        calls.err()
                .println("Importing " + source.rows() + " rows" + (parts > 1 ? " from " + parts + " parts" : "")
                        + " as the job " + calls.job() + ".");
        sender.send("Sending", path -> path.with("job", calls.job()), answer -> {});
        try {
            beforeFinish.run();
        } catch (TiffinException e) {
            calls.err().println("Every row was sent, but the job " + calls.job() + " stays open.");
            throw e;
        }
        JsonNode report = ImportJobWatcher.awaitEnd(calls, calls.finish(source.rows()));
        boolean clean = report.path("rejected").asLong() == 0;
        new ImportReportPrinter(report, io).print();
        if (report.path("stale").asLong() > 0) {
            calls.err()
                    .println(
                            "A stale row lost to a later row, write or delete, or to an erasure. Rows are dated by "
                                    + "--as-of, or else by the file's modification time, which undoes no erasure. To go back to an older export, undo the later ones with 'tiffin imports undo'.");
        }
        if (!clean || rejects != null) {
            new RejectsFile(calls.rejects(), calls.err())
                    .write(source, requireNonNullElse(rejects, Path.of(calls.job() + ".rejects.ndjson")));
        }
        return report.path("state").asText().equals("done") && clean;
    }
}
