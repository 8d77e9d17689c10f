package dev.tiffin.tasks.partition;

import dev.tiffin.tasks.lending.LendingMessage;
import dev.tiffin.tasks.lending.LinkedNode;
import dev.tiffin.tasks.lending.QueueLending;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.queues.TaskSettings;
import dev.tiffin.tasks.scheduler.FetchPolicy;
import dev.tiffin.tasks.scheduler.NodePressure;
import dev.tiffin.tasks.scheduler.OffsetTracker;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import dev.tiffin.tasks.status.NodeQueueReport;
import dev.tiffin.tasks.status.TaskSignals;
import dev.tiffin.tasks.withdrawals.QueueWithdrawals;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one queue on this node: it drives the scheduler and the lending of credits, and has a {@link QueueAssignment} in each
 * cluster while there are workers. It outlasts the queue, which may be created later, or deleted and made again. Its
 * methods are safe on any thread, and its plain fields belong to the mailbox.
 */
public final class QueueDispatcher {
    static final long TICK_MS = 25;

    private static final long NEVER = Long.MAX_VALUE;

    /**
     * What a dispatcher uses.
     *
     * @param ownsPartitions whether the node has the worker role. Without it, its workers get only other nodes' tasks.
     * @param olderNodes tells whether the fleet has a node that can't read a large checkpoint
     * @param linkLease by when another node has stopped the tasks of one that is silent
     */
    public record NodeServices(
            boolean ownsPartitions,
            TaskSettings settings,
            TaskLogRouter logs,
            ProgressTracker progress,
            BooleanSupplier olderNodes,
            Duration linkLease,
            OutcomeWriter.OutcomeStores stores,
            QueueMonitor.Reporting reporting) {}

    /** What a queue that is deleted and made again doesn't keep. */
    private record Incarnation(String id, TaskScheduler scheduler, QueueMonitor monitor, SoleOwnership ownership) {}

    private final Supplier<@Nullable QueueSpec> latestSpec;
    private final BooleanSupplier draining;
    private final NodeBudget budget;
    private final NodeServices services;
    private final QueueMailbox mailbox;
    private final AtomicInteger sessions = new AtomicInteger();
    private final AtomicBoolean wantsTick = new AtomicBoolean();
    private final Promise<Void> drained = Promise.promise();
    private volatile List<String> faults = List.of();
    private volatile boolean idle;

    private final Map<Worker, Worker.Offer> offers = new LinkedHashMap<>();
    private final List<QueueAssignment> assignments = new ArrayList<>();
    private final QueueLending lending;
    private @Nullable Incarnation current;
    /** When the other nodes' tasks that run here are stopped, once this node is stopping. */
    private long forwardUntil = NEVER;

    private long lastWorkerAt;
    private boolean olderNodes;
    private int budgetedWeight;
    private int budgetedStuckEntries;
    private int budgetedLaneWeight;

    QueueDispatcher(
            String queue,
            Supplier<@Nullable QueueSpec> latestSpec,
            BooleanSupplier draining,
            QueueMailbox.Host host,
            NodeBudget budget,
            NodeServices services) {
        this.lending = new QueueLending(queue);
        this.latestSpec = latestSpec;
        this.draining = draining;
        this.budget = budget;
        this.services = services;
        this.mailbox = new QueueMailbox(host, this::pump);
    }

    /** Keeps the dispatcher needed until a session ends. Call it before each {@link WorkerSession} and each {@link #received}. */
    void sessionOpened() {
        sessions.incrementAndGet();
    }

    /** One worker's connection to the queue. Safe on any thread; one thread's calls keep their order. */
    public final class WorkerSession {
        private final Worker worker;

        WorkerSession(Worker worker) {
            this.worker = worker;
        }

        /** Attaching again changes the offer. */
        public void attach(Worker.Offer offer) {
            mailbox.post(now -> {
                offers.put(worker, offer);
                withScheduler(scheduler -> scheduler.attach(worker, offer));
                lending.attached(worker, offer, now);
            });
        }

