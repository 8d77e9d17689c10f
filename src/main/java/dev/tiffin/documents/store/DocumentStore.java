package dev.tiffin.documents.store;

import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentVersion;
import dev.tiffin.documents.model.RecentWriteIds;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One item per customer and namespace. Reads are strong. Calls are safe on any thread and complete on the caller's
 * context, within a deadline. A failure is a {@code TiffinException}: 429, or 503 with the outcome if it is unknown.
 */
public interface DocumentStore {
    /** DynamoDB's limit. */
    int BATCH = 100;

    /**
     * An item, which may be a tombstone, as a scan lists it.
     *
     * @param erased it is an erasure's tombstone, which is never removed
     */
    record ScannedItem(String customerId, String namespace, long incarnation, boolean erased) {
        public DocumentKey key() {
            return new DocumentKey(customerId, namespace);
        }
    }

    /**
     * An item, which may be a tombstone, without its document.
     *
     * @param version 0 if it has never held a document
     */
    record ItemHeader(String namespace, long incarnation, long version, boolean erased) {}

    /** All the customer's items, also tombstones, in the order of their namespaces. */
    Future<List<ItemHeader>> headers(String customerId);

    /** The customer's documents in the order of their namespaces, also those that {@link DocumentVersion#isVisible} hides. */
    Future<List<DocumentVersion>> read(String customerId);

    /** The item, or {@link StoredDocument#empty} if there is none. */
    Future<StoredDocument> get(String customerId, String namespace);

    /** As {@link #get}, for one to {@link #BATCH} keys in one call. A store that is hard pressed may leave some out. */
    Future<Map<DocumentKey, StoredDocument>> getMany(Set<DocumentKey> documentKeys);

    /**
     * Stores the item only if the stored one has the write id that it {@linkplain RecentWriteIds#expectedId expects}.
     * False means that this call stored nothing.
     */
    Future<Boolean> put(StoredDocument item);

    /**
     * Up to {@code limit} items, from the start or from a page's {@code next}. A customer's items are adjacent, but may
     * span pages. Only a null {@code next} ends the scan.
     */
    Future<Page<ScannedItem>> scan(@Nullable String cursor, int limit);

    /**
     * Reads up to {@code limit} items of all namespaces, or about {@link NamespaceScan#MAX_BYTES}, from the start or after
     * a key, and gives this namespace's documents among them.
     */
    Future<NamespaceScan> scanNamespace(String namespace, @Nullable DocumentKey after, int limit);

    /** Removes the item if it is of this incarnation or an earlier one, unless it is an erasure's tombstone. */
    Future<Void> remove(String customerId, String namespace, long incarnation);

    /** The key after which a scan goes on, or empty at its start. */
    static Optional<DocumentKey> lastKeyOf(@Nullable String cursor) {
        return Optional.ofNullable(Page.Query.of(cursor, 1).after()).map(key -> {
            int space = key.indexOf(' ');
            if (space < 0) {
                throw Problems.malformed("the cursor is not one that a scan gave");
            }
            return new DocumentKey(key.substring(space + 1), key.substring(0, space));
        });
    }

    /** A page of a scan that goes on after {@code last}, or ends if that is null. */
    static Page<ScannedItem> page(List<ScannedItem> items, @Nullable DocumentKey last) {
        return Page.of(items, last == null ? null : last.namespace() + " " + last.customerId());
    }
}
