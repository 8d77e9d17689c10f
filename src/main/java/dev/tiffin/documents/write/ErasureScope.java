package dev.tiffin.documents.write;

import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.documents.store.DocumentStore.ItemHeader;
import dev.tiffin.documents.store.NamespaceLookup;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/**
 * Finds the namespaces in which an erasure must leave a tombstone. In the others, an import row meets the tombstone of the
 * whole customer. Safe on any thread.
 */
public record ErasureScope(
        DocumentStore store,
        ImportWriteLeases leases,
        NamespaceLookup namespaces,
        BooleanSupplier everyNodeTakesLeases) {
    /**
     * @param items the customer's, without the tombstone of the whole customer
     * @param complete no import write that has missed that tombstone is in any other namespace
     */
    record Found(List<ItemHeader> items, Set<String> namespaces, boolean complete) {}

    /**
     * The tombstone of the whole customer must be stored first. An import write that may not have seen it then either
     * holds a lease or has ended, and so left an item, which is why the leases are listed before the items.
     */
    Future<Found> find(String customerId) {
        boolean complete = everyNodeTakesLeases.getAsBoolean();
        return leases.all()
                .compose(active -> store.headers(customerId).map(all -> {
                    List<ItemHeader> items = all.stream()
                            .filter(item -> !item.namespace().equals(DocumentKey.WHOLE_CUSTOMER))
                            .toList();
                    Set<String> names = new TreeSet<>(
                            complete ? Set.of() : namespaces.live().keySet());
                    active.forEach(lease -> names.addAll(lease.namespaces()));
                    // An earlier erasure may have left a tombstone where there never was a document.
                    items.stream()
                            .filter(item -> item.version() > 0 || !item.erased())
                            .forEach(item -> names.add(item.namespace()));
                    return new Found(items, names, complete);
                }));
    }
}
