package dev.tiffin.tasks.kafka;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.kafka.GroupLag;
import dev.tiffin.platform.kafka.KafkaCluster;
import dev.tiffin.platform.kafka.PartitionReader;
import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.CheckpointDelta;
import dev.tiffin.tasks.checkpoint.CheckpointPointer;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.delay.DelayTiers;
import dev.tiffin.tasks.delay.OverduePositions;
import dev.tiffin.tasks.finding.WaitingTaskLog;
import dev.tiffin.tasks.log.PartitionProgress;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.model.QueueSpec;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Searches read through a consumer of their own in each cluster, so that they never hold up a queue's reads. */
public final class KafkaWaitingTaskLog implements WaitingTaskLog, AutoCloseable {
    private final Vertx vertx;
    private final ProgressTracker progress;
    private final List<SearchedCluster> clusters;

    public KafkaWaitingTaskLog(Vertx vertx, List<KafkaTaskLog> logs, ProgressTracker progress) {
        this.vertx = vertx;
        this.progress = progress;
        this.clusters = logs.stream()
                .map(log -> new SearchedCluster(log, new PartitionReader(vertx, log.kafka())))
                .toList();
    }

    private record SearchedCluster(KafkaTaskLog log, PartitionReader reader) {
        boolean isConsumedBy(QueueSpec queue) {
            return queue.clusters().consume().contains(log.cluster());
        }

        long place(String topic, int partition) {
            return Checkpoint.hash(log.cluster() + "/" + topic + "/" + partition);
        }
    }

    /** Delayed tasks can stay in a cluster that their queue has left. One that is also down may be gone for good. */
    @Override
    public Future<List<DelayedSpan>> delayed(QueueSpec queue) {
        List<SearchedCluster> searched = clusters.stream()
                .filter(cluster -> cluster.log().up() || cluster.isConsumedBy(queue))
                .toList();
        Future<List<DelayedPartition>> measured = measure(searched, queue);
        if (searched.size() == 1) {
            return measured.map(List::copyOf);
        }
        // Tasks move between clusters too, so one's ends must come after the others' commits.
        return measured.compose(earlier -> measure(searched, queue)
                .map(later -> later.stream()
                        .<DelayedSpan>map(partition -> partition.startingAsIn(earlier))
                        .toList()));
    }

    private static Future<List<DelayedPartition>> measure(List<SearchedCluster> clusters, QueueSpec queue) {
        return Futures.all(clusters, cluster -> measure(cluster, queue)).map(KafkaWaitingTaskLog::joined);
    }

    private static Future<List<DelayedPartition>> measure(SearchedCluster cluster, QueueSpec queue) {
        KafkaCluster kafka = cluster.log().kafka();
        SharedTopics shared = new SharedTopics(kafka::qualify);
        return kafka.lags(List.of(
                        shared.delays().name(),
                        shared.overdue().name(),
                        shared.debounce().name()))
                .map(lags -> lags.values().stream()
                        .flatMap(lag -> requireWhole(lag).partitions().stream()
                                .map(each -> DelayedPartition.of(cluster, queue, shared, lag, each)))
                        .toList());
    }

    private static GroupLag requireWhole(GroupLag lag) {
        if (!lag.whole()) {
            throw Problems.unavailable(
                    "a partition of " + lag.topic() + ", or its consumer group, has no leader", null);
        }
        return lag;
    }

