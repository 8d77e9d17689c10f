package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "batch",
        description = "Manage batches: tasks whose end starts one more task.",
        footer = {
            "",
            "Examples:",
            "  tiffin batch open january reports mailing-sent",
            "  tiffin submit mail send --batch january --id asha",
            "  tiffin batch close january 1"
        })
public final class BatchCommand {
    private static final String ONE = "/v1/batches/*";
    private static final String ID = "The batch's id.";

    @Command(
            name = "open",
            description = "Create a batch, with the task to submit when its members have ended.",
            footer = {"", "Example:", "  tiffin batch open january reports mailing-sent '{\"month\": 1}'"})
    void open(
            @Parameters(index = "0", paramLabel = "BATCH", description = ID) String id,
            @Parameters(index = "1", paramLabel = "QUEUE", description = "That task's queue.") String queue,
            @Parameters(index = "2", paramLabel = "NAME", description = "That task's name.") String name,
            @Parameters(index = "3", arity = "0..1", paramLabel = "PAYLOAD", description = "Any JSON value.") @Nullable
                    String payload,
            @Option(names = "--abandon-after", paramLabel = "DURATION", description = "The batch's own time-out.")
                    @Nullable
                    String timeout,
            @Option(names = "--id", paramLabel = "ID", description = "That task's id.") @Nullable String taskId,
            @Mixin TaskOptions options,
            @Mixin CommandIo io) {
        ObjectNode callback = options.task(name, payload).put("queue", queue);
        CommandInput.put(callback, "id", taskId);
        ObjectNode body = Json.object();
        body.set("then", callback);
        CommandInput.put(body, "timeout", timeout);
        printState(io.node().send("PUT", RequestPath.of(ONE, id), body), io);
    }

    @Command(
            name = "close",
            description = "Say how many different members a batch has.",
            footer = {"", "Example:", "  tiffin batch close january 25000"})
    void close(
            @Parameters(index = "0", paramLabel = "BATCH", description = ID) String id,
            @Parameters(index = "1", paramLabel = "N", description = "It is done once this many have ended.")
                    long tasks,
            @Mixin CommandIo io) {
        printState(
                io.node()
                        .send(
                                "POST",
                                RequestPath.of(ONE + "/close", id),
                                Json.object().put("tasks", tasks)),
                io);
    }

    @Command(
            name = "get",
            description = "Show a batch's state and counts.",
            footer = {"", "Example:", "  tiffin batch get january"})
    void get(@Parameters(paramLabel = "BATCH", description = ID) String id, @Mixin CommandIo io) {
        io.describe(RequestPath.of(ONE, id));
    }

    @Command(
            name = "list",
            description = "List the batches.",
            footer = {"", "Example:", "  tiffin batch list --state closed"})
    void list(
            @Option(names = "--state", paramLabel = "STATE", description = "open, closed, done or abandoned.") @Nullable
                    String state,
            @Option(names = "--limit", paramLabel = "N", defaultValue = "100", description = "Default: 100.") int limit,
            @Mixin CommandIo io) {
        RequestPath path = RequestPath.of("/v1/batches").with("state", state);
        io.list(path, limit, "There are no batches.", "id", "state", "tasks", "done", "dead", "cancelled", "expired");
    }

    @Command(
            name = "abandon",
            description = "Give a batch up. Its members still run, and nothing follows them.",
            footer = {"", "Example:", "  tiffin batch abandon january"})
    void abandon(@Parameters(paramLabel = "BATCH", description = ID) String id, @Mixin CommandIo io) {
        printState(io.node().send("DELETE", RequestPath.of(ONE, id), null), io);
    }

    private static void printState(JsonNode batch, CommandIo io) {
        io.printResult(
                batch,
                "Batch " + batch.path("id").asText() + " is "
                        + batch.path("state").asText() + ".");
    }
}
