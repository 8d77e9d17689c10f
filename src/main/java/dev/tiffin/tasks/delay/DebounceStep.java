package dev.tiffin.tasks.delay;

import dev.tiffin.tasks.model.TaskRecord;

/** What must be done for a record of the debounce topic before it is finished. Each may be done twice. */
public sealed interface DebounceStep {
    String queueId();

    TaskRecord task();

    /** The task ends without running. */
    record Supersede(String queueId, TaskRecord task, String byId) implements DebounceStep {}

    /**
     * The burst leaves memory: for its queue if it is due, and otherwise it is spilled to the delay tiers.
     *
     * @param readThrough every task that came before this time has been read
     */
    record Leave(String queueId, TaskRecord task, Burst burst, long readThrough) implements DebounceStep {
        public boolean isDue() {
            return burst.dueAt() <= readThrough;
        }
    }

    /** A spilled task is due, and runs unless it has been superseded since. */
    record Return(String queueId, TaskRecord task) implements DebounceStep {}
}
