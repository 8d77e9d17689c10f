package dev.tiffin.metadata;

import dev.tiffin.metadata.core.Change;
import dev.tiffin.metadata.core.Entry;
import dev.tiffin.metadata.core.Slot;
import dev.tiffin.metadata.core.Trail;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Stores items and announces their changes, for direct writes and import rows alike. Safe on any thread. */
public final class Commits {
    private static final int RESEND_MS = 50;
    private static final int MAX_BACKOFF_SHIFT = 5;

    private final Vertx vertx;
    private final DocumentStore store;
    private final ChangeFeed feed;
    private final ReplyCache cache;
    private final Clock clock;
    private final Duration patience;

    private record Doubt(Throwable cause, long untilNanos) {}

    private volatile @Nullable Doubt lastDoubt;

    /** {@code patience} bounds the attempts to learn what became of a write whose reply was lost. */
    public Commits(
            Vertx vertx, DocumentStore store, ChangeFeed feed, ReplyCache cache, Clock clock, Duration patience) {
        this.vertx = vertx;
        this.store = store;
        this.feed = feed;
        this.cache = cache;
        this.clock = clock;
        this.patience = patience;
    }

    DocumentStore store() {
        return store;
    }

    Instant now() {
        return clock.instant();
    }

    /** Reads the item for a write, which is refused here, whole, if its change could not be announced. */
    Future<Slot> open(String customerId, String namespace) {
        return feed.check(customerId).compose(ready -> store.get(customerId, namespace));
    }

    /** The same for an item that has just been read. */
    Future<Slot> open(Slot read) {
        return feed.check(read.customerId()).map(read);
    }

    /** Replaces the item that was read. False means that another write came first, and that this one never will. */
    Future<Boolean> replace(Slot read, Entry next) {
        Slot slot = read.then(next, ThreadLocalRandom.current().nextLong(), now());
        long deadline = System.nanoTime() + patience.toNanos();
        return store.put(slot)
                .recover(failure -> Problems.of(failure).outcome().isEmpty()
                        ? Future.failedFuture(failure)
                        : settle(slot, deadline, failure).onFailure(unknown -> cache.invalidate(slot.customerId())));
    }

    /** After a second try at the same condition, the first can no longer be applied, and the item tells if it was. */
    private Future<Boolean> settle(Slot slot, long deadline, Throwable doubt) {
        lastDoubt = new Doubt(doubt, deadline);
        return store.put(slot)
                .compose(applied -> applied
                        ? Future.succeededFuture(Trail.Fate.APPLIED)
                        : store.get(slot.customerId(), slot.namespace())
                                .map(stored -> stored.trail().fateOf(slot.trail())))
                .compose(
                        fate -> fate == Trail.Fate.UNKNOWN
                                ? Future.failedFuture(doubt)
                                : Future.succeededFuture(fate == Trail.Fate.APPLIED),
                        failure -> System.nanoTime() - deadline > 0
                                ? Future.failedFuture(doubt)
                                : pause(RESEND_MS).compose(due -> settle(slot, deadline, doubt)));
    }

    /** What the store last failed with, while that write may still be in doubt. */
    Optional<String> trouble() {
        return Optional.ofNullable(lastDoubt)
                .filter(doubt -> System.nanoTime() - doubt.untilNanos < 0)
                .map(doubt -> Problems.describe(doubt.cause));
    }

    /** Makes stored changes visible: here at once, and on the other nodes through the feed. */
    Future<Void> announce(List<Change> changes) {
        Instant now = now();
        List<Change> stamped =
                changes.stream().map(change -> change.madeAt(now)).toList();
        stamped.forEach(cache::changed);
        return feed.publish(stamped)
                .recover(failure -> Future.failedFuture(Problems.uncertain(
                        "the write is in the store but may not be on the change feed, so send it again: "
                                + Problems.describe(failure),
                        failure)));
    }

    /** A random wait that grows with the conflicts in a row, so that two nodes stop colliding. */
    Future<Void> backOff(int conflicts) {
        return pause(1L << Math.min(conflicts, MAX_BACKOFF_SHIFT));
    }

    /** Waits for a random time of up to twice {@code millis}. */
    Future<Void> pause(long millis) {
        return vertx.timer(ThreadLocalRandom.current().nextLong(1, 2 * millis + 1));
    }
}
