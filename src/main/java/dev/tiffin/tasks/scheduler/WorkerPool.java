package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.scheduler.SchedulerView.AttachedWorker;
import dev.tiffin.tasks.scheduler.SchedulerView.WorkerLoad;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue's workers, and the attempts that use their credits. Those on this node come first, and each side is taken in turn. */
final class WorkerPool {
    private static final long AVOID_AFTER_TIMEOUT_MS = 10_000;

    private final Map<Worker, WorkerCredits> byWorker = new LinkedHashMap<>();
    private final Rotation local = new Rotation();
    private final Rotation remote = new Rotation();
    private final List<Rotation> sides = List.of(local, remote);
    private final Queue<WorkerCredits> unflushed = new ArrayDeque<>();
    private int maxInFlight;
    private int inFlight;
    /** What this node's workers run for it, and what they have lent. */
    private int localLoad;

    private boolean answering = true;

    private static final class Rotation {
        final List<WorkerCredits> members = new ArrayList<>();
        private int cursor;

        WorkerCredits next() {
            cursor = (cursor + 1) % members.size();
            return members.get(cursor);
        }
    }

    void setMaxInFlight(int max) {
        maxInFlight = max;
    }

    /** Attaching again changes the offer. */
    void attach(Worker worker, Worker.Offer offer) {
        WorkerCredits credits = byWorker.get(worker);
        if (credits == null) {
            credits = new WorkerCredits(worker, offer);
            byWorker.put(worker, credits);
            (worker.isRemote() ? remote : local).members.add(credits);
        }
        credits.offer = offer;
        credits.detached = false;
    }

    void detach(Worker worker) {
        WorkerCredits credits = byWorker.get(worker);
        if (credits != null) {
            credits.detached = true;
        }
    }

    void remove(Worker worker) {
        WorkerCredits credits = byWorker.remove(worker);
        sides.forEach(side -> side.members.remove(credits));
        unflushed.remove(credits);
    }

    @Nullable
    WorkerCredits creditsOf(Worker worker) {
        return byWorker.get(worker);
    }

    /**
     * The next worker with a credit for this name. One that is avoided is used only if no other takes the name at all. No
     * worker gets two suspects.
     */
    @Nullable
    WorkerCredits next(String name, boolean suspect, long now) {
        WorkerCredits avoided = null;
        boolean covered = false;
        for (Rotation side : sides) {
            for (int tried = 0; tried < side.members.size(); tried++) {
                WorkerCredits credits = side.next();
                if (credits.canTake(name)) {
                    boolean trusted = credits.avoidedUntil <= now;
                    covered |= trusted;
                    if (free(credits, now) > 0 && !(suspect && credits.hasSuspect())) {
                        if (trusted) {
                            return credits;
                        }
                        avoided = credits;
                    }
                }
            }
        }
        return covered ? null : avoided;
    }

    /**
     * If a task like this has no worker now, but would if one had another credit, returns the workers that {@link #next}
     * would pass over all the same.
     */
    Optional<Set<Worker>> passedOverIfCreditLacks(String name, boolean suspect, long now) {
        boolean covered = any(credits -> credits.canTake(name) && credits.avoidedUntil <= now);
        Set<Worker> passedOver = new HashSet<>();
        boolean lacks = false;
        for (WorkerCredits credits : byWorker.values()) {
            if (credits.canTake(name)) {
                if ((covered && credits.avoidedUntil > now) || (suspect && credits.hasSuspect())) {
                    passedOver.add(credits.worker);
                } else if (free(credits, now) > 0) {
                    return Optional.empty();
                } else {
                    lacks = true;
                }
            }
        }
        return lacks ? Optional.of(passedOver) : Optional.empty();
    }

    /** When this node last used a credit that a task of this name could have had, or 0. */
    long lastStartOnWorkerOf(String name) {
        return byWorker.values().stream()
                .filter(credits -> credits.takes(name))
                .mapToLong(credits -> credits.lastStartAt)
                .max()
                .orElse(0);
    }

    int free(WorkerCredits credits, long now) {
        int room = credits.worker.isRemote() ? maxInFlight : localRoom();
        return credits.isOpen(now) ? Math.max(0, Math.min(credits.unclaimed(), room)) : 0;
    }

    /** What each of this node's workers may have if they all have work, as far as {@code max_in_flight} goes. */
    int evenShare(WorkerCredits credits) {
        return credits.usable(maxInFlight / local.members.size());
    }

    /** How many more tasks {@code max_in_flight} allows this node's workers, whoever owns them. */
    int localRoom() {
        return maxInFlight - localLoad;
    }

