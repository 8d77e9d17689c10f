package dev.tiffin.tasks.finding;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.FlowSummary;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskFlowJson;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.status.TaskStatusView;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A waiting task, and where a search found it.
 *
 * @param runningRef how {@code /running} would name it, if it is queued
 * @param failures with those of retries in place, which its record doesn't have
 * @param dueAt its record's, or the end of its backoff in place
 */
public record FoundTask(
        TaskRecord task, TaskRef ref, @Nullable String runningRef, int failures, long dueAt) {

    static FoundTask delayed(TaskRecord task, TaskRef ref) {
        return new FoundTask(task, ref, null, task.history().failures(), task.dueAt());
    }

    public static TiffinException notWaiting(QueueSpec queue, String id, @Nullable TaskRef ref) {
        return Problems.notFound("queue " + queue.name()
                + (queue.track() || ref != null ? "" : " does not track its tasks, and") + " has no waiting task "
                + Problems.quote(id) + (ref == null ? "" : " with that ref"));
    }

    public void requireMayRunEarly() {
        if (task.flow().debounce() != null) {
            throw Problems.malformed("a task that is waiting out its debounce can't be run now;"
                    + " cancel it, and submit it again without debounce");
        }
    }

    /** The answer to a call that has left the task in this state. */
    public TaskStatusView view(TaskStatus.State state) {
        return new TaskStatusView(
                task.id(),
                task.name(),
                state,
                failures,
                state == TaskStatus.State.SCHEDULED ? Instant.ofEpochMilli(dueAt) : null,
                null,
                task.history().lastError(),
                FlowSummary.of(task.flow()));
    }

    public WaitingState state() {
        return runningRef == null ? WaitingState.SCHEDULED : WaitingState.QUEUED;
    }

    public ObjectNode json(QueueSpec queue) {
        ObjectNode json = task.toJson(queue.name(), task.headers());
        TaskFlowJson.put(json, task.flow());
        return json.put("ref", ref.text())
                .put("state", state().label())
                .put("priority", task.flow().priority().label())
                .put("group", task.flow().group())
                .put("batch", task.flow().batch())
                .put("attempts", failures)
                .put("error", task.history().lastError())
                .put("run_at", Instant.ofEpochMilli(dueAt).toString())
                .put(
                        "submitted_at",
                        Instant.ofEpochMilli(task.history().submittedAt()).toString())
                .put("expires_at", Objects.toString(task.options().expiresAt(), null));
    }
}
