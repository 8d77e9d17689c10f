package dev.tiffin.documents.listing;

import dev.tiffin.documents.store.NamespaceScan;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.config.ConfigKey;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.limits.ByteSemaphore;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Holds all of a node's listings to one rate. A scan meets one partition of the store at a time, and at full speed would
 * have customers' reads of it throttled. Safe on any thread.
 */
public final class ListingPace {
    /** The default is a third of what one DynamoDB partition serves. */
    public static final ConfigKey<Long> RATE = ConfigKey.size("metadata.list.rate", "4MiB", "256KiB", "1GiB");

    private final Vertx vertx;
    private final long bytesPerSecond;
    private final Duration maxWait;

    /** One step at a time, first come first served. */
    private final ByteSemaphore turns;

    public ListingPace(Vertx vertx, long bytesPerSecond, Duration maxWait) {
        this.vertx = vertx;
        this.bytesPerSecond = bytesPerSecond;
        this.maxWait = maxWait;
        this.turns = new ByteSemaphore(vertx, 1);
    }

    /** Fails with a 429 unless the step's turn comes within the longest wait. */
    Future<NamespaceScan> run(Supplier<Future<NamespaceScan>> step) {
        ByteSemaphore.Permit turn = turns.permit();
        return turn.acquire(() -> 1, maxWait)
                .recover(waited -> Future.failedFuture(Problems.overloaded(
                        "other listings of documents are using this node's metadata.list.rate; ask again soon")))
                .compose(admitted -> paced(step))
                .andThen(ended -> turn.release());
    }

    /** The caller waits too, so a listing is no faster for sending each page to another node. */
    private Future<NamespaceScan> paced(Supplier<Future<NamespaceScan>> step) {
        long start = System.nanoTime();
        return Futures.attempt(step).compose(scan -> {
            long pause = TimeUnit.SECONDS.toNanos(scan.bytesRead()) / bytesPerSecond - (System.nanoTime() - start);
            return pause <= 0
                    ? Future.succeededFuture(scan)
                    : vertx.timer(TimeUnit.NANOSECONDS.toMillis(pause) + 1).map(scan);
        });
    }
}
