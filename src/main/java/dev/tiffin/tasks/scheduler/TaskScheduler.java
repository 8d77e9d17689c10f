package dev.tiffin.tasks.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.scheduler.SchedulerView.RunningTask;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one node's partitions of a queue. It belongs to one thread. After any events the owner calls {@link
 * #dispatch}, which starts what can start and hands the workers their batches.
 */
public final class TaskScheduler {
    private static final long STORE_RETRY_MS = 1000;
    private static final long STALLED_LINE_MS = 1000;
    private static final long REFUSED_SUSPECT_MS = 250;
    /** Time for the answers that a silent link held up to arrive. */
    private static final long AFTER_SILENCE_MS = 2000;
    /** Under a rate limit, most waiting tasks would leave a credit unused. A node asks again if it needs more. */
    private static final int RATE_LIMITED_DEMAND = 8;

    /** Where an unfinished task lies. */
    public record TaskOffset(OffsetTracker tracker, long offset) {}

    private final Lanes lanes;
    private final StartLimits limits;
    private final ReadyLanes ready;
    private final WaitingTasks waiting;
    private final LaneQuotas quotas;
    private final FirstRead firstRead = new FirstRead();
    private final WorkerPool workers = new WorkerPool();
    private final Set<OffsetTracker> trackers = new LinkedHashSet<>();
    private final SchedulerEffects effects;
    private final RetryPolicy retryPolicy;
    private final QueueRateLimits rateLimits;
    private final FetchPolicy fetchPolicy;
    /** Tasks that have become the first of their keys. They are queued, since a purge could recurse thousands deep. */
    private final Deque<PendingTask> freed = new ArrayDeque<>();

    private QueueSpec queue;
    private long serial;
    private long nextStalledLinesCheckAt;

    /** {@code effectsFor} is given this scheduler, to which the effects answer. */
    public TaskScheduler(
            QueueSpec queue, Function<TaskScheduler, SchedulerEffects> effectsFor, RandomGenerator random) {
        this.queue = queue;
        this.effects = effectsFor.apply(this);
        this.retryPolicy = new RetryPolicy(random);
        this.rateLimits = new QueueRateLimits(effects);
        this.lanes = new Lanes(queue);
        this.limits = new StartLimits(queue);
        this.ready = new ReadyLanes(lanes, limits);
        this.waiting = new WaitingTasks(ready);
        this.quotas = new LaneQuotas(lanes, this::admission, random);
        this.fetchPolicy = new FetchPolicy(
                this::queue, trackers, lanes, waiting, workers, rateLimits, limits, now -> room(now) > 0);
        this.serial = random.nextLong();
        rateLimits.configure(queue);
        workers.setMaxInFlight(queue.maxInFlight());
    }

    public QueueSpec queue() {
        return queue;
    }

    public FetchPolicy fetchPolicy() {
        return fetchPolicy;
    }

    public StartLimits startLimits() {
        return limits;
    }

    public LendableCredits lendableCredits() {
        return new LendableCredits(workers, effects);
    }

    public void configure(QueueSpec next, long now) {
        boolean purge = !next.purges().equals(queue.purges());
        queue = next;
        rateLimits.configure(next);
        workers.setMaxInFlight(next.maxInFlight());
        lanes.configure(next);
        limits.configure(next, () -> workers.running(any -> true));
        waiting.releaseGroups(now);
        if (purge) {
            interrupt(pending -> next.purged(pending.task), pending -> TaskOutcome.Dropped.PURGED, now);
            trackers.forEach(OffsetTracker::inspectEvicted);
        }
    }

    /** It holds for the partitions that are assigned now. */
    public void setPressure(NodePressure pressure) {
        fetchPolicy.setNodeIsFull(pressure.memoryFull());
        trackers.forEach(tracker -> tracker.setPressure(pressure));
    }

    public void assign(OffsetTracker tracker) {
        trackers.add(tracker);
        tracker.joinLanes(lanes);
        if (!queue.purges().isEmpty()) {
            tracker.inspectEvicted();
        }
    }

    /** The same, for a partition whose log has this end just now. */
    public void assign(OffsetTracker tracker, long end, long now) {
        firstRead.add(tracker, end, trackers.isEmpty(), now);
        assign(tracker);
    }

