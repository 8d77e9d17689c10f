package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import dev.tiffin.tasks.checkpoint.LaneId;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.TaskRecord;
import org.jspecify.annotations.Nullable;

/** An unfinished task in memory. It belongs to the scheduler, which changes all but its place through these methods. */
public final class PendingTask {

    enum State {
        /** An earlier task with its key is unfinished. */
        BEHIND_KEY,
        READY,
        /** It is waiting out a backoff in place. */
        SLEEPING,
        /** It has an attempt, which may not have reached its worker yet. */
        RUNNING,
        /** Its outcome is being made durable. */
        STORING_OUTCOME,
        /** It has left memory unfinished, and comes back as another {@code PendingTask}. */
        EVICTED,
        FINISHED
    }

    /** A shorter backoff isn't worth its bytes in a commit. */
    private static final long RECORDED_SLEEP_MS = 2000;

    final OffsetTracker tracker;
    final long offset;
    final TaskRecord task;
    final int weight;
    final long keyHash;
    final long nameHash;
    final long laneHash;

    /** Null once it has left memory, or its partition starts no more tasks. */
    @Nullable
    Lane lane;

    /** It came from its key's backlog. */
    boolean fromKeyBacklog;

    State state = State.BEHIND_KEY;
    /** Its place among the queue's ready tasks. */
    long rank;
    /** When it took that place. */
    long readyAt;

    int failures;
    int crashes;
    boolean runningInNode;

    /** It was evicted, and has been ready ever since it came back. */
    boolean backFromEviction;

    long notBefore;

    @Nullable
    String lastError;

    /** What commits say until an outcome is durable. If they counted the failure, the next owner would start the next attempt. */
    private RetryState beforeOutcome;

    PendingTask(OffsetTracker tracker, FetchedTask record, RetryState retryState) {
        this.tracker = tracker;
        this.offset = record.offset();
        this.task = record.task();
        this.weight = task.weight();
        this.keyHash = task.key() == null ? 0 : Checkpoint.keyHash(task);
        this.nameHash = Checkpoint.hash(task.name());
        this.laneHash = task.flow().hasPriorityOrGroup() ? LaneId.of(task).hash() : nameHash;
        this.failures = task.history().failures() + retryState.failures();
        this.crashes = retryState.crashes();
        this.runningInNode = retryState.running();
        this.notBefore = retryState.notBefore();
        this.lastError = task.history().lastError();
        this.beforeOutcome = retryState;
    }

    public TaskRecord task() {
        return task;
    }

    public int failures() {
        return failures;
    }

    public long offset() {
        return offset;
    }

    public OffsetTracker tracker() {
        return tracker;
    }

    /** Only for {@link OffsetTracker#setState}, which keeps count of the states. */
    void enter(State next) {
        countInLane(-1);
        state = next;
        countInLane(1);
        backFromEviction &= next == State.READY;
    }

    void countInLane(int sign) {
        if (lane != null && (state == State.BEHIND_KEY || state == State.READY)) {
            lane.waitingTasks += sign;
            lane.waitingWeight += sign * weight;
        }
    }

    /** {@code report} is what operators were shown of it, if anything. A checkpoint doesn't keep the last error. */
    void returnFromEviction(SchedulerView.@Nullable RunningTask report) {
        backFromEviction = true;
        lastError = report == null ? lastError : report.lastError();
    }

    /** With {@code justAfterCrash} it counts as a suspect: the crash may have come before a commit could say that it ran. */
    void startInNode(boolean justAfterCrash) {
        runningInNode = true;
        crashes = justAfterCrash ? Math.max(1, crashes) : crashes;
    }

    void stopRunning() {
        runningInNode = false;
    }

    void countFailure(String error) {
        failures++;
        lastError = error;
    }

    void countCrash(String error) {
        crashes = Math.min(RetryPolicy.CRASHES_TO_RUN_ALONE, crashes + 1);
        lastError = error;
    }

    /** An attempt has ended without a crash. */
    void clearCrashes() {
        crashes = 0;
    }

    /** Its outcome, a retry in place, is durable. */
    void waitUntil(long time, long now) {
        notBefore = time;
        beforeOutcome = current(now);
    }

    RetryState retryState(long now) {
        if (state != State.STORING_OUTCOME) {
            return current(now);
        }
        // An answer clears a suspect at once, since the next suspect to start may kill the node.
        int stillSuspected = Math.min(crashes, beforeOutcome.crashes());
        return new RetryState(
                beforeOutcome.failures(), stillSuspected, beforeOutcome.running(), beforeOutcome.notBefore());
    }

    /** For a task that is about to wait. Its backoff is kept however short it is. */
    RetryState retryStateWhileWaiting() {
        return new RetryState(failures - task.history().failures(), crashes, false, notBefore);
    }

    private RetryState current(long now) {
        long sleep = notBefore > now + RECORDED_SLEEP_MS ? notBefore : 0;
        return new RetryState(failures - task.history().failures(), crashes, runningInNode, sleep);
    }
}
