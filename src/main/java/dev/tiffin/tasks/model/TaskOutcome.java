package dev.tiffin.tasks.model;

import dev.tiffin.platform.json.Problems;
import org.jspecify.annotations.Nullable;

/** What becomes of a task next. Its offset is finished only once the outcome is durable. */
public sealed interface TaskOutcome {

    /** Whether the task has run for the last time, unless it is redriven. */
    default boolean ends() {
        return this instanceof Done || this instanceof Dead || this instanceof Dropped;
    }

    /** {@code note} says why a result could not be kept. */
    record Done(byte @Nullable [] result, @Nullable String note) implements TaskOutcome {}

    /** It runs again from where it is, holding its key. */
    record RetryInPlace(long until, @Nullable String error) implements TaskOutcome {}

    /** It leaves the partition for the delay tiers. */
    record Requeue(TaskRecord task) implements TaskOutcome {}

    record Dead(TaskRecord task) implements TaskOutcome {}

    /** A copy has been stored to run in its place, so the task itself has not ended. */
    record Superseded() implements TaskOutcome {}

    /** It ends without running. */
    record Dropped(TaskStatus.State state, String why) implements TaskOutcome {
        public static final Dropped CANCELLED = new Dropped(TaskStatus.State.CANCELLED, "cancelled");
        public static final Dropped PURGED = new Dropped(TaskStatus.State.CANCELLED, "purged");
        public static final Dropped EXPIRED = new Dropped(TaskStatus.State.EXPIRED, "expired");

        /** For a duplicate that has the id and the batch of its key's holder. */
        public static final Dropped RESENT = new Dropped(TaskStatus.State.CANCELLED, "a resend of the same member");

        /** For a debounced task, in whose place the task with this id is to run. */
        public static Dropped supersededBy(String id) {
            return new Dropped(TaskStatus.State.CANCELLED, "superseded by task " + Problems.quote(id));
        }

        /** For a task whose de-duplication key the task with this id holds. */
        public static Dropped duplicateOf(String id) {
            return new Dropped(TaskStatus.State.CANCELLED, "a duplicate of task " + Problems.quote(id));
        }
    }
}
