package dev.tiffin.tasks.scheduler;

import dev.tiffin.platform.coordination.rate.PermitGrant;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the scheduler needs done. Each call returns at once, and its answer comes later as another event. */
public interface SchedulerEffects {

    /** Ask the store whether the task may start; then {@link TaskScheduler#startCleared} or {@code startRefused}. */
    void checkMayStart(Attempt attempt);

    /** How a task ends that is known to be withdrawn. */
    default @Nullable TaskOutcome outcomeIfWithdrawn(TaskRecord task) {
        return null;
    }

    /** Whether there may be withdrawals that {@link #outcomeIfWithdrawn} doesn't know, so that a start must be checked. */
    default boolean mayHaveNewWithdrawals(long now) {
        return false;
    }

    /** Commit the partition; then {@link TaskScheduler#startCleared}. */
    void commitBeforeStart(Attempt attempt, OffsetTracker tracker);

    /** Returns true if the outcome needs nothing stored. Otherwise store it; then {@link TaskScheduler#outcomeStored}. */
    boolean storeOutcome(PendingTask pending, TaskOutcome outcome);

    /** Reserve permits for a name or for the whole queue. */
    void reservePermits(String name, double rate, Consumer<PermitGrant> granted);

    /** The attempt is about to reach its worker. Returns the headers that go with it. */
    default Map<String, String> delivering(Attempt attempt) {
        return attempt.task().headers();
    }

    /** An attempt that reached its worker is over. {@code how} is an answer's kind, "timeout", "lost" or "stopped". */
    void attemptEnded(Attempt attempt, String how, long startedAt, long now);

    /** The one place on the node for a suspect to run in its JVM. Returns whether it was free, and is now taken. */
    boolean tryLockSuspect();

    void unlockSuspect();
}
