package dev.tiffin.documents.namespaces;

import dev.tiffin.documents.history.DocumentHistory;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.platform.async.Futures;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Removes a deleted namespace's documents from one page of the store, with their history, and from the fallback copy. */
public final class DocumentPurger {
    private static final int PAGE = 500;
    private static final int MAX_PARALLEL_REMOVALS = 8;

    /** To read an item costs DynamoDB about a tenth of what it costs to remove it. */
    private static final int SCANS_PER_REMOVAL = 10;

    private final Vertx vertx;
    private final int perSecond;
    private final DocumentStore store;
    private final DocumentHistory history;
    private final Function<Collection<String>, Future<Void>> refreshCopy;
    private final Counter removed;

    /** {@code refreshCopy} rewrites customers' copies without the documents of deleted namespaces. */
    public DocumentPurger(
            Vertx vertx,
            int perSecond,
            DocumentStore store,
            DocumentHistory history,
            Function<Collection<String>, Future<Void>> refreshCopy,
            MeterRegistry meters) {
        this.vertx = vertx;
        this.perSecond = perSecond;
        this.store = store;
        this.history = history;
        this.refreshCopy = refreshCopy;
        this.removed = meters.counter("tiffin.namespace.removed.documents");
    }

    /** Returns the next page's cursor, if there is one. */
    Future<Optional<String>> purgePage(Namespace namespace, @Nullable String cursor) {
        return store.scan(cursor, PAGE).compose(page -> {
            List<DocumentStore.ScannedItem> items = page.items().stream()
                    .filter(item -> item.namespace().equals(namespace.name())
                            && item.incarnation() <= namespace.incarnation()
                            && !item.erased())
                    .toList();
            List<String> customers =
                    items.stream().map(DocumentStore.ScannedItem::customerId).toList();
            // A scan meets one partition at a time, and at full speed would have customers' calls to it throttled.
            long pause = 1000L * (customers.size() + page.items().size() / SCANS_PER_REMOVAL) / perSecond;
            Future<Void> paced = page.next() == null || pause == 0 ? Future.succeededFuture() : vertx.timer(pause);
            // The copy goes first: after a crash, only the store's items say whose copies are left.
            return refreshCopy
                    .apply(customers)
                    .compose(
                            copied -> Futures.mapBounded(items, MAX_PARALLEL_REMOVALS, item -> remove(namespace, item)))
                    .compose(gone -> paced)
                    .map(Optional.ofNullable(page.next()));
        });
    }

    /** History goes first, since only the item leads to it. */
    private Future<Void> remove(Namespace namespace, DocumentStore.ScannedItem item) {
        return history.removeDocument(item.key(), item.incarnation())
                .compose(gone -> store.remove(item.customerId(), namespace.name(), namespace.incarnation()))
                .onSuccess(done -> removed.increment());
    }
}
