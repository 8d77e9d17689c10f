package dev.tiffin.metadata;

import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.core.Change;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What a read takes when the store is late or has failed: an expired cache entry, or else the fallback copy. */
public record StandIns(
        ReplyCache cache, Optional<Fallback> fallback, Supplier<Map<String, Namespace>> live, Clock clock) {

    /** With nothing to stand in, the result is that of {@code store}, which may still be under way. */
    Future<Found> find(String customerId, Future<Found> store) {
        Snapshot expired = cache.peek(customerId);
        if (expired != null) {
            long now = clock.millis();
            return Future.succeededFuture(new Found(
                    expired.under(live.get(), now).view(),
                    Found.Source.STALE,
                    Math.max(0, now - expired.readMillis()) / 1000));
        }
        if (fallback.isEmpty()) {
            return store;
        }
        return Futures.attempt(() -> fallback.get().read(customerId))
                .compose(copy -> weigh(customerId, copy, store), unreadable -> store);
    }

    private Future<Found> weigh(String customerId, Optional<Fallback.Copy> copy, Future<Found> store) {
        Optional<Change> missed = cache.lastChange(customerId)
                .filter(change -> copy.isEmpty()
                        ? !change.deleted()
                        : copy.get().asOf().toEpochMilli() < change.at().toEpochMilli());
        Supplier<Future<Found>> fromCopy =
                () -> Future.succeededFuture(Found.inCopy(customerId, copy, live.get(), clock.instant()));
        if (copy.isPresent() && missed.isEmpty()) {
            return fromCopy.get();
        }
        // A copy that is missing, or known to be behind, is no reason to give up on a store that is only slow.
        return store.recover(failure -> {
            boolean usable = copy.isPresent()
                    ? missed.orElseThrow().kind() != Change.Kind.ERASED
                    : missed.isEmpty() && Problems.of(failure).status() == 503;
            return usable ? fromCopy.get() : store;
        });
    }
}
