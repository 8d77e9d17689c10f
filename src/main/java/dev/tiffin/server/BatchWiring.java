package dev.tiffin.server;

import dev.tiffin.platform.async.Poller;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.coordination.Fleet;
import dev.tiffin.platform.coordination.UpgradeGuard;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.kafka.KafkaClusters;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.batches.BatchCallbacks;
import dev.tiffin.tasks.batches.BatchCounter;
import dev.tiffin.tasks.batches.BatchFinisher;
import dev.tiffin.tasks.batches.BatchMetrics;
import dev.tiffin.tasks.batches.BatchStore;
import dev.tiffin.tasks.batches.BatchSweeper;
import dev.tiffin.tasks.batches.Batches;
import dev.tiffin.tasks.batches.LocalBatchCalls;
import dev.tiffin.tasks.batches.MemberAdmission;
import dev.tiffin.tasks.batches.MemberEndWriter;
import dev.tiffin.tasks.batches.MemberQueues;
import dev.tiffin.tasks.batches.RemovedMemberSweeper;
import dev.tiffin.tasks.bridge.BatchAddresses;
import dev.tiffin.tasks.http.BatchRoutes;
import dev.tiffin.tasks.kafka.KafkaMemberEndLog;
import dev.tiffin.tasks.kafka.KafkaTaskLog;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.relay.ClusterRelays;
import dev.tiffin.tasks.relay.RemovedMemberSink;
import dev.tiffin.tasks.submit.BatchCalls;
import dev.tiffin.tasks.submit.TaskForwarder;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Wires batches. Nothing of theirs runs until a worker node finds their topic, which the first batch creates. */
final class BatchWiring {
    /** Of the heap, for the sets of ended members. */
    private static final int HEAP_SHARE = 10;

    /** What batches use of the task engine. The forwarder comes late, since it needs a submitter that checks members. */
    record Engine(
            QueueRegistry queues,
            TaskLogRouter logs,
            ProgressTracker progress,
            UpgradeGuard upgrades,
            RequestLimits limits,
            Supplier<TaskForwarder> forwarder) {}

    private final Vertx vertx;
    private final QueueRegistry queues;
    private final KafkaMemberEndLog endLog;
    private final MemberQueues memberQueues;
    private final MemberAdmission admission;
    private final MemberEndWriter ends;
    private final BatchCounter counter;
    private final Batches batches;
    private final List<Poller> sweepers;
    private final AtomicBoolean sweeping = new AtomicBoolean();

    BatchWiring(
            Vertx vertx,
            BatchStore store,
            KafkaClusters kafka,
            Fleet fleet,
            Engine engine,
            MeterRegistry meters,
            Lifecycle lifecycle) {
        this.vertx = vertx;
        queues = engine.queues();
        endLog = new KafkaMemberEndLog(kafka.all());
        memberQueues = new MemberQueues(store.store());
        admission = new MemberAdmission(vertx, store, memberQueues);
        BatchMetrics metrics = new BatchMetrics(meters);
        ends = new MemberEndWriter(endLog, engine.logs(), metrics);
        BatchFinisher finisher = new BatchFinisher(
                store,
                (callback, key, parent) ->
                        engine.forwarder().get().forward(BatchCallbacks.decode(callback, key), parent, Map.of()),
                metrics);
        counter = new BatchCounter(vertx, store, finisher, Runtime.getRuntime().maxMemory() / HEAP_SHARE);
        batches = new Batches(store, finisher, admission, endLog, engine.upgrades(), engine.limits());

        BooleanSupplier first = () -> fleet.withRole(NodeRole.WORKER.apiName()).indexOf(fleet.id()) == 0;
        RemovedMemberSweeper removed =
                new RemovedMemberSweeper(vertx, memberQueues, queues, engine.logs(), engine.progress(), store, ends);
        sweepers = List.of(
                new Poller(
                        vertx,
                        BatchSweeper.PAUSE,
                        new HealthProbe("Checking the unfinished batches"),
                        new BatchSweeper(store, finisher, metrics, first)::step),
                new Poller(
                        vertx,
                        RemovedMemberSweeper.PAUSE,
                        new HealthProbe("Counting the batch members of purged and deleted queues"),
                        () -> first.getAsBoolean() ? removed.step() : Future.succeededFuture()));
        sweepers.forEach(lifecycle::closeOnStop);
    }

    MemberAdmission admission() {
        return admission;
    }

    MemberEndWriter ends() {
        return ends;
    }

    KafkaMemberEndLog endLog() {
        return endLog;
    }

    MemberQueues memberQueues() {
        return memberQueues;
    }

    BatchCalls localCalls() {
        return new LocalBatchCalls(vertx, batches);
    }

    /** Wraps the sink of a cluster's delayed tasks. */
    ClusterRelays.Sink countingRemoved(KafkaTaskLog log, ClusterRelays.Sink delayed) {
        return new RemovedMemberSink(delayed, queues, ends, log);
    }

    ClusterRelays withCounting(KafkaTaskLog log, ClusterRelays relays) {
        relays.addMemberEnds(endLog.topic(log.cluster()).name(), counter::count, () -> {
            if (!sweeping.getAndSet(true)) {
                sweepers.forEach(Poller::start);
            }
        });
        return relays;
    }

    void mount(RouteTable routes, BridgeAddresses bridge) {
        new BatchRoutes(batches).mount(routes);
        new BatchAddresses(batches).open(bridge);
    }
}
