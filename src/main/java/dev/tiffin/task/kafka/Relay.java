package dev.tiffin.task.kafka;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.backend.Topic;
import dev.tiffin.bus.Futures;
import dev.tiffin.health.Probe;
import dev.tiffin.task.core.Rung;
import dev.tiffin.task.core.Rung.Entry;
import dev.tiffin.task.core.TaskRecord;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/** Reads a topic that all queues share, and passes each task on when its time comes. */
final class Relay extends GroupLoop {
    /** The most that a fetch for other rungs can delay one that is resumed, and well within the ladder's margin. */
    private static final int FETCH_WAIT_MS = 200;

    private static final long TURN_MS = 1000;
    private static final long COMMIT_EVERY_MS = 100;
    private static final long TRIM_EVERY_MS = 10_000;
    private static final long RETRY_MS = 1000;
    private static final long SETTLE_MS = 5000;
    private static final Duration COMMIT = Duration.ofSeconds(3);
    private static final Duration PASS = Duration.ofMinutes(1);

    /** What differs between the shared topics. */
    interface Route {
        /** Whether the partition's tasks leave by their times, and not in its order. */
        boolean sorted(int partition);

        long leavesAt(int partition, long since, TaskRecord task);

        /** Whether tasks that wait should move on at once. */
        boolean evacuating();

        /** Succeeds once the tasks are durable in their next place. */
        Future<Void> pass(String queueId, List<TaskRecord> tasks);
    }

    private record Parcel(String queueId, TaskRecord task) {}

    private final Route route;
    private final Offsets offsets;
    private final Clock clock;
    private final Probe passing;
    private final Probe trimming;
    private final Map<TopicPartition, Rung<Parcel>> rungs = new HashMap<>();
    private final Map<TopicPartition, Long> committed = new HashMap<>();
    private final Map<TopicPartition, Long> untrimmed = new HashMap<>();
    private long commitAt;
    private long trimAt;

    Relay(KafkaLog log, Topic topic, Route route, Clock clock) {
        super(log.cluster, topic.name(), FETCH_WAIT_MS);
        this.offsets = log.offsets;
        this.route = route;
        this.clock = clock;
        this.trimming = new Probe("Trimming " + topic.name());
        this.passing = new Probe("The relay of " + topic.name());
    }

    @Override
    void turn() {
        boolean evacuating = route.evacuating();
        long wakeAt = clock.millis() + TURN_MS;
        List<TopicPartition> pause = new ArrayList<>();
        List<TopicPartition> resume = new ArrayList<>();
        for (Map.Entry<TopicPartition, Rung<Parcel>> each : rungs.entrySet()) {
            Rung<Parcel> rung = each.getValue();
            boolean all = evacuating && !route.sorted(each.getKey().partition());
            boolean passed = pass(rung, all ? Long.MAX_VALUE - 1 : clock.millis());
            (rung.wantsRecords(clock.millis()) ? resume : pause).add(each.getKey());
            wakeAt = Math.min(wakeAt, all && passed && rung.nextAt() < Long.MAX_VALUE ? 0 : rung.nextAt());
        }
        if (clock.millis() >= commitAt) {
            commit(rungs.keySet());
        }
        trim();
        consumer().pause(pause);
        consumer().resume(resume);
        wakeAt = uncommitted(rungs.keySet()).isEmpty() ? wakeAt : Math.min(wakeAt, commitAt);
        poll(Duration.ofMillis(Math.max(0, wakeAt - clock.millis()))).forEach(this::add);
    }

    private void add(ConsumerRecord<byte[], byte[]> record) {
        TaskRecord task = Records.task(record);
        Rung<Parcel> rung = requireNonNull(rungs.get(new TopicPartition(topic, record.partition())));
        long leavesAt = route.leavesAt(record.partition(), record.timestamp(), task);
        rung.add(new Entry<>(
                record.offset(),
                leavesAt,
                task.history().token(),
                task.weight(),
                new Parcel(Records.queueId(record), task)));
    }

