package dev.tiffin.tasks.finding;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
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
record FoundTask(TaskRecord task, TaskRef ref, @Nullable String runningRef, int failures, long dueAt) {

    static FoundTask delayed(TaskRecord task, TaskRef ref) {
        return new FoundTask(task, ref, null, task.history().failures(), task.dueAt());
    }

    WaitingState state() {
        return runningRef == null ? WaitingState.SCHEDULED : WaitingState.QUEUED;
    }

    ObjectNode json(QueueSpec queue) {
        return task.toJson(queue.name(), task.headers())
                .put("ref", ref.text())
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
