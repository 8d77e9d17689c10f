package dev.tiffin.tasks.queues;

import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.auth.AccessScope;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.List;
import java.util.Optional;

/** Who may see and change queues, over HTTP and the bridge alike. */
public final class QueueAccess {
    public static final AccessRule VIEWERS = anyOnQueue(AccessScope.QUEUES_MANAGE, AccessScope.OPS_READ);
    public static final AccessRule MANAGERS = anyOnQueue(AccessScope.QUEUES_MANAGE);
    public static final AccessRule SUBMITTERS = anyOnQueue(AccessScope.TASKS_SUBMIT);
    public static final AccessRule CANCELLERS = anyOnQueue(AccessScope.TASKS_SUBMIT, AccessScope.QUEUES_MANAGE);
    /** Anyone who has to do with the queue. */
    public static final AccessRule USERS = anyOnQueue(
            AccessScope.TASKS_SUBMIT, AccessScope.TASKS_WORK, AccessScope.QUEUES_MANAGE, AccessScope.OPS_READ);

    private QueueAccess() {}

    private static AccessRule anyOnQueue(AccessScope first, AccessScope... others) {
        return AccessRule.anyOf(first, others).on("queue");
    }

    /** Returns the name. Tiffin's own queues carry every team's documents, so they are for {@code admin} alone. */
    public static String requireOpenTo(CallerIdentity caller, String queue) {
        if (QueueRegistry.isSystem(queue)) {
            AccessRule.ADMIN.require(caller, queue);
        }
        return queue;
    }

    /** Tiffin submits a next task on its submitter's behalf, so they need the scope of its queue, at any depth. */
    public static void requireMaySubmit(CallerIdentity caller, NextTask next) {
        next.withDescendants().forEach(each -> caller.require(AccessScope.TASKS_SUBMIT, each.queue()));
    }

    /** As {@link #requireMaySubmit}, for whatever follows these tasks. It returns them. */
    public static List<TaskRecord> requireMaySubmitNext(CallerIdentity caller, List<TaskRecord> tasks) {
        for (TaskRecord task : tasks) {
            Optional.ofNullable(task.flow().then()).ifPresent(next -> requireMaySubmit(caller, next));
            Optional.ofNullable(task.flow().onDead()).ifPresent(next -> requireMaySubmit(caller, next));
        }
        return tasks;
    }
}
