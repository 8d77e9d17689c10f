package dev.tiffin.tasks.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import java.util.Optional;

/** The task that an outcome starts, and the JSON that its worker gets as {@code parent}. */
public record ChainLink(NextTask next, byte[] parent) {

    /** Empty if nothing follows this outcome of the task. */
    public static Optional<ChainLink> after(TaskRecord task, TaskOutcome outcome) {
        NextTask then = task.flow().then();
        NextTask onDead = task.flow().onDead();
        if (outcome instanceof TaskOutcome.Done done && then != null) {
            byte[] result = done.result();
            ObjectNode parent = Json.object().put("id", task.id());
            parent.putRawValue("result", new RawValue(result == null ? "null" : new String(result, UTF_8)));
            Optional.ofNullable(done.note()).ifPresent(why -> parent.put("error", why));
            return Optional.of(new ChainLink(then, Json.bytes(parent)));
        }
        if (outcome instanceof TaskOutcome.Dead dead && onDead != null) {
            ObjectNode parent = Json.object()
                    .put("id", task.id())
                    .put("error", dead.task().history().lastError());
            return Optional.of(new ChainLink(onDead, Json.bytes(parent)));
        }
        return Optional.empty();
    }
}
