package dev.tiffin.client;

import dev.tiffin.api.CustomerMetadata;
import dev.tiffin.api.HistoryPage;
import dev.tiffin.api.MetadataClient;
import dev.tiffin.api.WriteOption;
import dev.tiffin.api.Written;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The client's metadata calls with Vert.x's futures. It is internal, and may change. */
public final class VertxMetadataClient implements MetadataClient {
    private final AsyncMetadata metadata;
    private final CallerContext context;

    public VertxMetadataClient(TiffinConnection connection, @Nullable Vertx vertx) {
        this.metadata = connection.metadata().async();
        this.context = new CallerContext(vertx);
    }

    @Override
    public Future<CustomerMetadata> read(String customerId, String... namespaces) {
        return context.of(metadata.read(customerId, namespaces));
    }

    @Override
    public Future<CustomerMetadata> readConsistent(String customerId, String... namespaces) {
        return context.of(metadata.readConsistent(customerId, namespaces));
    }

    @Override
    public Future<List<CustomerMetadata>> lookup(List<String> customerIds, String... namespaces) {
        return context.of(metadata.lookup(customerIds, namespaces));
    }

    @Override
    public Future<HistoryPage> history(String customerId, String namespace, @Nullable String cursor) {
        return context.of(metadata.history(customerId, namespace, cursor));
    }

    @Override
    public Future<Written> put(String customerId, String namespace, Object document, WriteOption... options) {
        return context.of(metadata.put(customerId, namespace, document, options));
    }

    @Override
    public Future<Written> patch(String customerId, String namespace, Object patch, WriteOption... options) {
        return context.of(metadata.patch(customerId, namespace, patch, options));
    }

    @Override
    public Future<Written> increment(
            String customerId, String namespace, Map<String, ? extends Number> amounts, WriteOption... options) {
        return context.of(metadata.increment(customerId, namespace, amounts, options));
    }

    @Override
    public Future<Written> jsonPatch(String customerId, String namespace, Object operations, WriteOption... options) {
        return context.of(metadata.jsonPatch(customerId, namespace, operations, options));
    }

    @Override
    public Future<Written> add(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return context.of(metadata.add(customerId, namespace, values, options));
    }

    @Override
    public Future<Written> remove(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return context.of(metadata.remove(customerId, namespace, values, options));
    }

    @Override
    public Future<Written> delete(String customerId, String namespace, WriteOption... options) {
        return context.of(metadata.delete(customerId, namespace, options));
    }

    @Override
    public Future<Void> erase(String customerId) {
        return context.of(metadata.erase(customerId));
    }
}
