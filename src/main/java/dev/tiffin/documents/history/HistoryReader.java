package dev.tiffin.documents.history;

import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.HistoryPageBuilder;
import dev.tiffin.documents.model.HistoryRequest;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.limits.LoadMemoryLimiter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;

/** Reads pages of a document's history, always from the store. Safe on any thread. */
public final class HistoryReader {
    /** Few, since each may be as large as a document. */
    private static final int VERSIONS_PER_CALL = 8;

    /** One call's versions and the page, each as it arrives and as it is sent. */
    private static final long LOAD_BYTES = 8L * HistoryPageBuilder.MAX_BYTES;

    private static final int LOADS_AT_ONCE = 4;
    private static final Duration MAX_WAIT = Duration.ofSeconds(5);

    private final DocumentStore store;
    private final DocumentHistory history;
    private final NamespaceLookup namespaces;
    private final Clock clock;
    private final LoadMemoryLimiter loads;

    public HistoryReader(
            Vertx vertx, DocumentStore store, DocumentHistory history, NamespaceLookup namespaces, Clock clock) {
        this.store = store;
        this.history = history;
        this.namespaces = namespaces;
        this.clock = clock;
        this.loads = new LoadMemoryLimiter(vertx, LOADS_AT_ONCE * LOAD_BYTES, LOAD_BYTES);
    }

    /** The page as JSON. Fails with a 404 for an unknown namespace, and with a 429 if too many reads are under way. */
    public Future<byte[]> page(HistoryRequest request) {
        DocumentKey key = request.key();
        return namespaces
                .require(key.namespace())
                .compose(namespace -> loads.run(
                        MAX_WAIT,
                        () -> store.get(key.customerId(), key.namespace())
                                .compose(item -> fill(request, item.state().asSeenBy(namespace))),
                        json -> json.length));
    }

    private Future<byte[]> fill(HistoryRequest request, DocumentState present) {
        HistoryPageBuilder page = new HistoryPageBuilder(request, present, clock.instant());
        return Futures.repeat(() -> page.wantsMore()
                        ? history.below(request.key(), present.incarnation(), page.below(), VERSIONS_PER_CALL)
                                .map(versions -> {
                                    versions.forEach(page::offer);
                                    return versions.size() == VERSIONS_PER_CALL;
                                })
                        : Future.succeededFuture(false))
                .map(filled -> Json.bytes(page.page()));
    }
}
