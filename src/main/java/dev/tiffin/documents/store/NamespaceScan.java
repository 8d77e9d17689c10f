package dev.tiffin.documents.store;

import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one step of a scan found of one namespace.
 *
 * @param documents also those that {@link DocumentVersion#isVisible} hides
 * @param last the key after which the scan goes on, which may be of any namespace, or null at the end
 * @param bytesRead about how much the store read, in all namespaces
 */
public record NamespaceScan(List<Found> documents, @Nullable DocumentKey last, long bytesRead) {
    /** A step ends once it has read this much. It is DynamoDB's limit. */
    public static final int MAX_BYTES = 1 << 20;

    public record Found(String customerId, DocumentVersion document) {
        public DocumentKey key() {
            return new DocumentKey(customerId, document.namespace());
        }
    }
}