    /** The partition was this node's at the time {@code at}, and the group gives it to no other before {@code until}. */
    public void ownershipConfirmed(OffsetTracker tracker, long at, long until, long now) {
        boolean awaited = tracker.awaitsConfirmation();
        tracker.confirm(at, until);
        if (awaited) {
            waiting.confirmed(tracker);
            workers.running(attempt -> attempt.pending.tracker == tracker).forEach(held -> deliverIfCleared(held, now));
        }
    }

    /** Starts no more of the partition's tasks, and lets the running ones finish. */
    public void drain(OffsetTracker tracker, long now) {
        if (!tracker.draining()) {
            waiting.remove(pending -> pending.tracker == tracker);
            tracker.drain();
        }
        recallAll(attempt -> attempt.pending.tracker == tracker && !attempt.delivered, now);
    }

    /** Stops the partition's running tasks at no cost to them. They stay unfinished. */
    public void abandon(OffsetTracker tracker, long now) {
        drain(tracker, now);
        recallAll(attempt -> attempt.pending.tracker == tracker, now);
    }

    /** Stops the capped tasks at no cost to them. One that must not run twice can't be stopped, and goes on. */
    public void recallCapped(long now) {
        recallAll(attempt -> limits.isCapped(attempt) && !attempt.mustNotRepeat, now);
    }

    public void unassign(OffsetTracker tracker, long now) {
        abandon(tracker, now);
        tracker.close();
        trackers.remove(tracker);
        firstRead.remove(tracker);
    }

    /** Records in the partition's order. */
    public void fetched(OffsetTracker tracker, List<FetchedTask> records, long now) {
        if (!tracker.draining()) {
            LaneAdmission admission = admission(now);
            for (FetchedTask record : records) {
                PendingTask pending = tracker.read(record, admission);
                if (pending != null) {
                    admit(pending, admission.blockedNames(), now);
                }
            }
        }
    }

    /** A catch-up read of every record from {@code from} up to {@code to}. */
    public void caughtUp(OffsetTracker tracker, long from, long to, List<FetchedTask> records, long now) {
        if (!tracker.draining()) {
            if (lanes.readsAhead()) {
                // Credits that are free but not yet used would look like workers that take none of these names.
                dispatch(now);
            }
            tracker.catchUp(new CatchUpRead(from, to, records, now), queue, admission(now), (pending, outcome) -> {
                if (outcome == null) {
                    admit(pending, fetchPolicy::cannotRun, now);
                } else {
                    storeOutcome(pending, outcome, now);
                }
            });
        }
    }

    private LaneAdmission admission(long now) {
        return new LaneAdmission(fetchPolicy, lanes, ready, limits, now);
    }

    private void admit(PendingTask pending, Predicate<String> blockedNames, long now) {
        TaskOutcome outcome = effects.outcomeIfWithdrawn(pending.task);
        if (outcome == null) {
            outcome = RetryPolicy.outcomeIfBarred(pending, queue, now);
        }
        if (outcome == null && pending.runningInNode) {
            outcome = retryPolicy.crashed(pending, false, "the node died while it ran", queue, now);
        }
        pending.stopRunning();
        if (outcome == null) {
            waitOrEvict(pending, blockedNames, now);
        } else {
            storeOutcome(pending, outcome, now);
        }
    }

    private void waitOrEvict(PendingTask pending, Predicate<String> blockedNames, long now) {
        Predicate<String> evictable =
                lanes.readsAhead() ? name -> fetchPolicy.mayEvict(name, pending.tracker) : blockedNames;
        if (!pending.tracker.evictIfCrowded(pending, evictable, now)) {
            waiting.add(pending, now);
        }
    }

    public void attach(Worker worker, Worker.Offer offer) {
        workers.attach(worker, offer);
    }

    /** The worker gets nothing more, but may still answer. */
    public void detach(Worker worker, long now) {
        workers.detach(worker);
        recallAll(attempt -> attempt.worker().equals(worker) && !attempt.delivered, now);
    }

    /**
     * The worker will never answer. After a {@code crash} its tasks are suspects. {@code hadOthers} says that it may also
     * have had other nodes' tasks.
     */
    public void workerGone(Worker worker, boolean crash, boolean hadOthers, long now) {
        detach(worker, now);
        List<Attempt> lost = workers.running(attempt -> attempt.worker().equals(worker));
        lost.forEach(attempt -> attemptLost(attempt, crash, lost.size() == 1 && !hadOthers, now));
        workers.remove(worker);
    }