        public void answer(WorkerAnswer answer) {
            mailbox.post(now -> {
                if (!lending.forward(answer) && current != null) {
                    current.scheduler().answered(answer, now);
                }
            });
        }

        /** The worker is no longer busy with an attempt that it was told to stop. */
        public void handlerEnded(WorkerAttempt attempt) {
            mailbox.post(now -> {
                if (!lending.forward(WorkerAnswer.of(attempt, WorkerAnswer.Kind.RELEASE, null))) {
                    withScheduler(scheduler -> scheduler.startLimits().handlerEnded(attempt.serial()));
                }
            });
        }

        /** The worker gets nothing more, but may still answer. */
        public void detach() {
            mailbox.post(now -> {
                offers.remove(worker);
                withScheduler(scheduler -> scheduler.detach(worker, now));
                lending.detached(worker, now);
            });
        }

        /** The worker will never answer again. That is a crash unless it had detached. Call it once. */
        public void end() {
            mailbox.post(now -> {
                boolean crash = offers.remove(worker) != null;
                boolean hadOthers = lending.workerGone(worker, crash);
                withScheduler(scheduler -> scheduler.workerGone(worker, crash, hadOthers, now));
                // Any earlier, and a review could drop the dispatcher as idle just as it joins a group for this worker.
                mailbox.afterPump(sessions::decrementAndGet);
            });
        }
    }

    void linked(LinkedNode node) {
        mailbox.post(now -> lending.linked(node, now));
    }

    /** It ends the session that was opened for it. */
    void received(LinkedNode node, List<LendingMessage> messages) {
        mailbox.post(now -> {
            mailbox.afterPump(sessions::decrementAndGet);
            lending.received(node, messages, now);
        });
    }

    /** {@code peerKnows} succeeds once the other node can pass on none of this node's tasks, and has stopped those it had. */
    void unlinked(LinkedNode node, Future<Void> peerKnows) {
        mailbox.post(now -> {
            LongConsumer giveUp = lending.unlinked(node, now);
            mailbox.when(peerKnows, (known, later) -> giveUp.accept(later));
        });
    }

    void cancel(String id, long throughTurn) {
        mailbox.post(now -> withScheduler(scheduler -> scheduler.cancel(id, throughTurn, now)));
    }

    /** If this node has such tasks, {@code onFound} gets a future that succeeds once no node can run them again. */
    void fail(TaskSignals.Target target, Consumer<Future<?>> onFound) {
        mailbox.post(now -> withScheduler(scheduler -> {
            List<Future<Void>> committed = scheduler.fail(target.id(), target.ref(), now).stream()
                    .map(task -> commitsOf(task.tracker()).whenCommittedAsFinished(task.offset()))
                    .toList();
            if (!committed.isEmpty()) {
                onFound.accept(Future.all(committed));
            }
        }));
    }

    /** If the withdrawals can't be read now, the task's next start still finds its own. */
    void withdrawn(String id) {
        mailbox.post(now -> withScheduler(scheduler -> {
            QueueWithdrawals withdrawals = services.stores().withdrawals().of(scheduler.queue());
            mailbox.when(
                    withdrawals.read(),
                    (read, later) -> withScheduler(same -> same.withdraw(id, withdrawals::outcomeOf, later)));
        }));
    }

    void retryNow(TaskSignals.Target target, Runnable onFound) {
        mailbox.post(now -> withScheduler(scheduler -> {
            if (scheduler.retryNow(target.id(), target.ref(), now)) {
                onFound.run();
            }
        }));
    }

    /** Says that the queue's settings may have changed, or that the node has begun to drain. */
    void wake() {
        mailbox.post(now -> {});
    }

    /** Call it every {@link #TICK_MS}. It costs nothing while time alone can't bring more to do. */
    void tick() {
        if (wantsTick.get() && wantsTick.getAndSet(false)) {
            mailbox.post(now -> withScheduler(scheduler -> scheduler.tick(now)));
        }
    }

