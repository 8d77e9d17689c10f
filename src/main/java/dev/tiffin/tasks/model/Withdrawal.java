package dev.tiffin.tasks.model;

/**
 * Says that a task which still lies in Kafka must not run. It names one submit or redrive, so a later one of the same id
 * is left alone.
 *
 * @param dueAt of the task's record when it was found. A debounced task may leave at any time, so it counts as due at once.
 */
public record Withdrawal(Kind kind, String id, String name, long token, long submittedAt, long dueAt) {

    public enum Kind {
        /** It covers every record of the submit, such as a retry that is stored afterwards. */
        CANCELLED,
        /** It covers the record with this due time, for which an earlier copy has been stored. */
        SUPERSEDED
    }

    public static Withdrawal of(Kind kind, TaskRecord task) {
        TaskRecord.History history = task.history();
        long dueAt = task.flow().debounce() == null ? task.dueAt() : history.submittedAt();
        return new Withdrawal(kind, task.id(), task.name(), history.token(), history.submittedAt(), dueAt);
    }

    public boolean covers(TaskRecord task) {
        return task.history().token() == token
                && task.history().submittedAt() == submittedAt
                && task.id().equals(id)
                && (kind == Kind.CANCELLED || task.dueAt() == dueAt);
    }

    /** Whether it has nothing left to cover once this record is finished. An earlier copy leaves the original behind. */
    public boolean endsWith(TaskRecord task) {
        return covers(task) && task.dueAt() >= dueAt;
    }

    public TaskOutcome outcome() {
        return kind == Kind.CANCELLED ? TaskOutcome.Dropped.CANCELLED : new TaskOutcome.Superseded();
    }
}