    /** Its worker will never answer. It was {@code alone} if the worker had no other task. */
    public void attemptLost(Attempt attempt, boolean crash, boolean alone, long now) {
        if (!attempt.ended) {
            end(attempt, "lost", now);
            limits.lost(attempt, now);
            storeOutcome(attempt.pending, retryPolicy.lost(attempt, crash, alone, queue, now), now);
        }
    }

    /** A remote worker's node will pass on nothing more. What is still running there is taken back at no cost. */
    public void workerWithdrawn(Worker worker, long now) {
        workers.detach(worker);
        workers.running(attempt -> attempt.worker().equals(worker))
                .forEach(attempt -> recall(attempt, "its worker's node stopped while it ran", now));
        workers.remove(worker);
    }

    /** A remote worker's node did not pass the attempt on. */
    public void attemptRefused(Attempt attempt, long now) {
        workers.setOverrun(attempt, false);
        limits.handlerEnded(attempt.serial());
        if (!attempt.ended) {
            end(attempt, "stopped", now);
            if (RetryPolicy.runsApart(attempt.crashes())) {
                outcomeStored(attempt.pending, new TaskOutcome.RetryInPlace(now + REFUSED_SUSPECT_MS, null), now);
            } else {
                waiting.putBack(attempt.pending);
            }
        }
    }

    /** Whether an attempt has one of the worker's credits, and waits for a write before it is delivered. */
    public boolean hasUndelivered(Worker worker) {
        WorkerCredits credits = workers.creditsOf(worker);
        return credits != null && credits.running.stream().anyMatch(attempt -> !attempt.delivered);
    }

    /** The tasks that lack only a credit, longest waiting first. Ask it after a dispatch. */
    public List<CreditDemand> creditDemand(long now) {
        int room = room(now);
        if (room <= 0 || waiting.isEmpty()) {
            return List.of();
        }
        List<CreditDemand> demand = new ArrayList<>();
        for (ReadyLanes.FirstOfName line : waiting.firsts()) {
            PendingTask first = line.task();
            String name = first.task.name();
            Optional<Set<Worker>> except = nameWaits(name, now) || groupWaits(first, now)
                    ? Optional.empty()
                    : workers.passedOverIfCreditLacks(name, RetryPolicy.runsApart(first.crashes), now);
            if (except.isPresent() && rateLimits.allow(name, now)) {
                // The broker's word is kept fresh, or a credit would be recalled before the task could use it.
                first.tracker.mayStart(now);
                boolean limited = rateLimits.limits(name) || rateLimits.limits(QueueSpec.ALL_NAMES);
                int tasks = Math.min(line.tasks(), limited ? RATE_LIMITED_DEMAND : room);
                long since =
                        lanes.readsAhead() ? line.lacksCreditSince(workers.lastStartOnWorkerOf(name)) : first.readyAt;
                demand.add(new CreditDemand(name, first.task.flow().priority(), tasks, since, except.get()));
            }
        }
        demand.sort(Comparator.comparingLong(CreditDemand::since));
        return demand;
    }

    /** An answer that comes after the attempt's deadline, or after it was stopped, changes nothing. */
    public void answered(WorkerAnswer answer, long now) {
        Attempt attempt = (Attempt) answer.attempt();
        workers.heardFrom(attempt.credits);
        if (attempt.isOverdue(now)) {
            timeOut(attempt, now);
        }
        if (!answer.kind().ends()) {
            attempt.extend(answer.kind() == WorkerAnswer.Kind.STARTED, now);
        } else if (attempt.ended) {
            workers.setOverrun(attempt, false);
            limits.handlerEnded(attempt.serial());
        } else {
            end(attempt, answer.kind().label(), now);
            storeOutcome(attempt.pending, retryPolicy.answered(attempt.pending, answer, queue, now), now);
        }
    }

    /** One of the things that the attempt waited for is durable. */
    public void startCleared(Attempt attempt, long now) {
        attempt.writeStored();
        deliverIfCleared(attempt, now);
    }

    /** The broker's confirmation of the partition's owner may have run out while the attempt waited for its writes. */
    private void deliverIfCleared(Attempt attempt, long now) {
        if (attempt.isDeliverable() && attempt.pending.tracker.mayStart(now)) {
            attempt.deliver(now, effects.delivering(attempt));
            limits.delivered(attempt, now);
            workers.notifyWorker(attempt.credits, attempt);
        }
    }

