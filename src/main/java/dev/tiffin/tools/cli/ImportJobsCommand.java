package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "imports",
        description = "Follow, approve, stop and undo import jobs, and set their pace.",
        footer = {"", "Examples:", "  tiffin imports list", "  tiffin imports rejects nightly"})
public final class ImportJobsCommand {
    private static final String ONE = "/v1/imports/*";
    private static final RequestPath SETTINGS = RequestPath.of("/v1/settings/imports");
    private static final Duration RETRY_FOR = Duration.ofMinutes(5);

    @Command(
            name = "list",
            description = "List the jobs, with their progress.",
            footer = {"", "Example:", "  tiffin imports list --json"})
    void list(@Mixin CommandIo io) {
        io.list(
                RequestPath.of("/v1/imports"),
                "There are no imports.",
                "id",
                "state",
                "rows",
                "pending",
                "written",
                "unchanged",
                "stale",
                "rejected",
                "deleted",
                "mode",
                "namespace",
                "phase",
                "by",
                "began_at");
    }

    @Command(
            name = "get",
            description = "Show a job's report.",
            footer = {"", "Example:", "  tiffin imports get nightly"})
    void get(@Parameters(paramLabel = "JOB", description = "The job.") String job, @Mixin CommandIo io) {
        JsonNode report = io.node().get(RequestPath.of(ONE, job));
        io.show(report, out -> {
            TextTable.fields(report).print(out);
            out.flush();
            new ImportReportPrinter(report, io).printNextSteps();
        });
    }

    @Command(
            name = "rejects",
            description = "List a job's rejected rows, with their causes.",
            footer = {"", "Example:", "  tiffin imports rejects nightly --limit 1000"})
    void rejects(
            @Parameters(paramLabel = "JOB", description = "The job.") String job,
            @Option(names = "--limit", paramLabel = "N", defaultValue = "100", description = "Default: 100.") int limit,
            @Mixin CommandIo io) {
        io.list(RequestPath.of(ONE + "/rejects", job), limit, "No row was rejected.", "row", "customer_id", "detail");
    }

    @Command(
            name = "cancel",
            description = "Stop a job. What it has written stays.",
            footer = {"", "Example:", "  tiffin imports cancel nightly"})
    void cancel(@Parameters(paramLabel = "JOB", description = "The job.") String job, @Mixin CommandIo io) {
        JsonNode reply = io.node().send("DELETE", RequestPath.of(ONE, job), null);
        String state = reply.path("state").asText();
        io.printResult(
                reply,
                "Import " + job + " is " + state + (state.equals("cancelled") ? "." : ", so nothing was cancelled."));
    }

    @Command(
            name = "approve",
            description = {"Let a held job go on, and wait for it.", "Exits with 0 only if the job is then done."},
            footer = {"", "Example:", "  tiffin imports approve nightly"})
    int approve(
            @Parameters(paramLabel = "JOB", description = "The job.") String job,
            @Option(
                            names = "--hold",
                            paramLabel = "HOLD",
                            description = "The hold that you saw: writing or deleting. A job's second hold needs it.")
                    @Nullable
                    String hold,
            @Mixin CommandIo io) {
        ImportJobClient calls = client(job, io);
        return await("done", calls, calls.approve(hold), io);
    }

    @Command(
            name = "undo",
            description = {
                "Put back what a job created, changed or deleted, and wait for that.",
                "It stops the job first. Later writes and erasures stand."
            },
            footer = {"", "Example:", "  tiffin imports undo nightly"})
    int undo(@Parameters(paramLabel = "JOB", description = "The job.") String job, @Mixin CommandIo io) {
        ImportJobClient calls = client(job, io);
        return await("undone", calls, calls.undo(), io);
    }

    @Command(
            name = "pace",
            description = "Show or set the rows a second that all jobs share.",
            footer = {"", "Examples:", "  tiffin imports pace", "  tiffin imports pace 2000"})
    void pace(
            @Parameters(arity = "0..1", paramLabel = "ROWS", description = "For the whole fleet.") @Nullable
                    Integer rows,
            @Option(names = "--unlimited", description = "Write as fast as the store allows.") boolean unlimited,
            @Mixin CommandIo io) {
        if (rows != null && unlimited) {
            throw io.usageError("give either a number of rows or --unlimited");
        }
        printSettings(
                rows == null && !unlimited
                        ? io.node().get(SETTINGS)
                        : io.node().send("PUT", SETTINGS, Json.object().put("rows_per_second", rows)),
                io);
    }

    @Command(
            name = "pause",
            description = "Write no more rows of any job. Rows are still taken.",
            footer = {"", "Example:", "  tiffin imports pause"})
    void pause(@Mixin CommandIo io) {
        printSettings(io.node().send("PUT", SETTINGS, Json.object().put("paused", true)), io);
    }

    @Command(
            name = "resume",
            description = "Undo a pause.",
            footer = {"", "Example:", "  tiffin imports resume"})
    void resume(@Mixin CommandIo io) {
        printSettings(io.node().send("PUT", SETTINGS, Json.object().put("paused", false)), io);
    }

    private static ImportJobClient client(String job, CommandIo io) {
        return new ImportJobClient(
                io.node(),
                job,
                new CallRetries(RETRY_FOR, io.err()),
                "To see the job's state, run: tiffin imports get " + job + io.addressArguments());
    }

    /** The exit code: 0 if the job ends in the wanted state, and nothing has kept an undo from restoring. */
    private static int await(String wanted, ImportJobClient calls, JsonNode first, CommandIo io) {
        JsonNode report = ImportJobWatcher.awaitEnd(calls, first);
        new ImportReportPrinter(report, io).print();
        boolean incomplete = report.at("/undo/expired").asLong() > 0 || report.has("reason");
        return report.path("state").asText().equals(wanted) && !incomplete ? 0 : 1;
    }

    private static void printSettings(JsonNode settings, CommandIo io) {
        JsonNode rows = settings.path("rows_per_second");
        io.printResult(
                settings,
                (settings.path("paused").asBoolean() ? "Imports are paused. Their pace is " : "The pace of imports is ")
                        + (rows.isNumber() ? rows + " rows a second." : "unlimited."));
    }
}