    /** Only a partition of overdue tasks has {@code passed}, since its records leave out of order. */
    private record DelayedPartition(
            PartitionReader reader,
            String queueId,
            TopicPartition partition,
            long place,
            long first,
            long end,
            long minWaitMillis,
            @Nullable OverduePositions passed)
            implements DelayedSpan {

        static DelayedPartition of(
                SearchedCluster cluster, QueueSpec queue, SharedTopics shared, GroupLag lag, GroupLag.Partition each) {
            boolean tier = lag.topic().equals(shared.delays().name());
            OffsetCommit commit = KafkaTaskRecords.commit(each.commit());
            boolean overdue = lag.topic().equals(shared.overdue().name());
            return new DelayedPartition(
                    cluster.reader(),
                    queue.id(),
                    new TopicPartition(lag.topic(), each.number()),
                    cluster.place(lag.topicId() + lag.topic(), each.number()),
                    each.firstWaiting(),
                    each.end(),
                    tier ? DelayTiers.waitMillis(each.number() % DelayTiers.COUNT) : 0,
                    overdue && commit != null ? OverduePositions.in(commit) : null);
        }

        /** One that didn't exist then starts at 0. */
        DelayedPartition startingAsIn(List<DelayedPartition> earlier) {
            Optional<DelayedPartition> then =
                    earlier.stream().filter(other -> other.place == place).findAny();
            return new DelayedPartition(
                    reader,
                    queueId,
                    partition,
                    place,
                    then.map(DelayedPartition::first).orElse(0L),
                    end,
                    minWaitMillis,
                    then.map(DelayedPartition::passed).orElse(null));
        }

        @Override
        public Future<Long> scan(long from, RecordVisitor visitor) {
            return reader.scan(
                    partition,
                    from,
                    end,
                    record -> visitor.visit(
                            record.offset(), record.timestamp(), waits(record) ? KafkaTaskRecords.task(record) : null));
        }

        private boolean waits(ConsumerRecord<byte[], byte[]> record) {
            return KafkaTaskRecords.queueId(record).equals(queueId)
                    && (passed == null || record.offset() >= passed.of(KafkaTaskRecords.destination(record)));
        }
    }

    @Override
    public Future<List<QueueSpan>> queued(QueueSpec queue) {
        List<SearchedCluster> consumed =
                clusters.stream().filter(cluster -> cluster.isConsumedBy(queue)).toList();
        return Futures.all(
                        consumed,
                        cluster -> progress.of(cluster.log(), queue)
                                .map(positions -> positions.stream()
                                        .<QueueSpan>map(position -> new QueuePartition(cluster, queue, position))
                                        .toList()))
                .map(KafkaWaitingTaskLog::joined);
    }

    private final class QueuePartition implements QueueSpan {
        private final SearchedCluster cluster;
        private final QueueSpec queue;
        private final PartitionProgress position;

        QueuePartition(SearchedCluster cluster, QueueSpec queue, PartitionProgress position) {
            this.cluster = cluster;
            this.queue = queue;
            this.position = position;
        }

        @Override
        public long place() {
            return cluster.place(cluster.log().topic(queue), position.partition());
        }

        @Override
        public long first() {
            return position.checkpoint().offset();
        }

        @Override
        public long end() {
            return position.end();
        }

        @Override
        public String runningRef(long offset) {
            return cluster.log().cluster() + ":" + position.partition() + ":" + offset;
        }

        @Override
        public Future<Long> scan(long from, RecordVisitor visitor) {
            return cluster.reader()
                    .scan(
                            new TopicPartition(cluster.log().topic(queue), position.partition()),
                            from,
                            end(),
                            record ->
                                    visitor.visit(record.offset(), record.timestamp(), KafkaTaskRecords.task(record)));
        }

        @Override
        public boolean hasLargeCheckpoint() {
            return position.pointer() != null;
        }

        /** The owner may replace a large checkpoint meanwhile. If it is lost for good, the next owner runs all again. */
        @Override
        public Future<Checkpoint> checkpoint() {
            return checkpointOf(position)
                    .compose(read -> read.isPresent()
                            ? Future.succeededFuture(read)
                            : measureAgain().compose(this::checkpointOf))
                    .map(read -> read.orElseGet(() -> Checkpoint.at(first())));
        }

        private Future<PartitionProgress> measureAgain() {
            return progress.of(cluster.log(), queue)
                    .map(positions -> positions.stream()
                            .filter(each -> each.partition() == position.partition())
                            .findAny()
                            .orElse(position));
        }

        private Future<Optional<Checkpoint>> checkpointOf(PartitionProgress measured) {
            CheckpointPointer pointer = measured.pointer();
            if (pointer == null) {
                return Future.succeededFuture(Optional.of(measured.checkpoint()));
            }
            return new KafkaCheckpointLog(cluster.log().kafka(), cluster.reader())
                    .read(queue, measured.partition(), pointer.chain())
                    .compose(bytes -> vertx.executeBlocking(
                            () -> bytes.flatMap(deltas -> CheckpointDelta.replay(deltas, pointer.summary())), false));
        }
    }

    private static <T> List<T> joined(Collection<List<T>> lists) {
        return lists.stream().flatMap(List::stream).toList();
    }

    @Override
    public void close() {
        clusters.forEach(cluster -> cluster.reader().stop());
    }
}
