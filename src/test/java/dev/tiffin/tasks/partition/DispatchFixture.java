package dev.tiffin.tasks.partition;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.log.PartitionClaim;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.metrics.TaskMetrics;
import dev.tiffin.tasks.metrics.TaskTracing;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.queues.TaskSettings;
import dev.tiffin.tasks.scheduler.StubWorker;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import dev.tiffin.tasks.status.NodeQueueReport;
import dev.tiffin.tasks.status.TaskSignals;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One queue of two partitions on an {@link InMemoryTaskLog}, and any number of nodes' dispatchers for it. Everything runs
 * on the test's thread, and only inside {@link #pass}. No task is tracked, so there is no store.
 */
final class DispatchFixture {
    static final Duration WORKER_GRACE = Duration.ofSeconds(15);
    static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(30);
    static final Duration STALL_AFTER = Duration.ofSeconds(10);
    static final Duration LINK_LEASE = Duration.ofSeconds(10);
    static final long BUFFER_BYTES = 64 << 20;

    /** Long enough for all that follows from an event, up to its commit. */
    static final Duration MOMENT = Duration.ofMillis(250);

    private static final TaskSettings SETTINGS =
            new TaskSettings(WORKER_GRACE, DRAIN_TIMEOUT, STALL_AFTER, Duration.ofDays(1), BUFFER_BYTES, Set.of());

    final InMemoryTaskLog log = new InMemoryTaskLog();

    /** The ids of the tasks that any worker was given, in order. */
    final List<String> started = new ArrayList<>();

    /** Null while it doesn't exist. */
    QueueSpec queue = SampleTasks.queue(2, 5000, 3, Duration.ofDays(1));

    final List<Runnable> eachTick = new ArrayList<>();
    final List<TaskEndStep> endSteps = new ArrayList<>();
    boolean storeIsDown;
    boolean olderNodes;
    int olderNodeChecks;

    private final ManualHost host = new ManualHost();
    private final List<DispatchingNode> nodes = new ArrayList<>();
    private final List<InMemoryLink> links = new ArrayList<>();

    long now() {
        return host.now();
    }

    @CanIgnoreReturnValue
    InMemoryLink link(DispatchingNode one, DispatchingNode other) {
        InMemoryLink link = new InMemoryLink(one, other);
        links.add(link);
        return link;
    }

    void submit(int partition, String id, String key) {
        log.partition(queue, partition).records.add(SampleTasks.task(id, "cook", key));
    }

    OffsetCommit commit(int partition) {
        return log.partition(queue, partition).commit;
    }

    /** How many of the partition's tasks the next owner would run. */
    long unfinished(int partition) {
        return new ProgressTracker(null).of(log, queue).result().get(partition).backlog();
    }

    void changeQueue(QueueSpec next) {
        queue = next;
        nodes.forEach(node -> node.dispatcher.wake());
        pass(MOMENT);
    }

    /** Lets this much time go by, with the ticks and reviews that a node's timers would make. */
    void pass(Duration time) {
        runUntilQuiet();
        for (long passed = 0; passed < time.toMillis(); passed += QueueDispatcher.TICK_MS) {
            host.advance(QueueDispatcher.TICK_MS);
            eachTick.forEach(Runnable::run);
            for (DispatchingNode node : nodes) {
                node.dispatcher.tick();
                if (host.now() % QueueMonitor.REVIEW_MS == 0) {
                    node.needed = node.dispatcher.review();
                }
            }
            runUntilQuiet();
        }
    }

    private void runUntilQuiet() {
        for (int rounds = 0; host.runOne() || links.stream().anyMatch(InMemoryLink::carry) || log.poll(); rounds++) {
            assertThat(rounds).as("rounds with no time passing").isLessThan(10_000);
        }
    }

    /** A node with a bridge worker, which has joined the group and has no partition yet. */
    DispatchingNode startNode() {
        return startNode(Worker.Kind.BRIDGE);
    }

