package dev.tiffin.metadata;

import dev.tiffin.metadata.core.Revision;
import dev.tiffin.wire.Problems;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the {@code reader} verticles do: turn a strong read of the store into a ready reply. */
public final class Loader {
    private final HedgedStore store;
    private final Namespaces namespaces;
    private final Clock clock;

    /** For each name, the last incarnation known to be deleted. Its documents linger, and needn't be asked about. */
    private final Map<String, Long> deleted = new ConcurrentHashMap<>();

    public Loader(Vertx vertx, DocumentStore store, Namespaces namespaces, Clock clock, MeterRegistry meters) {
        this.store = new HedgedStore(vertx, store, meters);
        this.namespaces = namespaces;
        this.clock = clock;
    }

    Future<Snapshot> load(String customerId) {
        long start = clock.millis();
        return store.read(customerId)
                .compose(stored -> Future.all(stored.stream()
                                .filter(this::isStranger)
                                .map(this::learn)
                                .toList())
                        .map(known -> Snapshot.of(customerId, stored, start, namespaces.live(), clock.instant())));
    }

    private boolean isStranger(Revision document) {
        return !namespaces.live().containsKey(document.namespace())
                && document.incarnation() > deleted.getOrDefault(document.namespace(), -1L);
    }

    /** Another node may have made the namespace a moment ago, and then its document must not be reported as absent. */
    private Future<Void> learn(Revision document) {
        return namespaces.require(document.namespace()).<Void>mapEmpty().recover(failure -> {
            if (Problems.of(failure).status() != 404) {
                return Future.failedFuture(failure);
            }
            deleted.merge(document.namespace(), document.incarnation(), Math::max);
            return Future.succeededFuture();
        });
    }
}
