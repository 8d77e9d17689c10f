package dev.tiffin.tasks.model;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * How a task that its queue didn't take waits in the delay tiers. It is the {@code then} of a wrapper, so that it keeps its
 * own due time. The wrapper belongs to the queue's name and to no incarnation, since the queue may not exist.
 */
public final class ParkedTask {
    private static final String INCARNATION = "parked";
    private static final String WRAPPER_NAME = "tiffin.parked";

    /** A wait is rounded down to that of a tier, so these are one second and about four minutes. */
    private static final long MIN_WAIT_MS = 2000;

    private static final long MAX_WAIT_MS = 300_000;
    private static final long WAIT_PER_TASK_MS = 2;

    private ParkedTask() {}

    /** Stands for the queue with this name wherever a delayed task needs a queue. */
    public static QueueSpec placeFor(String queue) {
        return QueueSpec.withDefaults(queue, INCARNATION, "tiffin", 1, Duration.ZERO);
    }

    public static boolean isPlace(String queueId) {
        return queueId.endsWith("." + INCARNATION);
    }

    /**
     * Each try rewrites the record, so the wait grows with how many are {@code parked} for the queue. It stays short next
     * to the time that the task has waited so far, so that a brief fault delays it briefly.
     */
    public static TaskRecord wrap(String queue, TaskRecord task, long parked, long now) {
        long wanted = Math.min((now - task.history().submittedAt()) / 2, parked * WAIT_PER_TASK_MS);
        Instant due = Instant.ofEpochMilli(now + Math.max(MIN_WAIT_MS, Math.min(wanted, MAX_WAIT_MS)));
        return new TaskRecord(
                task.id(),
                WRAPPER_NAME,
                null,
                Map.of(),
                new TaskRecord.Payload(new byte[0], false),
                TaskRecord.Options.NONE.dueAt(due),
                task.history(),
                new TaskFlow(
                        Priority.NORMAL, null, null, null, new NextTask(queue, null, task), null, null, null, false));
    }

    /** A record that could not be read stands for itself, and becomes a dead letter once its queue takes it. */
    public static TaskRecord unwrap(TaskRecord wrapper) {
        NextTask inner = wrapper.flow().then();
        return inner == null ? wrapper : inner.task();
    }
}
