package dev.tiffin.metadata;

import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.core.Hedging;
import dev.tiffin.metadata.core.Revision;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Reads from the store, sending a slow read again and taking the first answer. Safe on any verticle. */
final class HedgedStore {
    private static final int MAX_SENDS = 3;

    /** A read that has found no budget for this many delays is left to its time-out. */
    private static final int MAX_DELAYS = 50;

    private final Vertx vertx;
    private final DocumentStore store;
    private final Counter hedges;
    private final Timer latency;

    /** Guarded by itself. */
    private final Hedging hedging = new Hedging();

    HedgedStore(Vertx vertx, DocumentStore store, MeterRegistry meters) {
        this.vertx = vertx;
        this.store = store;
        this.hedges = meters.counter("tiffin.metadata.store.hedges");
        this.latency = Timers.of(meters, "tiffin.metadata.store.reads");
    }

    Future<List<Revision>> read(String customerId) {
        long delay;
        synchronized (hedging) {
            delay = hedging.begin();
        }
        Race race = new Race(customerId);
        long timer = vertx.setPeriodic(delay, id -> race.tick());
        race.send();
        return race.first.future().andThen(result -> vertx.cancelTimer(timer));
    }

    /** Belongs to the calling verticle's event loop. */
    private final class Race {
        private final String customerId;
        private final Promise<List<Revision>> first = Promise.promise();
        private int sent;
        private int failed;
        private int delays;
        private int delaysSinceSend;

        Race(String customerId) {
            this.customerId = customerId;
        }

        void tick() {
            delays++;
            // Each hedge waits longer than the one before.
            if (++delaysSinceSend < sent || sent == MAX_SENDS || delays > MAX_DELAYS) {
                return;
            }
            synchronized (hedging) {
                if (!hedging.spend(delays)) {
                    return;
                }
            }
            hedges.increment();
            send();
        }

        void send() {
            sent++;
            delaysSinceSend = 0;
            long start = System.nanoTime();
            Futures.attempt(() -> store.read(customerId))
                    .onComplete(
                            documents -> {
                                long took = System.nanoTime() - start;
                                latency.record(took, TimeUnit.NANOSECONDS);
                                synchronized (hedging) {
                                    hedging.answered(TimeUnit.NANOSECONDS.toMillis(took));
                                }
                                first.tryComplete(documents);
                            },
                            failure -> {
                                if (++failed == sent) {
                                    first.tryFail(failure);
                                }
                            });
        }
    }
}