    DispatchingNode startNode(Worker.Kind kind) {
        DispatchingNode node = startEmptyNode(true);
        node.attachWorker(kind);
        return node;
    }

    /** A node with no worker and no link. */
    DispatchingNode startEmptyNode(boolean ownsPartitions) {
        DispatchingNode node = new DispatchingNode(ownsPartitions);
        nodes.add(node);
        return node;
    }

    final class DispatchingNode {
        final NodeBudget budget = new NodeBudget(SETTINGS.bufferBytes());
        final QueueDispatcher dispatcher;
        final boolean ownsPartitions;
        StubWorker worker;
        QueueDispatcher.WorkerSession session;
        /** The last that it joined with. */
        InMemoryTaskLog.GroupMember member;
        /** The last that it stood for election with. */
        InMemoryTaskLog.GroupMember candidate;

        /** While set, the node has not heard of a change to the queue. */
        QueueSpec staleQueue;
        /** Stands for another thread, which runs between the events of a batch and its pump. */
        Runnable beforePump = () -> {};

        boolean draining;
        /** What its last review said. */
        boolean needed = true;

        private DispatchingNode(boolean ownsPartitions) {
            this.ownsPartitions = ownsPartitions;
            TaskLogRouter logs = new TaskLogRouter(
                    List.of(log.tellingOfJoins(joined -> member = joined, stood -> candidate = stood)), host.clock());
            QueueDispatcher.NodeServices services = new QueueDispatcher.NodeServices(
                    ownsPartitions,
                    SETTINGS,
                    logs,
                    new ProgressTracker(null),
                    () -> {
                        olderNodeChecks++;
                        return olderNodes;
                    },
                    LINK_LEASE,
                    new OutcomeWriter.OutcomeStores(logs, null, null, null, endSteps),
                    new QueueMonitor.Reporting(
                            "node",
                            STALL_AFTER,
                            new TaskMetrics(new SimpleMeterRegistry(), host.clock()),
                            new TaskTracing(null),
                            (spec, report) -> storeIsDown ? Future.failedFuture("down") : Future.succeededFuture(),
                            (cluster, spec) -> List.of()));
            dispatcher = new QueueDispatcher("q", this::knownQueue, () -> draining, host, budget, services);
        }

        private QueueSpec knownQueue() {
            beforePump.run();
            return staleQueue != null ? staleQueue : queue;
        }

        void attachWorker(Worker.Kind kind) {
            worker = new StubWorker(kind, attempt -> started.add(attempt.task().id()));
            dispatcher.sessionOpened();
            session = dispatcher.new WorkerSession(worker);
            session.attach(new Worker.Offer(5000, Set.of()));
            pass(MOMENT);
        }

        NodeQueueReport report() {
            Future<NodeQueueReport> report = dispatcher.report();
            pass(Duration.ZERO);
            return report.result();
        }

        PartitionClaim assign(int partition) {
            PartitionClaim claim = member.assign(partition);
            pass(MOMENT);
            return claim;
        }

        /** The ids of the tasks that its worker has neither answered nor been told to stop. */
        Stream<String> running() {
            return worker.running.stream()
                    .filter(attempt -> !worker.stopped.contains(attempt))
                    .map(attempt -> attempt.task().id());
        }

        WorkerAttempt attempt(String id) {
            return worker.running.stream()
                    .filter(attempt -> attempt.task().id().equals(id))
                    .findFirst()
                    .orElseThrow();
        }

        /** A retry is for an hour from now. */
        void answer(String id, WorkerAnswer.Kind kind) {
            WorkerAttempt attempt = attempt(id);
            worker.running.remove(attempt);
            session.answer(new WorkerAnswer(attempt, kind, null, null, Duration.ofHours(1)));
            pass(MOMENT);
        }

        /** As an operator does. The result is what they wait for. */
        Future<?> fail(String id) {
            List<Future<?>> found = new ArrayList<>();
            dispatcher.fail(new TaskSignals.Target(id, null), found::add);
            pass(MOMENT);
            assertThat(found).hasSize(1);
            return found.get(0);
        }
    }
}