    void takeCredit(Attempt attempt, boolean suspect) {
        attempt.credits.running.add(attempt);
        attempt.credits.lastStartAt = attempt.startedAt;
        if (suspect) {
            attempt.credits.startSuspect(attempt, attempt.startedAt);
        }
        count(attempt, 1);
    }

    /** Returns whether the attempt was a suspect's. */
    boolean returnCredit(Attempt attempt) {
        attempt.credits.running.remove(attempt);
        count(attempt, -1);
        return attempt.credits.endIfSuspect(attempt);
    }

    private void count(Attempt attempt, int change) {
        inFlight += change;
        localLoad += attempt.worker().isRemote() ? 0 : change;
    }

    void changeLent(WorkerCredits credits, int lent, int forwarded) {
        credits.lent += lent;
        credits.forwarded += forwarded;
        localLoad += lent;
    }

    /** For an attempt that has ended: it uses a credit for as long as its worker is {@code busy} with it. */
    void setOverrun(Attempt attempt, boolean busy) {
        if (busy) {
            attempt.credits.overrun.add(attempt);
        } else {
            attempt.credits.overrun.remove(attempt);
        }
    }

    void heardFrom(WorkerCredits credits) {
        credits.avoidedUntil = 0;
        answering |= !credits.worker.isRemote();
    }

    void timedOut(WorkerCredits credits, long now) {
        credits.avoidedUntil = now + AVOID_AFTER_TIMEOUT_MS;
        answering &= credits.worker.isRemote();
    }

    /** Whether this node's workers have tasks, and have answered since any of them last let one time out. */
    boolean areLocalWorkersAnswering() {
        return answering && local.members.stream().anyMatch(credits -> credits.inUse() > 0);
    }

    /** At the next flush the worker is told to start the attempt or, if it is stopped, to stop it. */
    void notifyWorker(WorkerCredits credits, WorkerAttempt attempt) {
        if (credits.toStart.isEmpty() && credits.toStop.isEmpty()) {
            unflushed.add(credits);
        }
        (attempt.stopped() ? credits.toStop : credits.toStart).add(attempt);
    }

    void flush() {
        for (WorkerCredits credits = unflushed.poll(); credits != null; credits = unflushed.poll()) {
            credits.worker.receive(List.copyOf(credits.toStart), List.copyOf(credits.toStop));
            credits.toStart.clear();
            credits.toStop.clear();
        }
    }

    /** The attempts at this node's own tasks, wherever they run. */
    int inFlight() {
        return inFlight;
    }

    boolean anyTakes(String name) {
        return any(credits -> credits.takes(name));
    }

    boolean anyAttached() {
        return any(credits -> !credits.detached);
    }

    /**
     * Whether some worker could start a task now. This node can't see the credits that are on other nodes, so a worker
     * that has some there counts if no task {@code waitsFor} it here.
     */
    boolean anyIdle(Predicate<Worker.Offer> waitsFor, long now) {
        return any(credits -> free(credits, now) > 0
                || (!credits.detached
                        && (credits.worker.isRemote() || credits.lent > 0)
                        && !waitsFor.test(credits.offer)));
    }

    boolean anyCreditFor(String name, long now) {
        return any(credits -> credits.takes(name) && free(credits, now) > 0);
    }

    private boolean any(Predicate<WorkerCredits> which) {
        return byWorker.values().stream().anyMatch(which);
    }

    /** A copy, so that the caller may end them. */
    List<Attempt> running(Predicate<Attempt> which) {
        return byWorker.values().stream()
                .flatMap(credits -> credits.running.stream())
                .filter(which)
                .toList();
    }

    void forEachUnreachable(Consumer<Attempt> action) {
        for (WorkerCredits credits : remote.members) {
            if (!credits.running.isEmpty() && !credits.worker.isReachable()) {
                credits.running.forEach(action);
            }
        }
    }

    /** Those on this node, since each node reports its own. */
    List<AttachedWorker> attached() {
        return local().filter(credits -> !credits.detached)
                .map(credits -> new AttachedWorker(
                        credits.worker.label(),
                        credits.worker.kind().name().toLowerCase(Locale.ROOT),
                        credits.usable(maxInFlight),
                        credits.running.size() + credits.forwarded,
                        credits.offer.names().stream().sorted().toList()))
                .toList();
    }

    List<WorkerLoad> loads() {
        return local().map(credits -> new WorkerLoad(
                        credits.worker.name(), credits.usable(maxInFlight), credits.running.size() + credits.forwarded))
                .toList();
    }

    private Stream<WorkerCredits> local() {
        return local.members.stream();
    }
}
