package dev.tiffin.tasks.scheduler;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One worker's credits, and what uses them. A remote worker's are only those that its node has lent to this one. */
final class WorkerCredits {
    /** How long a worker gets nothing else beside a task that is on its last chance. */
    private static final long RUN_ALONE_MS = 5000;

    final Worker worker;
    final Set<Attempt> running = new LinkedHashSet<>();
    /** Attempts that have ended, but that the worker is still busy with. */
    final Set<Attempt> overrun = new HashSet<>();

    final List<WorkerAttempt> toStart = new ArrayList<>();
    final List<WorkerAttempt> toStop = new ArrayList<>();
    Worker.Offer offer;
    boolean detached;
    /** Until then, or until it answers again, other workers are preferred: it let a task time out. */
    long avoidedUntil;
    /** When it last took one of this node's tasks. */
    long lastStartAt;
    /** The credits that other nodes use, or may use. */
    int lent;
    /** Those that they do use. */
    int forwarded;

    private @Nullable WorkerAttempt suspect;
    private long runsAloneUntil;

    WorkerCredits(Worker worker, Worker.Offer offer) {
        this.worker = worker;
        this.offer = offer;
    }

    boolean takes(String name) {
        return !detached && offer.takes(name);
    }

    boolean canTake(String name) {
        return takes(name) && worker.isReachable();
    }

    /** Whether it may be given any more tasks, if it has the credits. */
    boolean isOpen(long now) {
        return !detached && now >= runsAloneUntil && worker.isReachable();
    }

    /** It is negative for a while after the worker has lowered its credits. */
    int unclaimed() {
        return offer.credits() - running.size() - overrun.size() - lent;
    }

    int inUse() {
        return running.size() + overrun.size() + forwarded;
    }

    int usable(int maxInFlight) {
        return detached ? 0 : Math.min(offer.credits(), maxInFlight);
    }

    boolean hasSuspect() {
        return suspect != null;
    }

    void startSuspect(WorkerAttempt attempt, long now) {
        suspect = attempt;
        runsAloneUntil = attempt.crashes() >= RetryPolicy.CRASHES_TO_RUN_ALONE ? now + RUN_ALONE_MS : 0;
    }

    /** Returns whether the attempt was a suspect's. */
    boolean endIfSuspect(WorkerAttempt attempt) {
        if (!attempt.equals(suspect)) {
            return false;
        }
        suspect = null;
        runsAloneUntil = 0;
        return true;
    }

    /** Whether a task that runs here could kill this node. */
    boolean isInThisJvm() {
        return worker.kind().inNode() && !worker.isRemote();
    }
}
