package dev.tiffin.task.kafka;

import static java.util.Objects.requireNonNull;

import dev.tiffin.backend.Cluster;
import dev.tiffin.backend.Threads;
import dev.tiffin.health.Probe;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/** A thread that keeps a consumer in a group, and makes a new one after any failure. */
abstract class GroupLoop implements ConsumerRebalanceListener {
    private static final Duration LEAVE = Duration.ofSeconds(2);
    private static final long RESTART_MS = 1000;

    final Cluster cluster;
    /** It also names the group. */
    final String topic;

    private final int fetchWaitMs;
    private final Probe probe;
    private final Promise<Void> left = Promise.promise();
    private volatile @Nullable Thread thread;
    private volatile @Nullable KafkaConsumer<byte[], byte[]> consumer;
    private volatile boolean nudged;
    private volatile boolean polling;
    private volatile boolean leaving;
    private volatile long stirredAt = System.nanoTime();

    GroupLoop(Cluster cluster, String topic, int fetchWaitMs) {
        this.cluster = cluster;
        this.topic = topic;
        this.fetchWaitMs = fetchWaitMs;
        this.probe = new Probe("The consumer of " + topic);
    }

    /** One round of work, which polls or parks. */
    abstract void turn();

    /** The last chance to use the consumer. */
    void beforeLeaving() {}

    /** The consumer is closed, and its partitions are gone. */
    abstract void closed();

    final void start() {
        Threads.start("tiffin-consume-" + topic, this::run);
    }

    private void run() throws InterruptedException {
        thread = Thread.currentThread();
        try {
            while (!leaving) {
                try {
                    session();
                } catch (RuntimeException e) {
                    probe.failed(Problems.describe(e));
                    Thread.sleep(RESTART_MS);
                }
            }
        } finally {
            left.complete();
        }
    }

    private void session() {
        KafkaConsumer<byte[], byte[]> made = Consumers.inGroup(cluster, topic, fetchWaitMs);
        consumer = made;
        try {
            made.subscribe(List.of(topic), this);
            while (!leaving) {
                nudged = false;
                try {
                    turn();
                } catch (WakeupException nudge) {
                    // The next turn sees what it was for.
                }
            }
            beforeLeaving();
        } finally {
            Consumers.close(made, LEAVE);
            closed();
        }
    }

    final KafkaConsumer<byte[], byte[]> consumer() {
        return requireNonNull(consumer);
    }

    /** Ends early on a nudge, even one that came since the turn began. */
    final ConsumerRecords<byte[], byte[]> poll(Duration patience) {
        polling = true;
        try {
            ConsumerRecords<byte[], byte[]> records = consumer().poll(nudged ? Duration.ZERO : patience);
            if (!records.isEmpty()) {
                stirredAt = System.nanoTime();
                probe.succeeded();
            }
            return records;
        } finally {
            polling = false;
        }
    }

    /** Ends early on a nudge. */
    final void park(long millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** For a rebalance callback, which runs inside a poll but must not be woken like one. */
    final void inCallback(Runnable work) {
        boolean was = polling;
        polling = false;
        try {
            work.run();
        } finally {
            stirredAt = System.nanoTime();
            polling = was;
            if (was && nudged) {
                consumer().wakeup();
            }
        }
    }

    final boolean leaving() {
        return leaving;
    }

    /** When it was last nudged, given records or rebalanced. */
    final long stirredAt() {
        return stirredAt;
    }

    public final void nudge() {
        stirredAt = System.nanoTime();
        nudged = true;
        if (polling) {
            consumer().wakeup();
        } else {
            LockSupport.unpark(thread);
        }
    }

    public final Future<Void> leave() {
        leaving = true;
        nudge();
        return left.future();
    }
}
