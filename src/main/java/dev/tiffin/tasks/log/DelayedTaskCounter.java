package dev.tiffin.tasks.log;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.delay.DelayedTallyKeys;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.withdrawals.WithdrawalRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Counts delayed tasks in all clusters, since they can stay in one that their queue has left. Safe on any thread. */
public final class DelayedTaskCounter {
    private static final long WITHDRAWALS_MS = 1000;

    private final Vertx vertx;
    private final TaskLogRouter logs;
    private final Supplier<Collection<QueueSpec>> queues;
    private final WithdrawalRegistry withdrawals;
    private final Map<TaskLog, ClusterDelayedCounter> counters = new LinkedHashMap<>();

    public DelayedTaskCounter(
            Vertx vertx,
            TaskLogRouter logs,
            StateStore store,
            Clock clock,
            Supplier<Collection<QueueSpec>> queues,
            WithdrawalRegistry withdrawals) {
        this.queues = queues;
        this.withdrawals = withdrawals;
        this.vertx = vertx;
        this.logs = logs;
        Supplier<DelayedTallyKeys> keys = () -> new DelayedTallyKeys(queues.get());
        logs.all().forEach(log -> counters.put(log, new ClusterDelayedCounter(log, store, clock, keys)));
    }

    /** Each cluster's count. One that couldn't be had is not whole. */
    public final class ClusterCounts {
        /** All are complete. */
        private final Map<TaskLog, Future<DelayedTaskCount>> byLog;

        private ClusterCounts(Map<TaskLog, Future<DelayedTaskCount>> byLog) {
            this.byLog = byLog;
        }

        /** Of the clusters that could be counted. */
        public Map<String, Long> byQueueId() {
            return byLog.values().stream()
                    .flatMap(count -> count.result().byQueueId().entrySet().stream())
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
        }

        /** A cluster that is down matters only to the queues that are read from it, since it may be gone for good. */
        public DelayedTaskCount forQueue(QueueSpec queue) {
            List<DelayedTaskCount> counts = byLog.entrySet().stream()
                    .filter(each -> each.getKey().up() || logs.consumed(queue).contains(each.getKey()))
                    .map(each -> each.getValue().result())
                    .toList();
            long records = counts.stream().mapToLong(count -> count.of(queue)).sum();
            long withdrawn = queue.hasWithdrawals() ? withdrawals.of(queue).countDelayed(queue) : 0;
            return new DelayedTaskCount(
                    Map.of(queue.id(), Math.max(0, records - withdrawn)),
                    counts.stream().mapToLong(DelayedTaskCount::unread).sum(),
                    counts.stream().allMatch(DelayedTaskCount::whole));
        }
    }

    /** As of now, unless there is more to read than fits in a few seconds. It never fails. */
    public Future<ClusterCounts> thorough() {
        return count(counter -> counter.count(true));
    }

    /** With little reading, so it may be some seconds behind. It never fails. */
    public Future<ClusterCounts> quick() {
        return count(counter -> counter.count(false));
    }

    /** As {@link #thorough}, and leaves the tallies in the store for the other nodes. */
    public Future<ClusterCounts> thoroughAndSaved() {
        return count(counter -> counter.count(true).eventually(counter::save));
    }

    private Future<ClusterCounts> count(Function<ClusterDelayedCounter, Future<DelayedTaskCount>> how) {
        Map<TaskLog, Future<DelayedTaskCount>> asked = new LinkedHashMap<>();
        counters.forEach((log, counter) -> asked.put(
                log,
                log.up()
                        ? Futures.onCallerContext(vertx, how.apply(counter)).otherwise(DelayedTaskCount.UNKNOWN)
                        : Future.succeededFuture(DelayedTaskCount.UNKNOWN)));
        return Future.all(Future.all(List.copyOf(asked.values())), readWithdrawals())
                .map(all -> new ClusterCounts(asked));
    }

    /** Without the store, the count makes do with those that this node knows. */
    private Future<?> readWithdrawals() {
        List<Future<Void>> reads = queues.get().stream()
                .filter(QueueSpec::hasWithdrawals)
                .map(queue -> Futures.onCallerContext(
                                vertx, withdrawals.of(queue).read())
                        .timeout(WITHDRAWALS_MS, TimeUnit.MILLISECONDS))
                .toList();
        return Future.join(reads).otherwiseEmpty();
    }
}
