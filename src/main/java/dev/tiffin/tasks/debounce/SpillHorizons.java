package dev.tiffin.tasks.debounce;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.tiffin.platform.json.StoredCodec;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * For each queue, a time by which all its spilled tasks are due. A burst that begins after it can supersede none of them,
 * and so needs nothing of the store. A horizon that is out of date only adds a run. Safe on any thread.
 */
final class SpillHorizons {
    private static final StoredCodec<Stored> CODEC =
            new StoredFormat("the horizon of a queue's debounced tasks", 1).json(Stored.class);

    private static final long READ_EVERY_MS = 1000;
    private static final long READ_TIMEOUT_MS = 500;

    /** A horizon is raised by this much more than it must be, so that it is seldom written. */
    private static final long SLACK_MS = 10_000;

    private static final Duration KEPT = Duration.ofDays(1);

    record Stored(long until) {}

    private final StateTable<Stored> table;
    private final Clock clock;
    private final LoadingCache<String, Horizon> byQueueId =
            Caffeine.newBuilder().expireAfterAccess(KEPT).build(Horizon::new);

    SpillHorizons(StateStore store, Clock clock) {
        this.table = new StateTable<>(store, "debounce-horizons", CODEC);
        this.clock = clock;
    }

    long lastKnown(String queueId) {
        return byQueueId.get(queueId).until;
    }

    /** It never fails: while the store is down, it gives what was last known. */
    Future<Long> recent(String queueId) {
        return byQueueId.get(queueId).recent();
    }

    Future<Void> raise(String queueId, long dueAt) {
        return byQueueId.get(queueId).raise(dueAt);
    }

    /** Guarded by itself. */
    private final class Horizon {
        private final String queueId;
        private volatile long until;
        private long readAt;
        private Future<?> reading = Future.succeededFuture();
        private Future<?> raising = Future.succeededFuture();

        Horizon(String queueId) {
            this.queueId = queueId;
        }

        synchronized Future<Long> recent() {
            if (reading.isComplete() && clock.millis() - readAt >= READ_EVERY_MS) {
                readAt = clock.millis();
                reading = table.get(queueId)
                        .onSuccess(this::note)
                        .timeout(READ_TIMEOUT_MS, TimeUnit.MILLISECONDS)
                        .otherwiseEmpty();
            }
            return reading.isComplete() ? Future.succeededFuture(until) : reading.map(read -> until);
        }

        synchronized Future<Void> raise(long dueAt) {
            if (dueAt <= until) {
                return Future.succeededFuture();
            }
            if (raising.isComplete()) {
                Stored raised = new Stored(dueAt + SLACK_MS);
                Instant expires = Instant.ofEpochMilli(raised.until).plus(KEPT);
                raising = table.update(queueId, expires, raised, stored -> stored.until >= dueAt ? stored : raised)
                        .map(Optional::of)
                        .andThen(stored -> note(stored.succeeded() ? stored.result() : Optional.empty()));
            }
            return raising.compose(raised -> raise(dueAt));
        }

        private synchronized void note(Optional<Stored> stored) {
            until = Math.max(until, stored.map(Stored::until).orElse(0L));
        }
    }
}
