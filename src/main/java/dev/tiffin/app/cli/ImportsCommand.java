package dev.tiffin.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.wire.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "imports",
        description = "Follow and stop import jobs, and set their pace.",
        footer = {"", "Examples:", "  tiffin imports list", "  tiffin imports rejects nightly"})
public final class ImportsCommand {
    private static final String ONE = "/v1/imports/*";
    private static final Target SETTINGS = Target.of("/v1/settings/imports");

    @Command(
            name = "list",
            description = "List the jobs, with their progress.",
            footer = {"", "Example:", "  tiffin imports list --json"})
    void list(@Mixin Shell shell) {
        shell.list(
                Target.of("/v1/imports"),
                "There are no imports.",
                "id",
                "state",
                "rows",
                "pending",
                "written",
                "unchanged",
                "stale",
                "rejected",
                "began_at");
    }

    @Command(
            name = "get",
            description = "Show a job's report.",
            footer = {"", "Example:", "  tiffin imports get nightly"})
    void get(@Parameters(paramLabel = "JOB", description = "The job.") String job, @Mixin Shell shell) {
        shell.describe(Target.of(ONE, job));
    }

    @Command(
            name = "rejects",
            description = "List a job's rejected rows, with their causes.",
            footer = {"", "Example:", "  tiffin imports rejects nightly --limit 1000"})
    void rejects(
            @Parameters(paramLabel = "JOB", description = "The job.") String job,
            @Option(names = "--limit", paramLabel = "N", defaultValue = "100", description = "Default: 100.") int limit,
            @Mixin Shell shell) {
        shell.list(Target.of(ONE + "/rejects", job), limit, "No row was rejected.", "row", "customer_id", "detail");
    }

    @Command(
            name = "cancel",
            description = "Stop a job. What it has written stays.",
            footer = {"", "Example:", "  tiffin imports cancel nightly"})
    void cancel(@Parameters(paramLabel = "JOB", description = "The job.") String job, @Mixin Shell shell) {
        JsonNode reply = shell.node().send("DELETE", Target.of(ONE, job), null);
        shell.say(reply, "Import " + job + " is " + reply.path("state").asText() + ".");
    }

    @Command(
            name = "pace",
            description = "Show or set the rows a second that all jobs share.",
            footer = {"", "Examples:", "  tiffin imports pace", "  tiffin imports pace 2000"})
    void pace(
            @Parameters(arity = "0..1", paramLabel = "ROWS", description = "For the whole fleet.") @Nullable
                    Integer rows,
            @Option(names = "--unlimited", description = "Write as fast as the store allows.") boolean unlimited,
            @Mixin Shell shell) {
        if (rows != null && unlimited) {
            throw shell.misuse("give either a number of rows or --unlimited");
        }
        tell(
                rows == null && !unlimited
                        ? shell.node().get(SETTINGS)
                        : shell.node().send("PUT", SETTINGS, Json.object().put("rows_per_second", rows)),
                shell);
    }

    @Command(
            name = "pause",
            description = "Write no more rows of any job. Rows are still taken.",
            footer = {"", "Example:", "  tiffin imports pause"})
    void pause(@Mixin Shell shell) {
        tell(shell.node().send("PUT", SETTINGS, Json.object().put("paused", true)), shell);
    }

    @Command(
            name = "resume",
            description = "Undo a pause.",
            footer = {"", "Example:", "  tiffin imports resume"})
    void resume(@Mixin Shell shell) {
        tell(shell.node().send("PUT", SETTINGS, Json.object().put("paused", false)), shell);
    }

    private static void tell(JsonNode settings, Shell shell) {
        JsonNode rows = settings.path("rows_per_second");
        shell.say(
                settings,
                (settings.path("paused").asBoolean() ? "Imports are paused. Their pace is " : "The pace of imports is ")
                        + (rows.isNumber() ? rows + " rows a second." : "unlimited."));
    }
}