    /** Call it every {@link QueueMonitor#REVIEW_MS}. Returns whether the dispatcher is still needed. */
    boolean review() {
        mailbox.post(now -> {
            olderNodes = services.olderNodes().getAsBoolean();
            QueueMonitor.OtherNodes others = new QueueMonitor.OtherNodes(
                    lending.review(now), services.ownsPartitions() || lending.reachesAnOwner());
            faults = current == null
                    ? List.of()
                    : current.monitor().review(current.scheduler(), assignments, current.ownership(), others, now);
            idle = !knowsWorkers()
                    && isInNoGroup()
                    && (current == null || current.monitor().isReportStored());
        });
        return sessions.get() > 0 || !idle;
    }

    /** What was wrong with the queue at the last review, for the node's health. */
    List<String> faults() {
        return faults;
    }

    Future<NodeQueueReport> report() {
        return Future.future(report -> mailbox.post(now -> report.complete(
                current == null
                        ? services.reporting().idleReport()
                        : current.monitor().report(current.scheduler().view(now), assignments))));
    }

    /** For a node that is draining: succeeds once the queue has left its groups, and runs no other node's tasks. */
    Future<Void> drained() {
        wake();
        return drained.future();
    }

    private void withScheduler(Consumer<TaskScheduler> action) {
        if (current != null) {
            action.accept(current.scheduler());
        }
    }

    /** Does all that can be done now. */
    @SuppressWarnings("ReferenceEquality") // A snapshot keeps an entry that hasn't changed.
    private void pump(long now) {
        QueueSpec queue = latestSpec.get();
        if (current != null && (queue == null || !queue.incarnation().equals(current.id()))) {
            current.ownership().abort();
            abort(current.scheduler(), now);
        }
        if (current == null && queue != null && hasWorkers()) {
            current = begin(queue, now);
        }
        boolean stopping = draining.getAsBoolean()
                && (current == null || !current.ownership().awaitsSuccessor(lending.reachesAnOwner(), now));
        boolean beginsToStop = stopping && forwardUntil == NEVER;
        if (beginsToStop) {
            forwardUntil = now + services.settings().drainTimeout().toMillis();
        }
        if (stopping) {
            lending.stop(now >= forwardUntil, now);
        }
        if (current != null && queue != null) {
            if (queue != current.scheduler().queue()) {
                current.monitor().configure(queue);
                current.scheduler().configure(queue, now);
                current.ownership().configure(queue);
            }
            joinOrLeaveGroups(current, queue, stopping, now);
            wantsTick.set(dispatchAndFetch(current.scheduler(), current.ownership(), now));
        }
        lending.afterDispatch(now);
        if (beginsToStop) {
            offers.keySet().forEach(Worker::nodeLeaving);
        }
        idle = idle && !knowsWorkers();
        if (stopping && isInNoGroup() && !lending.isAwaited()) {
            drained.tryComplete();
        }
    }

    private boolean isInNoGroup() {
        return assignments.isEmpty() && (current == null || !current.ownership().isInElection());
    }

    /**
     * A bridge worker may restart on any node, so it counts on them all: then its deploy moves no partition. A handler
     * stays in its node, and the partitions are best kept beside it.
     */
    private boolean hasWorkers() {
        return !offers.isEmpty() || lending.hasRemoteBridgeWorker();
    }

    private boolean knowsWorkers() {
        return !offers.isEmpty() || lending.hasRemoteWorker();
    }

    private Incarnation begin(QueueSpec queue, long now) {
        QueueMonitor monitor = new QueueMonitor(queue, mailbox, services.reporting(), now);
        TaskScheduler scheduler = new TaskScheduler(
                queue,
                self -> new OutcomeWriter(self, mailbox, services.stores(), monitor, budget, this::commitsOf),
                new SplittableRandom(ThreadLocalRandom.current().nextLong()));
        olderNodes = services.olderNodes().getAsBoolean();
        offers.forEach(scheduler::attach);
        lending.begin(scheduler, now);
        offers.forEach((worker, offer) -> lending.attached(worker, offer, now));
        SoleOwnership ownership =
                new SoleOwnership(scheduler, assignments, mailbox, services.logs(), services.linkLease());
        return new Incarnation(queue.incarnation(), scheduler, monitor, ownership);
    }

