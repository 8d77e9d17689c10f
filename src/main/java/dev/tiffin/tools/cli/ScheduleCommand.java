package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "schedule",
        description = "Manage the schedules that submit tasks by the clock.",
        subcommands = ScheduleCommand.Put.class,
        footer = {"", "Example:", "  tiffin schedule put nightly reports daily --cron '0 3 * * *'"})
public final class ScheduleCommand {
    private static final String ONE = "/v1/schedules/*";

    @Command(
            name = "put",
            description = "Create a schedule, or replace it.",
            footer = {
                "",
                "Example:",
                "  tiffin schedule put nightly reports daily '{\"city\": \"Pune\"}' \\",
                "      --cron '0 3 * * *' --timezone Asia/Kolkata"
            })
    static final class Put implements Runnable {

        @Parameters(index = "0", paramLabel = "SCHEDULE", description = "The schedule.")
        private String schedule;

        @Parameters(index = "1", paramLabel = "QUEUE", description = "The queue that gets its tasks.")
        private String queue;

        @Parameters(index = "2", paramLabel = "NAME", description = "The tasks' name.")
        private String name;

        @Parameters(index = "3", arity = "0..1", paramLabel = "PAYLOAD", description = "Any JSON value.")
        private @Nullable String payload;

        @Option(names = "--cron", required = true, paramLabel = "CRON", description = "When, like '0 3 * * *'.")
        private String cron;

        @Option(names = "--timezone", paramLabel = "ZONE", description = "Like Europe/Paris. Default: UTC.")
        private @Nullable String timezone;

        @Mixin
        private TaskOptions options;

        @Mixin
        private CommandIo io;

        @Override
        public void run() {
            ObjectNode body = Json.object().put("cron", cron).put("queue", queue);
            CommandInput.put(body, "timezone", timezone);
            body.set("task", options.task(name, payload));
            io.printResult(
                    io.node().send("PUT", RequestPath.of(ONE, schedule), body), "Schedule " + schedule + " is set.");
        }
    }

    @Command(
            name = "get",
            description = "Show a schedule.",
            footer = {"", "Example:", "  tiffin schedule get nightly"})
    void get(@Parameters(paramLabel = "SCHEDULE", description = "The schedule.") String name, @Mixin CommandIo io) {
        io.describe(RequestPath.of(ONE, name));
    }

    @Command(
            name = "list",
            description = "List the schedules.",
            footer = {"", "Example:", "  tiffin schedule list --json"})
    void list(@Mixin CommandIo io) {
        io.list(
                RequestPath.of("/v1/schedules"),
                "There are no schedules.",
                "name",
                "cron",
                "timezone",
                "queue",
                "paused",
                "next_at",
                "error",
                "task");
    }

    @Command(
            name = "pause",
            description = "Skip a schedule's ticks until it is resumed.",
            footer = {"", "Example:", "  tiffin schedule pause nightly"})
    void pause(@Parameters(paramLabel = "SCHEDULE", description = "The schedule.") String name, @Mixin CommandIo io) {
        setPaused(name, true, io);
    }

    @Command(
            name = "resume",
            description = "Fire a paused schedule again, from its next tick.",
            footer = {"", "Example:", "  tiffin schedule resume nightly"})
    void resume(@Parameters(paramLabel = "SCHEDULE", description = "The schedule.") String name, @Mixin CommandIo io) {
        setPaused(name, false, io);
    }

    private static void setPaused(String name, boolean paused, CommandIo io) {
        RequestPath path = RequestPath.of(ONE, name);
        ConditionalPut put = ConditionalPut.send(io.node(), path, path, stored -> {
            if (stored instanceof ObjectNode schedule) {
                return schedule.put("paused", paused);
            }
            throw Problems.notFound("there is no schedule " + Problems.quote(name));
        });
        io.printResult(put.reply(), "Schedule " + name + " is " + (paused ? "paused." : "resumed."));
    }

    @Command(
            name = "delete",
            description = "Delete a schedule. The tasks that it has submitted still run.",
            footer = {"", "Example:", "  tiffin schedule delete nightly"})
    void delete(@Parameters(paramLabel = "SCHEDULE", description = "The schedule.") String name, @Mixin CommandIo io) {
        io.printResult(io.node().send("DELETE", RequestPath.of(ONE, name), null), "Schedule " + name + " is deleted.");
    }
}
