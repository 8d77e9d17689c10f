package dev.tiffin.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The parts of a task that {@code submit}, {@code schedule put} and {@code batch open} share. */
final class TaskOptions {

    @Option(
            names = "--payload-file",
            paramLabel = "FILE",
            description = "Take the JSON payload from a file, or from -.")
    private @Nullable Path jsonFile;

    @Option(names = "--bytes-file", paramLabel = "FILE", description = "Send a file, or -, as an opaque payload.")
    private @Nullable Path bytesFile;

    @Option(names = "--key", paramLabel = "KEY", description = "Tasks with one key run one at a time, in order.")
    private @Nullable String key;

    @Option(names = "--header", paramLabel = "NAME=VALUE", description = "A header for the worker.")
    private @Nullable Map<String, String> headers;

    @Option(names = "--timeout", paramLabel = "DURATION", description = "For one attempt. Default: the queue's.")
    private @Nullable String timeout;

    @Option(names = "--max-attempts", paramLabel = "N", description = "Default: the queue's.")
    private @Nullable Integer maxAttempts;

    @Option(names = "--priority", paramLabel = "LEVEL", description = "high, normal (the default) or low.")
    private @Nullable String priority;

    @Option(names = "--group", paramLabel = "GROUP", description = "The tenant. Groups that have work take turns.")
    private @Nullable String group;

    @Option(names = "--then", paramLabel = "JSON", description = "A task to submit once this one is done.")
    private @Nullable String then;

    @Option(names = "--on-dead", paramLabel = "JSON", description = "A task to submit if this one is a dead letter.")
    private @Nullable String onDead;

    @Option(names = "--track", description = "Keep its state and result, though its queue doesn't.")
    private @Nullable Boolean track;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    ObjectNode task(String name, @Nullable String payload) {
        if (Stream.of(payload, jsonFile, bytesFile).filter(Objects::nonNull).count() > 1) {
            throw new ParameterException(
                    command.commandLine(), "give only one of PAYLOAD, --payload-file and --bytes-file");
        }
        ObjectNode task = Json.object().put("name", name);
        if (payload != null) {
            task.set("payload", CommandInput.json("the payload", payload.getBytes(UTF_8)));
        } else if (jsonFile != null) {
            task.set("payload", CommandInput.json(jsonFile));
        } else if (bytesFile != null) {
            task.put("payload_base64", Base64.getEncoder().encodeToString(CommandInput.bytes(bytesFile)));
        }
        CommandInput.put(task, "key", key);
        CommandInput.put(task, "headers", headers);
        CommandInput.put(task, "timeout", timeout);
        CommandInput.put(task, "max_attempts", maxAttempts);
        CommandInput.put(task, "priority", priority);
        CommandInput.put(task, "group", group);
        CommandInput.put(task, "track", track);
        if (then != null) {
            task.set("then", CommandInput.json("--then", then.getBytes(UTF_8)));
        }
        if (onDead != null) {
            task.set("on_dead", CommandInput.json("--on-dead", onDead.getBytes(UTF_8)));
        }
        return task;
    }
}