    /** The store says that the task must not run or, with no outcome, could not be asked. */
    public void startRefused(Attempt attempt, @Nullable TaskOutcome outcome, long now) {
        if (!attempt.ended) {
            end(attempt, "stopped", now);
            if (outcome == null) {
                outcomeStored(attempt.pending, new TaskOutcome.RetryInPlace(now + STORE_RETRY_MS, null), now);
            } else {
                storeOutcome(attempt.pending, outcome, now);
            }
        }
    }

    public void cancel(String id, long throughTurn, long now) {
        Predicate<PendingTask> which = pending ->
                pending.task.id().equals(id) && pending.task.history().turn() <= throughTurn;
        interrupt(which, pending -> TaskOutcome.Dropped.CANCELLED, now);
        trackers.forEach(tracker ->
                tracker.endEvicted(id, null, pending -> which.test(pending) ? TaskOutcome.Dropped.CANCELLED : null));
    }

    /** Ends those of the tasks with this id for which {@code outcome} gives one. */
    public void withdraw(String id, Function<TaskRecord, @Nullable TaskOutcome> outcome, long now) {
        interrupt(
                pending -> pending.task.id().equals(id) && outcome.apply(pending.task) != null,
                pending -> requireNonNull(outcome.apply(pending.task)),
                now);
        trackers.forEach(tracker -> tracker.endEvicted(id, null, pending -> outcome.apply(pending.task)));
    }

    /** Ends the backoff of a task that waits in place. Returns whether it is here, even if it has already started. */
    public boolean retryNow(String id, @Nullable String ref, long now) {
        Predicate<PendingTask> which =
                pending -> pending.task.id().equals(id) && pending.tracker.matchesRef(ref, pending.offset);
        Function<PendingTask, TaskOutcome> due = pending -> new TaskOutcome.RetryInPlace(now, pending.lastError);
        List<PendingTask> woken = waiting.remove(which);
        woken.forEach(pending -> storeOutcome(pending, due.apply(pending), now));
        int evicted = trackers.stream()
                .mapToInt(tracker -> tracker.endEvicted(id, ref, pending -> due.apply(pending))
                        .size())
                .sum();
        return !woken.isEmpty()
                || evicted > 0
                || !workers.running(attempt -> which.test(attempt.pending)).isEmpty();
    }

    /** Makes dead letters of the tasks with this id that run or wait to run, or with a {@code ref} of that one alone. */
    public List<TaskOffset> fail(String id, @Nullable String ref, long now) {
        Predicate<PendingTask> which =
                pending -> pending.task.id().equals(id) && pending.tracker.matchesRef(ref, pending.offset);
        List<TaskOffset> failed = new ArrayList<>();
        interrupt(which, RetryPolicy::failedByOperator, now)
                .forEach(pending -> failed.add(new TaskOffset(pending.tracker, pending.offset)));
        trackers.forEach(tracker -> tracker.endEvicted(id, ref, RetryPolicy::failedByOperator)
                .forEach(offset -> failed.add(new TaskOffset(tracker, offset))));
        return failed;
    }

    private List<PendingTask> interrupt(
            Predicate<PendingTask> which, Function<PendingTask, TaskOutcome> outcome, long now) {
        List<PendingTask> tasks = new ArrayList<>(waiting.remove(which));
        for (Attempt attempt : workers.running(attempt -> which.test(attempt.pending))) {
            stop(attempt, "stopped", now);
            tasks.add(attempt.pending);
        }
        tasks.forEach(pending -> storeOutcome(pending, outcome.apply(pending), now));
        return tasks;
    }

    /** Ends overdue attempts. If workers idle while memory is full of tasks behind long ones, it defers those tasks. */
    public void tick(long now) {
        if (workers.inFlight() > 0) {
            workers.forEachUnreachable(attempt -> attempt.postponeDeadline(now + AFTER_SILENCE_MS));
            workers.running(attempt -> attempt.isOverdue(now)).forEach(attempt -> timeOut(attempt, now));
        }
        if (now >= nextStalledLinesCheckAt) {
            nextStalledLinesCheckAt = now + STALLED_LINE_MS;
            trackers.stream()
                    .filter(tracker -> fetchPolicy.isClogged(tracker, now))
                    .toList()
                    .forEach(OffsetTracker::deferStalledLines);
        }
    }

