package dev.tiffin.platform.kafka;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads ranges of any partition outside the groups, one at a time. Its thread starts with the first read. */
public final class PartitionReader extends ConsumerLoop {
    private static final int MAX_WAITING = 4096;
    private static final Duration TIMEOUT = Duration.ofSeconds(3);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration SCAN_TURN = Duration.ofMillis(50);
    private static final long IDLE_MS = 60_000;

    /** Every record from where the read started up to {@code end}. */
    public record RecordRange(List<ConsumerRecord<byte[], byte[]>> records, long end) {}

    private final Vertx vertx;
    private final KafkaCluster cluster;
    private final BlockingQueue<Runnable> reads = new ArrayBlockingQueue<>(MAX_WAITING);

    public PartitionReader(Vertx vertx, KafkaCluster cluster) {
        super(
                "tiffin-read-" + cluster.name(),
                "The reader of Kafka cluster " + cluster.name(),
                Duration.ofSeconds(1),
                cluster.threadFailures());
        this.vertx = vertx;
        this.cluster = cluster;
    }

    /** {@code view} runs on the reading thread. Safe on any thread. */
    public <T> Future<T> read(TopicPartition partition, long from, int limit, Function<RecordRange, T> view) {
        return enqueue(partition, deadline -> view.apply(fetch(partition, from, limit, deadline)));
    }

    /**
     * Visits the records from one offset up to another, until the visitor says false or other reads have waited long enough.
     * Returns the offset to go on from. The visitor runs on the reading thread. Safe on any thread.
     */
    public Future<Long> scan(
            TopicPartition partition, long from, long until, Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        return enqueue(partition, deadline -> {
            RecordRange range = fetch(partition, from, Integer.MAX_VALUE, deadline);
            long yieldAt = System.nanoTime() + SCAN_TURN.toNanos();
            long next = range.records().isEmpty() ? range.end() : from;
            for (List<ConsumerRecord<byte[], byte[]>> records = range.records();
                    !records.isEmpty();
                    records = consumer().poll(POLL).records(partition)) {
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    next = record.offset() + 1;
                    if (record.offset() >= until || !visitor.test(record) || next == until) {
                        return Math.min(next, until);
                    }
                }
                if (System.nanoTime() - yieldAt >= 0) {
                    break;
                }
            }
            return Math.min(next, until);
        });
    }

    /** {@code work} is given its deadline. */
    private <T> Future<T> enqueue(TopicPartition partition, LongFunction<T> work) {
        Promise<T> promise = Futures.promise(vertx);
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        Runnable read = () -> {
            try {
                promise.complete(work.apply(deadline));
            } catch (RuntimeException e) {
                promise.fail(cluster.unavailable("read " + partition, e));
            }
        };
        if (!reads.offer(read) || (stopping() && reads.remove(read))) {
            promise.fail(Problems.overloaded("too many reads are waiting for Kafka cluster " + cluster.name()));
        }
        start();
        wake();
        return promise.future();
    }

    @Override
    protected Consumer<byte[], byte[]> connect() {
        return ConsumerFactory.forShortReads(cluster);
    }

    @Override
    protected void turn() {
        Optional.ofNullable(reads.poll()).ifPresentOrElse(Runnable::run, () -> park(IDLE_MS));
    }

    /** With no consumer, each read that waits fails. */
    @Override
    protected void disconnected() {
        Stream.generate(reads::poll).takeWhile(Objects::nonNull).forEach(Runnable::run);
    }

    private RecordRange fetch(TopicPartition partition, long from, int limit, long deadline) {
        consumer().assign(List.of(partition));
        consumer().seek(partition, from);
        while (System.nanoTime() - deadline < 0) {
            // Not the loop's poll, which the next read would cut short.
            List<ConsumerRecord<byte[], byte[]>> polled = consumer().poll(POLL).records(partition);
            if (!polled.isEmpty()) {
                List<ConsumerRecord<byte[], byte[]>> kept = polled.subList(0, Math.min(limit, polled.size()));
                return new RecordRange(kept, kept.get(kept.size() - 1).offset() + 1);
            }
            // A purge may have deleted all that was asked for.
            long position = consumer().position(partition, TIMEOUT);
            if (position > from) {
                return new RecordRange(List.of(), position);
            }
        }
        throw new KafkaException("no records came within " + TIMEOUT.toMillis() + "ms");
    }
}
