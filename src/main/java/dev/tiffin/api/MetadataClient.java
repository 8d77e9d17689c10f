package dev.tiffin.api;

import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes customers' documents. It is safe on any thread and never blocks. A future fails within its deadline
 * with a {@link TiffinException}. Documents are mapped to and from JSON by Jackson.
 */
public interface MetadataClient {

    /** Reads these namespaces, or all if none is named. */
    Future<CustomerMetadata> read(String customerId, String... namespaces);

    Future<Written> put(String customerId, String namespace, Object document, WriteOption... options);

    /** Applies a JSON Merge Patch (RFC 7396), creating the document if it is absent. */
    Future<Written> patch(String customerId, String namespace, Object patch, WriteOption... options);

    /** Atomically adds to the numbers at these JSON Pointers. What is absent starts at 0. */
    Future<Written> increment(
            String customerId, String namespace, Map<String, ? extends Number> amounts, WriteOption... options);

    Future<Written> delete(String customerId, String namespace, WriteOption... options);

    /**
     * Applies a JSON Patch (RFC 6902): a list of operations such as {@code Map.of("op", "remove", "path", "/diet")}. All
     * apply or none does, and a failed {@code test} is a 409.
     */
    default Future<Written> jsonPatch(String customerId, String namespace, Object operations, WriteOption... options) {
        return notImplemented();
    }

    /** Atomically appends, to the list at each JSON Pointer, the values that it lacks. An absent list is empty. */
    default Future<Written> add(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return notImplemented();
    }

    /** Atomically removes these values from the list at each JSON Pointer. An absent list is empty. */
    default Future<Written> remove(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return notImplemented();
    }

    /** Reads from the store, or else fails. It sees every write that has been acknowledged. */
    default Future<CustomerMetadata> readConsistent(String customerId, String... namespaces) {
        return notImplemented();
    }

    /** Reads many customers, and gives them in the order of their ids. */
    default Future<List<CustomerMetadata>> lookup(List<String> customerIds, String... namespaces) {
        return notImplemented();
    }

    /** The document's present version and those that are kept, newest first. It reads from the store. */
    default Future<HistoryPage> history(String customerId, String namespace) {
        return history(customerId, namespace, null);
    }

    /** {@code cursor} is a page's {@link HistoryPage#next}, or null for the first page. */
    default Future<HistoryPage> history(String customerId, String namespace, @Nullable String cursor) {
        return notImplemented();
    }

    /** Deletes all of a customer's documents, and their history. Once it succeeds, no node serves them. */
    default Future<Void> erase(String customerId) {
        return notImplemented();
    }

    /** For an implementation that is older than the call. Tiffin's own have them all. */
    private <T> Future<T> notImplemented() {
        return Future.failedFuture(new TiffinException(501, getClass().getName() + " does not implement this call"));
    }
}
