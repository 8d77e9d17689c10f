package dev.tiffin.task.kafka;

import dev.tiffin.backend.Cluster;
import dev.tiffin.task.core.Commit;
import dev.tiffin.task.log.Claim;
import dev.tiffin.task.log.Membership;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.jspecify.annotations.Nullable;

/** Drives one queue's consumer. It keeps polling while its partitions are paused, so that it stays in its group. */
final class Member extends GroupLoop implements Membership {
    private static final int FETCH_WAIT_MS = 500;
    private static final Duration POLL = Duration.ofSeconds(5);
    private static final Duration COMMIT = Duration.ofSeconds(3);
    /** A fetch for the other partitions can hold up a resumed one, so a short lack of room is sat out instead. */
    private static final long PAUSE_AFTER_MS = 100;

    private static final long DRAIN_TURN_MS = 10;

    private record Order(Map<Claim, Commit> commits, Promise<Boolean> done) {}

    private final Listener listener;
    private final Feed feed;
    private final Duration drainTimeout;
    private final AtomicReference<@Nullable Order> order = new AtomicReference<>();
    private long polledAt = System.nanoTime();
    private boolean flowing;

    Member(Cluster cluster, String topic, Listener listener, Duration drainTimeout) {
        super(cluster, topic, FETCH_WAIT_MS);
        this.listener = listener;
        this.feed = new Feed(listener, this::nudge);
        this.drainTimeout = drainTimeout;
    }

    @Override
    public Future<Boolean> commit(Map<Claim, Commit> commits) {
        Promise<Boolean> done = Promise.promise();
        order.set(new Order(commits, done));
        nudge();
        return done.future();
    }

    @Override
    void turn() {
        serveCommit();
        boolean wanted = feed.wanted();
        if (!wanted && flowing && millisSince(polledAt) < PAUSE_AFTER_MS) {
            park(PAUSE_AFTER_MS);
            return;
        }
        flowing = wanted;
        feed.steer(consumer());
        ConsumerRecords<byte[], byte[]> records = poll(POLL);
        polledAt = System.nanoTime();
        feed.hand(records);
    }

    private void serveCommit() {
        Order next = order.getAndSet(null);
        if (next == null) {
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        List<Claim> current = feed.claims(feed.partitions());
        next.commits().forEach((claim, commit) -> {
            if (current.contains(claim)) {
                offsets.put(
                        new TopicPartition(topic, claim.partition()),
                        new OffsetAndMetadata(commit.offset(), commit.metadata()));
            }
        });
        try {
            Consumers.undisturbed(() -> consumer().commitSync(offsets, COMMIT));
            next.done().complete(true);
        } catch (RebalanceInProgressException e) {
            next.done().complete(false);
        } catch (RuntimeException e) {
            next.done().fail(e);
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        inCallback(() -> {
            Consumers.undisturbed(() -> consumer().pause(partitions));
            feed.add(partitions, false);
        });
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        inCallback(() -> {
            if (!leaving() && !partitions.isEmpty()) {
                drain(partitions);
            }
            feed.lose(partitions);
        });
    }

    /** The group's consumer can't poll from inside its own callback, so a second one feeds the partitions that stay. */
    private void drain(Collection<TopicPartition> revoked) {
        List<Claim> claims = feed.claims(revoked);
        List<TopicPartition> staying = feed.partitions().stream()
                .filter(partition -> !revoked.contains(partition))
                .toList();
        listener.revoking(claims);
        long start = System.nanoTime();
        long patience = drainTimeout.plus(COMMIT.multipliedBy(2)).toMillis();
        KafkaConsumer<byte[], byte[]> side = null;
        try {
            while (!leaving()
                    && millisSince(start) < patience
                    && !claims.stream().allMatch(Claim::released)) {
                serveCommit();
                if (millisSince(start) < PAUSE_AFTER_MS || !feed.wanted()) {
                    park(DRAIN_TURN_MS);
                    continue;
                }
                if (side == null) {
                    side = Consumers.loose(cluster);
                    side.assign(staying);
                }
                feed.steer(side);
                feed.hand(side.poll(Duration.ofMillis(DRAIN_TURN_MS)));
            }
        } finally {
            if (side != null) {
                Consumers.close(side, Duration.ZERO);
                Consumers.undisturbed(() -> feed.steer(consumer()));
            }
        }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        feed.lose(partitions);
    }

    @Override
    void closed() {
        feed.lose(feed.partitions());
        Optional.ofNullable(order.getAndSet(null)).ifPresent(open -> open.done().fail("the consumer has closed"));
    }

    private static long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }
}
