package dev.tiffin.tasks.delay;

import dev.tiffin.api.Debounce;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskRecord;
import java.time.Duration;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/**
 * The debounced tasks of one key that have come so far, of which only the last is still to run. It is stored for a task that
 * waits in the delay tiers.
 *
 * @param firstAt when the first task came
 */
public record Burst(LastTask last, Arrival arrival, long firstAt, long dueAt) {
    private static final long NO_RANK = -1;

    /** A next task that was stored this long after its submit may have been parked, while later ones overtook it. */
    private static final long PARKED_MS = 900;

    /** Enough of a task to tell its order, and to end it. */
    public record LastTask(
            String id, String name, long token, long turn, long submittedAt, long rank, boolean hasParent) {
        static LastTask of(TaskRecord task) {
            TaskRecord.History history = task.history();
            return new LastTask(
                    task.id(),
                    task.name(),
                    history.token(),
                    history.turn(),
                    history.submittedAt(),
                    rankOf(task),
                    task.flow().parent() != null);
        }

        public boolean is(TaskRecord task) {
            return token == task.history().token() && id.equals(task.id());
        }

        /** As much of the task as its status and its meters need. */
        public TaskRecord outline() {
            return new TaskRecord(
                    id,
                    name,
                    null,
                    Map.of(),
                    new TaskRecord.Payload(new byte[0], false),
                    TaskRecord.Options.NONE,
                    new TaskRecord.History(submittedAt, token, turn, 0, null),
                    TaskFlow.NONE);
        }
    }

    /** A record's place in the debounce topic, and when it was stored there by the broker's clock. */
    public record Arrival(String cluster, long offset, long storedAt) {}

    private static long rankOf(TaskRecord task) {
        return NumberUtils.toLong(task.headers().get(Debounce.RANK_HEADER), NO_RANK);
    }

    /** Whether both tasks have a rank, and the first has the higher. */
    public static boolean outranks(TaskRecord task, TaskRecord other) {
        long theirs = rankOf(other);
        return theirs >= 0 && rankOf(task) > theirs;
    }

    /** A burst of one task, which came at this time. */
    public static Burst of(TaskRecord task, Debounce debounce, Arrival arrival, long cameAt) {
        return new Burst(
                LastTask.of(task), arrival, cameAt, cameAt + debounce.quiet().toMillis());
    }

    /** This burst as the rest of an earlier one. {@code maxWait} is that of this one's task. */
    public Burst continuing(Burst earlier, @Nullable Duration maxWait) {
        long first = Math.min(firstAt, earlier.firstAt);
        return new Burst(last, arrival, first, maxWait == null ? dueAt : Math.min(dueAt, first + maxWait.toMillis()));
    }

    /**
     * Whether the two are one burst, whose last task is surely this one's. When in doubt neither supersedes the other, and
     * both run.
     *
     * @param reorderMillis how much sooner than another a task may have been submitted, and yet count as the later
     */
    public boolean supersedes(Burst other, long reorderMillis) {
        return firstAt < other.dueAt && other.firstAt < dueAt && isAfter(other, reorderMillis);
    }

    private boolean isAfter(Burst other, long reorderMillis) {
        LastTask theirs = other.last;
        if (last.rank >= 0 && theirs.rank >= 0 && last.rank != theirs.rank) {
            return last.rank > theirs.rank;
        }
        // An id's status follows its latest turn, so that is the one that must run.
        if (last.turn > 0 && theirs.turn > 0 && last.turn != theirs.turn && last.id.equals(theirs.id)) {
            return last.turn > theirs.turn;
        }
        if (!arrival.cluster.equals(other.arrival.cluster)) {
            // Two clusters have no common order, so the nodes' clocks and the brokers' must agree.
            return last.submittedAt > theirs.submittedAt && arrival.storedAt > other.arrival.storedAt;
        }
        boolean parked = last.hasParent && arrival.storedAt - last.submittedAt >= PARKED_MS;
        // Offsets start again in a topic that was lost. And a submit that timed out may land after its successor.
        return arrival.offset > other.arrival.offset
                && arrival.storedAt >= other.arrival.storedAt
                && last.submittedAt >= theirs.submittedAt - (parked ? 0 : reorderMillis);
    }
}
