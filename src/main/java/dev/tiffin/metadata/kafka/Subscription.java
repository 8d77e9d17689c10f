package dev.tiffin.metadata.kafka;

import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.core.Change;
import dev.tiffin.wire.Problems;
import io.micrometer.core.instrument.Counter;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's share of a durable subscription, on one cluster. An offset is committed only after its batch succeeds. */
final class Subscription extends FeedReader {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
    private static final int BATCH = 500;
    private static final Duration BATCH_DEADLINE = Duration.ofMinutes(2);
    private static final Duration COMMIT_DEADLINE = Duration.ofSeconds(5);
    private static final long MIN_BACKOFF_MS = 100;
    private static final long MAX_BACKOFF_MS = 5000;

    /** {@code action} runs on {@code context}. */
    record Subscriber(
            String name, Context context, Function<List<Change>, Future<?>> action, Counter failures, Counter gaps) {}

    private final Subscriber subscriber;

    Subscription(FeedTopic feed, Subscriber subscriber) {
        super(feed, "The subscription " + subscriber.name());
        this.subscriber = subscriber;
    }

    @Override
    KafkaConsumer<byte[], byte[]> connect() {
        return feed.consumer(
                Map.of(
                        "session.timeout.ms",
                        10_000,
                        "heartbeat.interval.ms",
                        500,
                        "fetch.max.wait.ms",
                        250,
                        "partition.assignment.strategy",
                        CooperativeStickyAssignor.class.getName()),
                Map.of(
                        "group.id",
                        feed.group(subscriber.name()),
                        "auto.offset.reset",
                        "none",
                        "max.poll.records",
                        BATCH,
                        "max.poll.interval.ms",
                        (int) BATCH_DEADLINE.multipliedBy(2).toMillis()));
    }

    @Override
    void read(KafkaConsumer<byte[], byte[]> consumer) throws InterruptedException {
        consumer.subscribe(List.of(feed.name()));
        long backoff = MIN_BACKOFF_MS;
        while (running()) {
            ConsumerRecords<byte[], byte[]> records = poll(consumer);
            if (records.isEmpty()) {
                continue;
            }
            if (deliver(records)) {
                backoff = MIN_BACKOFF_MS;
                commit(consumer, records);
            } else {
                rewind(consumer, records);
                sleep(Duration.ofMillis(backoff));
                backoff = Math.min(MAX_BACKOFF_MS, 2 * backoff);
            }
        }
    }

    /** The consumer's own reset would skip in silence what retention has taken. */
    private ConsumerRecords<byte[], byte[]> poll(KafkaConsumer<byte[], byte[]> consumer) {
        try {
            return consumer.poll(POLL);
        } catch (NoOffsetForPartitionException newGroup) {
            consumer.seekToBeginning(newGroup.partitions());
        } catch (OffsetOutOfRangeException gap) {
            LOG.error(
                    "The subscription {} may have missed changes: the feed no longer has {}",
                    subscriber.name(),
                    gap.offsetOutOfRangePartitions());
            subscriber.gaps().increment();
            consumer.seekToBeginning(gap.partitions());
        }
        return ConsumerRecords.empty();
    }

    private boolean deliver(ConsumerRecords<byte[], byte[]> records) throws InterruptedException {
        try {
            List<Change> changes = new ArrayList<>();
            records.forEach(record -> ChangeRecords.read(record)
                    .ifPresentOrElse(
                            changes::add,
                            () -> LOG.warn(
                                    "Skipping a record that Tiffin didn't write, at {}-{} offset {}",
                                    record.topic(),
                                    record.partition(),
                                    record.offset())));
            if (!changes.isEmpty()) {
                await(
                        Future.<Void>future(done -> subscriber
                                .context()
                                .runOnContext(now -> Futures.attempt(() -> subscriber
                                                .action()
                                                .apply(changes)
                                                .<Void>mapEmpty())
                                        .onComplete(done))),
                        BATCH_DEADLINE);
            }
            probe.succeeded();
            return true;
        } catch (ExecutionException | ChangeRecords.NewerFormat e) {
            if (running()) {
                subscriber.failures().increment();
                probe.failed(Problems.describe(e));
            }
            return false;
        }
    }

    private static void rewind(KafkaConsumer<byte[], byte[]> consumer, ConsumerRecords<byte[], byte[]> records) {
        records.partitions()
                .forEach(partition -> consumer.seek(
                        partition, records.records(partition).get(0).offset()));
    }

    private static void commit(KafkaConsumer<byte[], byte[]> consumer, ConsumerRecords<byte[], byte[]> records) {
        try {
            consumer.commitSync(records.nextOffsets(), COMMIT_DEADLINE);
        } catch (RebalanceInProgressException e) {
            // Going back is the one way to be sure that a later commit covers these.
            rewind(consumer, records);
        }
    }
}
