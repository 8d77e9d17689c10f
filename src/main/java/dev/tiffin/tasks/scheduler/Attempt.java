package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.model.TaskRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** One try at a task. What it shows a worker doesn't change once the worker has it; the scheduler changes the rest through its methods. */
public final class Attempt implements WorkerAttempt {
    private final long serial;
    private final int number;
    private final int crashes;
    private final Duration timeout;
    private long firstDeadline;
    private Map<String, String> headers = Map.of();
    /** How many things must be durable before the worker gets it. */
    private int awaitedWrites;
    /** The one thing that a worker reads while the scheduler may write it. */
    private volatile boolean stopped;

    private boolean timedOut;

    final PendingTask pending;
    final WorkerCredits credits;
    final long startedAt;
    long deadline = Long.MAX_VALUE;
    boolean delivered;
    boolean ended;
    /** Its worker has started it, and says that it must not run again. */
    boolean mustNotRepeat;
    /** It was started under its group's rate. */
    boolean reservesRate;

    Attempt(long serial, PendingTask pending, WorkerCredits credits, Duration timeout, long now) {
        this.serial = serial;
        this.pending = pending;
        this.credits = credits;
        this.number = pending.failures + 1;
        this.crashes = pending.crashes;
        this.timeout = timeout;
        this.startedAt = now;
    }

    void awaitWrite() {
        awaitedWrites++;
    }

    void writeStored() {
        awaitedWrites--;
    }

    boolean isDeliverable() {
        return awaitedWrites == 0 && !delivered && !ended;
    }

    void deliver(long now, Map<String, String> workerHeaders) {
        headers = workerHeaders;
        delivered = true;
        deadline = now + timeout.toMillis();
        firstDeadline = deadline;
    }

    void extend(boolean forbidRepeat, long now) {
        mustNotRepeat |= forbidRepeat;
        deadline = now + timeout.toMillis();
    }

    void postponeDeadline(long time) {
        deadline = Math.max(deadline, time);
    }

    boolean isOverdue(long now) {
        return !ended && deadline <= now && worker().isReachable();
    }

    void markTimedOut() {
        timedOut = true;
    }

    public boolean timedOut() {
        return timedOut;
    }

    void markStopped() {
        stopped = true;
    }

    void end() {
        ended = true;
        pending.stopRunning();
    }

    @Override
    public long serial() {
        return serial;
    }

    @Override
    public TaskRecord task() {
        return pending.task;
    }

    @Override
    public Map<String, String> headers() {
        return headers;
    }

    public Worker worker() {
        return credits.worker;
    }

    @Override
    public boolean stopped() {
        return stopped;
    }

    @Override
    public int crashes() {
        return crashes;
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public Duration timeout() {
        return timeout;
    }

    @Override
    public Instant firstDeadline() {
        return Instant.ofEpochMilli(firstDeadline);
    }
}
