package dev.tiffin.metadata.fallback;

import dev.tiffin.metadata.core.Change;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/** Takes batches from the change feed, and rewrites each changed customer once for a batch. */
public final class Follower {
    /** The most changes that the feed gives at once. */
    private static final int FULL_BATCH = 500;

    private final Vertx vertx;
    private final Copier copier;
    private final Duration window;
    private final Counter writes;
    private final Timer lag;

    public Follower(Vertx vertx, Copier copier, Duration window, MeterRegistry meters) {
        this.vertx = vertx;
        this.copier = copier;
        this.window = window;
        this.writes = Counter.builder("tiffin.fallback.writes")
                .description("Customers rewritten in the fallback copy after a change")
                .register(meters);
        this.lag = Timer.builder("tiffin.fallback.lag")
                .description("From the oldest change of a batch until the fallback copy has it")
                .register(meters);
    }

    /** A small batch is held for the window, so that the next gathers a busy customer's changes. A backlog never waits. */
    Future<?> take(List<Change> changes) {
        long pause = window.toMillis() * (FULL_BATCH - changes.size()) / FULL_BATCH;
        Future<?> gathered = pause > 0 ? vertx.timer(pause) : Future.succeededFuture();
        return copier.refresh(changes.stream().map(Change::customerId).toList())
                .onSuccess(count -> {
                    writes.increment(count);
                    changes.stream()
                            .map(Change::at)
                            .min(Comparator.naturalOrder())
                            .ifPresent(oldest -> lag.record(
                                    Duration.between(oldest, copier.clock().instant())));
                })
                .compose(count -> gathered);
    }
}