    private void timeOut(Attempt attempt, long now) {
        attempt.markTimedOut();
        stop(attempt, "timeout", now);
        workers.timedOut(attempt.credits, now);
        storeOutcome(attempt.pending, retryPolicy.timedOut(attempt, queue, now), now);
    }

    public void dispatch(long now) {
        limits.wake(now, group -> waiting.releaseGroup(group, now));
        waiting.wake(now);
        do {
            for (PendingTask pending = freed.poll(); pending != null; pending = freed.poll()) {
                if (!pending.tracker.draining()) {
                    admit(pending, fetchPolicy::cannotRun, now);
                }
            }
            if (!queue.paused() && !waiting.isEmpty()) {
                waiting.offer(pending -> start(pending, now), now);
            }
        } while (!freed.isEmpty());
        workers.flush();
        if (fetchPolicy.readsBacklogs()) {
            quotas.reviewIfDue(now);
        }
    }

    /** A dispatch does this only as time passes, so an owner whose clock stands still must ask. */
    public void chooseBacklogsToRead(long now) {
        if (!queue.paused()) {
            quotas.review(now);
        }
    }

    private StartResult start(PendingTask pending, long now) {
        TaskRecord task = pending.task;
        // In this order, since new withdrawals arrive on another thread.
        boolean mayBeWithdrawn = effects.mayHaveNewWithdrawals(now);
        TaskOutcome withdrawn = effects.outcomeIfWithdrawn(task);
        if (withdrawn != null || task.expiredAt(now)) {
            storeOutcome(pending, requireNonNullElse(withdrawn, TaskOutcome.Dropped.EXPIRED), now);
            return StartResult.SET_ASIDE;
        }
        if (groupWaits(pending, now)) {
            return StartResult.GROUP_WAITS;
        }
        if (task.key() != null && lanes.readsAhead() && pending.tracker.buffer().keyRuns(task.key())) {
            waiting.awaitKey(pending, task.key());
            return StartResult.SET_ASIDE;
        }
        if (room(now) <= 0 || nameWaits(task.name(), now)) {
            return StartResult.NAME_WAITS;
        }
        boolean suspect = RetryPolicy.runsApart(pending.crashes);
        WorkerCredits credits = workers.next(task.name(), suspect, now);
        if (credits != null && !pending.tracker.mayStart(now)) {
            waiting.awaitConfirmation(pending);
            return StartResult.SET_ASIDE;
        }
        if (credits == null
                || !rateLimits.allow(task.name(), now)
                || (suspect && credits.isInThisJvm() && !effects.tryLockSuspect())) {
            return StartResult.NAME_WAITS;
        }
        rateLimits.take(task.name());
        Attempt attempt = new Attempt(serial++, pending, credits, queue.timeoutOf(task), now);
        pending.tracker.setState(pending, PendingTask.State.RUNNING);
        workers.takeCredit(attempt, suspect);
        limits.started(attempt, now);
        if (mayBeWithdrawn || task.tracked() || task.options().dedupeKey() != null) {
            attempt.awaitWrite();
            effects.checkMayStart(attempt);
        }
        if (credits.isInThisJvm() && pending.tracker.markRunningInNode(pending, now)) {
            attempt.awaitWrite();
            effects.commitBeforeStart(attempt, pending.tracker);
        }
        deliverIfCleared(attempt, now);
        return StartResult.STARTED;
    }

    /** How many more tasks the queue as a whole may start. */
    private int room(long now) {
        return queue.paused() || (lanes.readsAhead() && firstRead.isUnderWay(now))
                ? 0
                : Math.min(limits.maxInFlight() - workers.inFlight(), limits.queueRoom(now));
    }

    private boolean nameWaits(String name, long now) {
        return queue.pauses(name) || limits.nameIsFull(name, now);
    }

    private boolean groupWaits(PendingTask pending, long now) {
        return limits.groupFreeAt(pending.task.flow().group(), now) > now;
    }

    private void recallAll(Predicate<Attempt> which, long now) {
        for (Attempt attempt : workers.running(which)) {
            if (attempt.mustNotRepeat && !attempt.worker().isReachable()) {
                attemptLost(attempt, false, false, now);
            } else {
                recall(attempt, "its partition moved while it ran", now);
            }
        }
    }

