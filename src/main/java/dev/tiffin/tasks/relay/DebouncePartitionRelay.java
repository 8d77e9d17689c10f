package dev.tiffin.tasks.relay;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.debounce.DebounceStepWriter;
import dev.tiffin.tasks.delay.Burst;
import dev.tiffin.tasks.delay.DebounceBuffer;
import dev.tiffin.tasks.delay.DebounceStep;
import dev.tiffin.tasks.kafka.KafkaTaskRecords;
import dev.tiffin.tasks.model.QueueSpec;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Feeds a partition of the debounce topic to a {@link DebounceBuffer}, and has the steps written that it asks for. */
final class DebouncePartitionRelay implements PartitionRelay {
    private static final long RETRY_MS = 500;
    private static final long LOOK_AGAIN_MS = 10;
    private static final long COLLECT_EVERY_MS = 100;

    /** Successes amid failures are no recovery, and would fill the log. */
    private static final long QUIET_MS = 5000;

    /** The lag of a partition that was paused is out of date until a fetch has asked for it again. */
    private static final long STALE_LAG_MS = 500;

    private static final int MAX_KAFKA_WEIGHT = 2048;
    private static final int MAX_STORE_WEIGHT = 32;

    /** What all of a cluster's partitions share. {@code queues} gives those that this node knows, by name. */
    record Shared(
            String cluster,
            DebounceBuffer.Limits limits,
            DebounceStepWriter writer,
            Supplier<Map<String, QueueSpec>> queues) {

        boolean hasMoved(String queueId, String debounceKey) {
            QueueSpec queue = queues.get().get(QueueSpec.nameOf(queueId));
            return queue != null && !queue.clusters().clusterFor(debounceKey).equals(cluster);
        }
    }

    private record Sent(DebounceStep step, int weight, Future<Void> result) {}

    private record Failed(DebounceStep step, long retryAt) {}

    private final Shared shared;
    private final DebounceBuffer buffer;
    private final HealthProbe probe;
    private final Runnable wake;
    /** Apart, so that a slow store holds up only the steps that need it. */
    private final StepQueue toKafka = new StepQueue(MAX_KAFKA_WEIGHT);

    private final StepQueue toStore = new StepQueue(MAX_STORE_WEIGHT);
    private final Deque<Failed> failed = new ArrayDeque<>();
    private long failedAt;
    private long pausedAt;
    private long polledAt;

    DebouncePartitionRelay(TopicPartition partition, @Nullable OffsetCommit last, Shared shared, Runnable wake) {
        this.shared = shared;
        this.buffer = new DebounceBuffer(shared.limits(), last);
        this.probe = new HealthProbe("The relay of " + partition);
        this.wake = wake;
    }

    @Override
    public boolean wantsRecords(long now) {
        pausedAt = buffer.wantsRecords() ? pausedAt : now;
        return buffer.wantsRecords();
    }

    @Override
    public boolean hasRead(long offset) {
        return buffer.hasRead(offset);
    }

    @Override
    public void add(List<ConsumerRecord<byte[], byte[]>> records, long now) {
        polledAt = now;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            Burst.Arrival arrival = new Burst.Arrival(shared.cluster(), record.offset(), record.timestamp());
            buffer.add(KafkaTaskRecords.queueId(record), KafkaTaskRecords.task(record), arrival, now);
        }
    }

    @Override
    public void polledNothing(BooleanSupplier atEnd, long now) {
        polledAt = now;
        if (buffer.nextAt() < Long.MAX_VALUE && now - pausedAt >= STALE_LAG_MS && atEnd.getAsBoolean()) {
            buffer.caughtUp(now);
        }
    }

    @Override
    public long send(long dueBy, long now) {
        buffer.release(shared::hasMoved, now);
        while (!failed.isEmpty() && failed.element().retryAt() <= now) {
            enqueue(failed.remove().step());
        }
        buffer.takeReady().forEach(this::enqueue);
        toKafka.send();
        toStore.send();
        // A burst that is due by the clock waits until all that came before then has been read.
        long next = buffer.nextAt() > polledAt ? buffer.nextAt() : now + LOOK_AGAIN_MS;
        return sentWeight() == 0 && failed.isEmpty() ? next : Math.min(next, now + COLLECT_EVERY_MS);
    }

    private void enqueue(DebounceStep step) {
        (shared.writer().usesStore(step) ? toStore : toKafka).waiting.add(step);
    }

    @Override
    public void collect(long now, boolean leaving) {
        toKafka.collect(now);
        toStore.collect(now);
    }

    @Override
    public int sentWeight() {
        return toKafka.sentWeight + toStore.sentWeight;
    }

    @Override
    public Optional<OffsetCommit> commit() {
        return buffer.commit();
    }

    /** Steps of which only so many are under way at once. */
    private final class StepQueue {
        private final int maxWeight;
        private final Deque<DebounceStep> waiting = new ArrayDeque<>();
        private List<Sent> unanswered = new ArrayList<>();
        private int sentWeight;

        StepQueue(int maxWeight) {
            this.maxWeight = maxWeight;
        }

        void send() {
            List<Future<Void>> results = new ArrayList<>();
            while (sentWeight < maxWeight && !waiting.isEmpty()) {
                DebounceStep step = waiting.remove();
                Sent sent = new Sent(
                        step,
                        step.task().weight(),
                        Futures.attempt(() -> shared.writer().write(step)));
                unanswered.add(sent);
                results.add(sent.result());
                sentWeight += sent.weight();
            }
            if (!results.isEmpty()) {
                Future.join(results).onComplete(answered -> wake.run());
            }
        }

        void collect(long now) {
            List<Sent> all = unanswered;
            unanswered = new ArrayList<>();
            boolean stored = false;
            for (Sent sent : all) {
                if (!sent.result().isComplete()) {
                    unanswered.add(sent);
                    continue;
                }
                sentWeight -= sent.weight();
                if (sent.result().succeeded()) {
                    buffer.finished(sent.step());
                    stored = true;
                } else {
                    failed.add(new Failed(sent.step(), now + RETRY_MS));
                    failedAt = now;
                    probe.failed(Problems.describe(sent.result().cause()));
                }
            }
            if (stored && now - failedAt > QUIET_MS) {
                probe.succeeded();
            }
        }
    }
}