    /** Passes one batch on, each queue's part on its own so that one's failure repeats no other's. */
    private boolean pass(Rung<Parcel> rung, long time) {
        Map<String, List<Entry<Parcel>>> parts = rung.take(time).stream()
                .collect(Collectors.groupingBy(entry -> entry.value().queueId()));
        Map<String, Future<Void>> calls = new HashMap<>();
        parts.forEach((queueId, part) -> calls.put(
                queueId,
                Futures.attempt(() -> route.pass(
                        queueId,
                        part.stream().map(entry -> entry.value().task()).toList()))));
        boolean all = true;
        for (Map.Entry<String, List<Entry<Parcel>>> part : parts.entrySet()) {
            try {
                requireNonNull(calls.get(part.getKey())).await(PASS.toMillis(), TimeUnit.MILLISECONDS);
                rung.passed(part.getValue());
                passing.succeeded();
            } catch (TimeoutException | RuntimeException e) {
                passing.failed(Problems.describe(e));
                rung.failed(part.getValue(), clock.millis() + RETRY_MS);
                all = false;
            }
        }
        return all;
    }

    private Map<TopicPartition, OffsetAndMetadata> uncommitted(Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> moved = new HashMap<>();
        rungs.forEach((partition, rung) -> rung.commit().ifPresent(offset -> {
            if (partitions.contains(partition) && offset != committed.getOrDefault(partition, -1L)) {
                moved.put(partition, new OffsetAndMetadata(offset));
            }
        }));
        return moved;
    }

    /** Returns whether a rebalance stood in its way. */
    @CanIgnoreReturnValue
    private boolean commit(Collection<TopicPartition> partitions) {
        boolean rebalancing = false;
        Map<TopicPartition, OffsetAndMetadata> moved = uncommitted(partitions);
        if (!moved.isEmpty()) {
            try {
                Consumers.undisturbed(() -> consumer().commitSync(moved, COMMIT));
                moved.forEach((partition, offset) -> {
                    committed.put(partition, offset.offset());
                    untrimmed.put(partition, offset.offset());
                });
            } catch (KafkaException e) {
                // The next turn tries again, unless the partition has gone by then.
                rebalancing = e instanceof RebalanceInProgressException;
            }
            commitAt = clock.millis() + COMMIT_EVERY_MS;
        }
        return rebalancing;
    }

    private void trim() {
        if (!untrimmed.isEmpty() && clock.millis() >= trimAt) {
            offsets.trim(Map.copyOf(untrimmed))
                    .onComplete(
                            trimmed -> trimming.succeeded(), failure -> trimming.failed(Problems.describe(failure)));
            untrimmed.clear();
            trimAt = clock.millis() + TRIM_EVERY_MS;
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> rungs.put(partition, new Rung<>(route.sorted(partition.partition()))));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        inCallback(() -> {
            closeGaps(partitions);
            commit(partitions);
            onPartitionsLost(partitions);
        });
    }

    /** A consumer that closes amid a rebalance can't commit, and the next owner would pass the same tasks on again. */
    @Override
    void beforeLeaving() {
        closeGaps(rungs.keySet());
        long deadline = clock.millis() + SETTLE_MS;
        while (commit(rungs.keySet()) && clock.millis() < deadline) {
            consumer().pause(rungs.keySet());
            Consumers.undisturbed(() -> consumer().poll(Duration.ofMillis(COMMIT_EVERY_MS)));
        }
    }

    /** A commit can't describe gaps, so what still waits among them is stored afresh. */
    private void closeGaps(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            Rung<Parcel> rung = rungs.get(partition);
            boolean passing = true;
            while (passing && rung != null && rung.hasGaps()) {
                passing = pass(rung, Long.MAX_VALUE - 1);
            }
        }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        rungs.keySet().removeAll(partitions);
        committed.keySet().removeAll(partitions);
    }

    @Override
    void closed() {
        onPartitionsLost(List.copyOf(rungs.keySet()));
    }
}
