package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "task",
        description = "Find waiting tasks, look at one, run it now, or stop it.",
        footer = {
            "",
            "Examples:",
            "  tiffin task list orders --state scheduled",
            "  tiffin task get orders order-1001",
            "  tiffin task cancel orders order-1001"
        })
public final class TaskCommand {
    private static final String ID = "The id that its submit returned.";
    private static final String REF = "Of the tasks with this id, only the one with this ref.";

    @Command(
            name = "list",
            description = "List the tasks that wait, in no set order. --json adds their payloads.",
            footer = {
                "",
                "Examples:",
                "  tiffin task list orders --state scheduled --due-before 2030-01-02T00:00:00Z",
                "  tiffin task list orders --key order-123"
            })
    void list(
            @Mixin QueueArgument queue,
            @Option(names = "--state", paramLabel = "STATE", description = "queued or scheduled. Default: both.")
                    @Nullable
                    String state,
            @Mixin TaskFilterOptions filters,
            @Option(names = "--limit", paramLabel = "N", defaultValue = "100", description = "Default: 100.") int limit,
            @Mixin CommandIo io) {
        // Tasks move from scheduled to queued, so in this order none is missed for that.
        List<RequestPath> lists = (state == null ? Stream.of("scheduled", "queued") : Stream.of(state))
                .map(each -> filters.addTo(queue.path("/tasks").with("state", each)))
                .toList();
        io.list(
                lists,
                limit,
                "No such task waits.",
                "id",
                "name",
                "state",
                "run_at",
                "key",
                "priority",
                "group",
                "ref");
    }

    @Command(
            name = "get",
            description = "Show a task's state and result. It must be tracked.",
            footer = {"", "Example:", "  tiffin task get orders order-1001 --wait 30s"})
    int get(
            @Mixin QueueArgument queue,
            @Parameters(index = "1", paramLabel = "ID", description = ID) String id,
            @Option(names = "--wait", paramLabel = "DURATION", description = WaitOption.HELP) @Nullable String wait,
            @Mixin CommandIo io)
            throws InterruptedException {
        if (wait != null) {
            return WaitOption.parse(io, wait).show(queue.path("/tasks/*", id));
        }
        io.describe(queue.path("/tasks/*", id));
        return ExitCode.OK;
    }

    @Command(
            name = "cancel",
            description = "Cancel a waiting task. If a tracked one is running, tell its worker to stop.",
            footer = {"", "Example:", "  tiffin task cancel orders order-1001"})
    void cancel(
            @Mixin QueueArgument queue,
            @Parameters(index = "1", paramLabel = "ID", description = ID) String id,
            @Option(names = "--ref", paramLabel = "REF", description = REF) @Nullable String ref,
            @Mixin CommandIo io) {
        JsonNode reply = io.node().send("DELETE", queue.path("/tasks/*", id).with("ref", ref), null);
        io.printResult(reply, "Task " + id + " is " + reply.path("state").asText("cancelled") + ".");
    }

    @Command(
            name = "run",
            description = "Make a scheduled task due now.",
            footer = {"", "Example:", "  tiffin task run orders order-1001"})
    void run(
            @Mixin QueueArgument queue,
            @Parameters(index = "1", paramLabel = "ID", description = ID) String id,
            @Option(names = "--ref", paramLabel = "REF", description = REF) @Nullable String ref,
            @Mixin CommandIo io) {
        JsonNode reply = io.node().send("POST", queue.path("/tasks/*/run", id).with("ref", ref), null);
        io.printResult(reply, "Task " + id + " is " + reply.path("state").asText() + ".");
    }

    @Command(
            name = "fail",
            description = "Make a stuck task a dead letter, which frees its key.",
            footer = {"", "Example:", "  tiffin task fail orders order-1001"})
    void fail(
            @Mixin QueueArgument queue,
            @Parameters(index = "1", paramLabel = "ID", description = "An id from 'queue running'.") String id,
            @Option(names = "--ref", paramLabel = "REF", description = REF) @Nullable String ref,
            @Mixin CommandIo io) {
        io.printResult(
                io.node().send("POST", queue.path("/running/*/fail", id).with("ref", ref), null),
                "Task " + id + " is a dead letter.");
    }
}
