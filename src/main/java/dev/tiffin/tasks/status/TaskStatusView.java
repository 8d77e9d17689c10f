package dev.tiffin.tasks.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.FlowSummary;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskStatus;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A tracked task's status as users see it. Only a scheduled task has a {@code runAt}. */
public record TaskStatusView(
        String id,
        String name,
        TaskStatus.State state,
        int attempts,
        @Nullable Instant runAt,
        @Nullable JsonNode result,
        @Nullable String error,
        @Nullable FlowSummary flow) {

    public static TaskStatusView of(QueueSpec queue, String id, TaskStatus status, long now) {
        TaskStatus.State state = status.stateAt(queue, now);
        Instant runAt = state == TaskStatus.State.SCHEDULED ? status.dueAt() : null;
        return new TaskStatusView(
                id,
                status.subject().name(),
                state,
                status.attempts(),
                runAt,
                status.result(),
                status.error(),
                status.subject().flow());
    }

    /** The 404 for an id that has no status. */
    public static TiffinException unknown(QueueSpec queue, String id) {
        String why = queue.track()
                ? ""
                : ", and does not track its tasks unless they ask; set \"track\": true on a task, or on the queue, to see the status of those submitted from then on";
        return Problems.notFound("queue " + queue.name() + " knows no task " + Problems.quote(id) + why);
    }

    /** Fails with a 409 if a cancel came too late. */
    public static void requireCancelled(String id, TaskStatus status) {
        if (status.ending()) {
            throw Problems.conflict("task " + Problems.quote(id) + " has just ended, and its next task is on its way");
        }
        if (status.state() != TaskStatus.State.CANCELLED) {
            throw alreadyEnded(id, status.state());
        }
    }

    public static TiffinException alreadyEnded(String id, TaskStatus.State state) {
        return Problems.conflict("task " + Problems.quote(id) + " has already ended as " + label(state));
    }

    static String label(TaskStatus.State state) {
        return state.name().toLowerCase(Locale.ROOT);
    }

    public ObjectNode json() {
        ObjectNode json = Json.object()
                .put("id", id)
                .put("name", name)
                .put("state", label(state))
                .put("attempts", attempts);
        Optional.ofNullable(runAt).ifPresent(time -> json.put("run_at", time.toString()));
        Optional.ofNullable(result).ifPresent(value -> json.set("result", value));
        Optional.ofNullable(error).ifPresent(text -> json.put("error", text));
        Optional.ofNullable(flow).ifPresent(fields -> json.setAll(Json.MAPPER.<ObjectNode>valueToTree(fields)));
        return json;
    }
}
