package dev.tiffin.client;

import dev.tiffin.api.CustomerMetadata;
import dev.tiffin.api.HistoryPage;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.WriteOption;
import dev.tiffin.api.Written;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes customers' documents. It is safe on any thread. A call ends within the client's deadline, and fails with a
 * {@link TiffinException}.
 */
public class BlockingMetadata {
    private final AsyncMetadata async;

    BlockingMetadata(AsyncMetadata async) {
        this.async = async;
    }

    /** The same calls, with futures. */
    public AsyncMetadata async() {
        return async;
    }

    /** Reads these namespaces, or all if none is named. */
    public CustomerMetadata read(String customerId, String... namespaces) {
        return BlockingCalls.read(() -> async.read(customerId, namespaces));
    }

    /** Reads from the store, or else fails. It sees every write that has been acknowledged. */
    public CustomerMetadata readConsistent(String customerId, String... namespaces) {
        return BlockingCalls.read(() -> async.readConsistent(customerId, namespaces));
    }

    /** Reads many customers, and returns them in the order of their ids. */
    public List<CustomerMetadata> lookup(List<String> customerIds, String... namespaces) {
        return BlockingCalls.read(() -> async.lookup(customerIds, namespaces));
    }

    /** The document's present version and those that are kept, newest first. It reads from the store. */
    public HistoryPage history(String customerId, String namespace) {
        return history(customerId, namespace, null);
    }

    /** {@code cursor} is a page's {@link HistoryPage#next}, or null for the first page. */
    public HistoryPage history(String customerId, String namespace, @Nullable String cursor) {
        return BlockingCalls.read(() -> async.history(customerId, namespace, cursor));
    }

    public Written put(String customerId, String namespace, Object document, WriteOption... options) {
        return BlockingCalls.write(() -> async.put(customerId, namespace, document, options));
    }

    /** Applies a JSON Merge Patch (RFC 7396), creating the document if it is absent. */
    public Written patch(String customerId, String namespace, Object patch, WriteOption... options) {
        return BlockingCalls.write(() -> async.patch(customerId, namespace, patch, options));
    }

    /** Atomically adds to the numbers at these JSON Pointers. What is absent starts at 0. */
    public Written increment(
            String customerId, String namespace, Map<String, ? extends Number> amounts, WriteOption... options) {
        return BlockingCalls.write(() -> async.increment(customerId, namespace, amounts, options));
    }

    /**
     * Applies a JSON Patch (RFC 6902): a list of operations such as {@code Map.of("op", "remove", "path", "/diet")}. All
     * apply or none does, and a failed {@code test} is a 409.
     */
    public Written jsonPatch(String customerId, String namespace, Object operations, WriteOption... options) {
        return BlockingCalls.write(() -> async.jsonPatch(customerId, namespace, operations, options));
    }

    /** Atomically appends, to the list at each JSON Pointer, the values that it lacks. An absent list is empty. */
    public Written add(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return BlockingCalls.write(() -> async.add(customerId, namespace, values, options));
    }

    /** Atomically removes these values from the list at each JSON Pointer. An absent list is empty. */
    public Written remove(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return BlockingCalls.write(() -> async.remove(customerId, namespace, values, options));
    }

    public Written delete(String customerId, String namespace, WriteOption... options) {
        return BlockingCalls.write(() -> async.delete(customerId, namespace, options));
    }

    /** Deletes all of a customer's documents, and their history. Once it returns, no node serves them. */
    public void erase(String customerId) {
        BlockingCalls.write(() -> async.erase(customerId));
    }
}