    /** Takes an attempt back at no cost to its task. */
    private void recall(Attempt attempt, String why, long now) {
        if (attempt.mustNotRepeat) {
            // It is most likely running well. It goes on, with its credit, and the next owner must not start it.
            end(attempt, "stopped", now);
            workers.setOverrun(attempt, true);
            limits.disowned(attempt, now);
            attempt.worker().disowned(attempt);
            storeOutcome(attempt.pending, new TaskOutcome.Done(null, why), now);
        } else {
            stop(attempt, "stopped", now);
            waiting.add(attempt.pending, now);
        }
    }

    private void stop(Attempt attempt, String how, long now) {
        attempt.markStopped();
        end(attempt, how, now);
        if (attempt.delivered) {
            workers.notifyWorker(attempt.credits, attempt);
            workers.setOverrun(attempt, attempt.worker().kind() == Worker.Kind.BLOCKING);
            limits.stopped(attempt, now);
        }
    }

    private void end(Attempt attempt, String how, long now) {
        attempt.end();
        boolean suspect = workers.returnCredit(attempt);
        limits.ended(attempt);
        waiting.stoppedRunning(attempt.pending, now);
        if (suspect && attempt.credits.isInThisJvm()) {
            effects.unlockSuspect();
        }
        if (attempt.delivered) {
            effects.attemptEnded(attempt, how, attempt.startedAt, now);
        }
    }

    private void storeOutcome(PendingTask pending, TaskOutcome outcome, long now) {
        pending.tracker.setState(pending, PendingTask.State.STORING_OUTCOME);
        if (effects.storeOutcome(pending, outcome)) {
            outcomeStored(pending, outcome, now);
        }
    }

    public void outcomeStored(PendingTask pending, TaskOutcome outcome, long now) {
        if (pending.tracker.closed()) {
            return;
        }
        if (outcome instanceof TaskOutcome.RetryInPlace retry) {
            pending.waitUntil(retry.until(), now);
            if (queue.purged(pending.task)) {
                storeOutcome(pending, TaskOutcome.Dropped.PURGED, now);
            } else {
                waitOrEvict(pending, fetchPolicy::cannotRun, now);
            }
        } else {
            PendingTask next = pending.tracker.setState(pending, PendingTask.State.FINISHED);
            if (next != null) {
                freed.add(next);
            }
        }
    }

    /** Whether time alone can change nothing. */
    public boolean isQuiet() {
        return workers.inFlight() == 0
                && waiting.isEmpty()
                && (queue.paused() || lanes.withBacklog().isEmpty())
                && trackers.stream().noneMatch(OffsetTracker::hasEvicted);
    }

    /** The latest deadline of the running tasks that started by this time, or 0. */
    public long deadlineOfThoseStartedBy(long time) {
        return workers.running(attempt -> attempt.delivered && attempt.startedAt <= time).stream()
                .mapToLong(attempt -> attempt.deadline)
                .max()
                .orElse(0);
    }

    public SchedulerView view(long now) {
        List<RunningTask> tasks = new ArrayList<>();
        workers.running(attempt -> attempt.delivered).forEach(attempt -> tasks.add(SchedulerView.ofRunning(attempt)));
        waiting.asleep()
                .filter(pending -> pending.failures > 0 || pending.task.key() != null)
                .forEach(pending -> tasks.add(SchedulerView.ofRetrying(pending)));
        trackers.forEach(tracker -> tasks.addAll(tracker.oldestEvicted()));
        Set<String> names = waiting.readyNames();
        return new SchedulerView(
                workers.inFlight(),
                workers.attached(),
                workers.anyAttached(),
                workers.loads(),
                tasks.stream()
                        .sorted(Comparator.comparing(RunningTask::since))
                        .limit(SchedulerView.MAX_RUNNING)
                        .toList(),
                names.stream().filter(name -> !workers.anyTakes(name)).sorted().toList(),
                !queue.paused()
                        && limits.queueRoom(now) > 0
                        && !rateLimits.limits(QueueSpec.ALL_NAMES)
                        && !names.stream().allMatch(fetchPolicy::cannotRun),
                laneReport(now));
    }

    private LaneReport laneReport(long now) {
        LaneReport.Builder report = new LaneReport.Builder(limits, now);
        lanes.all().forEach(report::add);
        trackers.forEach(tracker -> tracker.inKeyBacklogs().forEach(report::addWaiting));
        workers.running(any -> true)
                .forEach(attempt -> report.addRunning(attempt.task().flow().group()));
        return report.build();
    }
}
