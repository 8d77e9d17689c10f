package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** One {@code --on-change}, with the options that follow it. */
final class OnChangeOptions {

    @Option(
            names = "--on-change",
            required = true,
            paramLabel = "QUEUE:NAME",
            description = "A task to start on every change. Repeat it for more.")
    private String task;

    @Option(
            names = "--debounce-wait",
            paramLabel = "DURATION",
            description = "After an --on-change: start it once a customer has had no change for this long.")
    private @Nullable String debounceWait;

    @Option(
            names = "--debounce-max-wait",
            paramLabel = "DURATION",
            description = "Start it no later than this after the first change.")
    private @Nullable String debounceMaxWait;

    ObjectNode json(CommandIo io) {
        String[] parts = task.split(":", 2);
        if (parts.length < 2) {
            throw io.usageError("--on-change takes QUEUE:NAME, not " + Problems.quote(task));
        }
        ObjectNode entry = Json.object().put("queue", parts[0]).put("name", parts[1]);
        CommandInput.nest(entry, "debounce", "wait", debounceWait);
        CommandInput.nest(entry, "debounce", "max_wait", debounceMaxWait);
        return entry;
    }
}
