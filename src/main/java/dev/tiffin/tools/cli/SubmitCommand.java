package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Problems;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "submit",
        description = "Submit a task, and print its id once Kafka has it.",
        footer = {
            "",
            "Examples:",
            "  tiffin submit orders place '{\"customer\": \"42\", \"total\": 19.90}' --key 42",
            "  tiffin submit reports daily --delay 2h",
            "  tiffin submit orders place --payload-file order.json --wait 30s",
            "  tiffin submit orders charge --priority high --then '{\"name\": \"ship\"}'",
            "  tiffin submit search reindex --debounce menu-7 --debounce-wait 5s"
        })
public final class SubmitCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue.")
    private String queue;

    @Parameters(index = "1", paramLabel = "NAME", description = "The name by which a worker knows the task.")
    private String name;

    @Parameters(index = "2", arity = "0..1", paramLabel = "PAYLOAD", description = "Any JSON value.")
    private @Nullable String payload;

    @Mixin
    private TaskOptions options;

    @Option(names = "--id", paramLabel = "ID", description = "Default: a random one.")
    private @Nullable String id;

    @Option(names = "--dedupe-key", paramLabel = "KEY", description = "Of the tasks with this key, only one runs.")
    private @Nullable String dedupeKey;

    @Option(
            names = "--dedupe-until",
            paramLabel = "WHEN",
            description = "How long that key holds: started, ended, or a duration.")
    private @Nullable String dedupeUntil;

    @Option(
            names = "--debounce",
            paramLabel = "KEY",
            description = "Of a burst with this key, only the last task runs.")
    private @Nullable String debounceKey;

    @Option(names = "--debounce-wait", paramLabel = "DURATION", description = "It runs this long after it came.")
    private @Nullable String debounceWait;

    @Option(
            names = "--debounce-max-wait",
            paramLabel = "DURATION",
            description = "It runs no later than this after the burst's first.")
    private @Nullable String debounceMaxWait;

    @Option(names = "--batch", paramLabel = "BATCH", description = "Make it a member of this batch.")
    private @Nullable String batch;

    @Option(names = "--delay", paramLabel = "DURATION", description = "Start no sooner than this from now, like 10m.")
    private @Nullable String delay;

    @Option(names = "--run-at", paramLabel = "TIME", description = "Start no sooner than this RFC 3339 time.")
    private @Nullable String runAt;

    @Option(names = "--expires-at", paramLabel = "TIME", description = "Start no attempt after this time.")
    private @Nullable String expiresAt;

    @Option(names = "--wait", paramLabel = "DURATION", description = WaitOption.HELP + " It implies --track.")
    private @Nullable String wait;

    @Mixin
    private CommandIo io;

    @Override
    public Integer call() throws InterruptedException {
        if ((debounceKey == null) != (debounceWait == null)) {
            throw Problems.malformed("--debounce and --debounce-wait must be given together");
        }
        ObjectNode task = options.task(name, payload);
        CommandInput.put(task, "id", id);
        CommandInput.put(task, "dedupe_key", dedupeKey);
        CommandInput.put(task, "dedupe_until", dedupeUntil);
        CommandInput.nest(task, "debounce", "key", debounceKey);
        CommandInput.nest(task, "debounce", "wait", debounceWait);
        CommandInput.nest(task, "debounce", "max_wait", debounceMaxWait);
        CommandInput.put(task, "batch", batch);
        CommandInput.put(task, "delay", delay);
        CommandInput.put(task, "run_at", runAt);
        CommandInput.put(task, "expires_at", expiresAt);
        WaitOption end = wait == null ? null : WaitOption.parse(io, wait);
        // A fleet that is being upgraded refuses the field, so it is sent only where it may be needed.
        if (end != null && !knownTracked()) {
            task.put("track", true);
        }
        JsonNode reply = io.node().send("POST", RequestPath.of("/v1/queues/*/tasks", queue), task);
        String accepted = reply.path("id").asText();
        if (end == null) {
            io.printResult(reply, accepted);
            return ExitCode.OK;
        }
        try {
            return end.show(RequestPath.of("/v1/queues/*/tasks/*", queue, accepted));
        } catch (TiffinException e) {
            throw new TiffinException(
                    e.status(), "task " + accepted + " was submitted, but its state is unknown: " + e.getMessage());
        }
    }

    /** A token that may submit need not be one that may see the queue, and a worker node shows no queues. */
    private boolean knownTracked() {
        try {
            return io.node()
                    .get(RequestPath.of("/v1/queues/*", queue))
                    .path("track")
                    .asBoolean();
        } catch (TiffinException e) {
            if (e.status() != 403 && e.status() != 404) {
                throw e;
            }
            return false;
        }
    }
}