    /** The queue is deleted, and its tasks with it. */
    private void abort(TaskScheduler scheduler, long now) {
        assignments.forEach(assignment -> assignment.abort(now));
        scheduler.dispatch(now);
        lending.end(now);
        scheduler.dispatch(now);
        updateBudget(scheduler);
        assignments.clear();
        current = null;
    }

    /** A group that stays through a restart of its workers has no rebalance. */
    private void joinOrLeaveGroups(Incarnation incarnation, QueueSpec queue, boolean stopping, long now) {
        boolean hasWorkers = hasWorkers();
        lastWorkerAt = hasWorkers ? now : lastWorkerAt;
        long graceEnd = lastWorkerAt + services.settings().workerGrace().toMillis();
        boolean stay = services.ownsPartitions() && !stopping && (hasWorkers || now < graceEnd);
        SoleOwnership ownership = incarnation.ownership();
        ownership.stand(stay);
        assignments.removeIf(QueueAssignment::hasLeft);
        for (QueueAssignment assignment : assignments) {
            if (!stay || assignment.isOutdated() || !ownership.mayStay(assignment.log(), now)) {
                assignment.leave(now);
            }
        }
        int clusters = queue.clusters().consume().size();
        if (stay && hasWorkers && assignments.size() < clusters && ownership.mayJoin()) {
            for (TaskLog log : services.logs().consumed(queue)) {
                if (assignments.stream().noneMatch(joined -> log.equals(joined.log())) && ownership.mayStay(log, now)) {
                    assignments.add(new QueueAssignment(
                            log,
                            incarnation.scheduler(),
                            mailbox,
                            services.progress(),
                            services.settings().drainTimeout(),
                            incarnation.monitor()::rebalanced));
                }
            }
        }
    }

    /** Returns whether time alone may soon bring more to do. */
    private boolean dispatchAndFetch(TaskScheduler scheduler, SoleOwnership ownership, long now) {
        ownership.beforeDispatch(now);
        lending.beforeDispatch(now);
        scheduler.dispatch(now);
        FetchPolicy policy = scheduler.fetchPolicy();
        boolean room = !updateBudget(scheduler).memoryFull() || policy.holdsLittleRunnable(now);
        boolean fetch = (room || policy.readsAhead()) && policy.wantsRecords(now);
        boolean more = !scheduler.isQuiet();
        for (QueueAssignment assignment : assignments) {
            more |= assignment.pump(fetch, room, now);
            if (assignment.isDrained() && ownership.mayDepart(now)) {
                assignment.depart();
            }
        }
        return ownership.afterDispatch(now) || more;
    }

    /** Tells the node's budget what the queue holds, and the scheduler what is full. */
    private NodePressure updateBudget(TaskScheduler scheduler) {
        int weight = scheduler.fetchPolicy().weight() + lending.weight();
        int entries = scheduler.fetchPolicy().stuckEntries();
        int laneWeight = scheduler.fetchPolicy().laneBacklogWeight();
        NodePressure pressure = budget.add(
                (long) weight - budgetedWeight,
                (long) entries - budgetedStuckEntries,
                (long) laneWeight - budgetedLaneWeight,
                olderNodes);
        budgetedWeight = weight;
        budgetedLaneWeight = laneWeight;
        budgetedStuckEntries = entries;
        scheduler.setPressure(pressure);
        lending.setMemoryFull(pressure.memoryFull());
        return pressure;
    }

    /** For a tracker that is open. */
    private PartitionCommits commitsOf(OffsetTracker tracker) {
        return assignments.stream()
                .flatMap(assignment -> assignment.commitsOf(tracker).stream())
                .findFirst()
                .orElseThrow();
    }
}
