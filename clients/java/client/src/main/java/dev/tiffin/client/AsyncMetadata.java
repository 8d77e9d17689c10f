package dev.tiffin.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.ClientObserver;
import dev.tiffin.api.CustomerMetadata;
import dev.tiffin.api.HistoryPage;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.api.WriteOption;
import dev.tiffin.api.Written;
import dev.tiffin.client.transport.CallRequest;
import dev.tiffin.client.transport.Transport;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.calls.CallResults;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.calls.WriteConditions;
import dev.tiffin.platform.json.Json;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The calls of {@link BlockingMetadata}, which never block and have no order. A future fails with a {@link TiffinException}. It
 * completes on the client's own thread, so give a callback that blocks an executor.
 */
public class AsyncMetadata {
    private final Transport transport;
    private final ValueCodec codec;
    private final ObservedCalls calls;

    AsyncMetadata(Transport transport, ValueCodec codec, ClientObserver observer) {
        this.transport = transport;
        this.codec = codec;
        this.calls = new ObservedCalls(observer);
    }

    public CompletableFuture<CustomerMetadata> read(String customerId, String... namespaces) {
        return read(selecting(namespaces).put("customer_id", customerId));
    }

    public CompletableFuture<CustomerMetadata> readConsistent(String customerId, String... namespaces) {
        return read(selecting(namespaces).put("customer_id", customerId).put("consistent", true));
    }

    private CompletableFuture<CustomerMetadata> read(ObjectNode body) {
        return calls.read(
                "read",
                null,
                () -> transport
                        .call(CallRequest.read(CallAddressNames.READ, body, Duration.ZERO))
                        .thenApply(reply -> CallResults.customer(reply, codec)));
    }

    public CompletableFuture<List<CustomerMetadata>> lookup(List<String> customerIds, String... namespaces) {
        ObjectNode body = selecting(namespaces);
        customerIds.forEach(body.putArray("customer_ids")::add);
        return calls.read(
                "lookup",
                null,
                () -> transport
                        .call(CallRequest.read(CallAddressNames.LOOKUP, body, Duration.ZERO))
                        .thenApply(reply -> reply.path("items")
                                .valueStream()
                                .map(item -> CallResults.customer(item, codec))
                                .toList()));
    }

    public CompletableFuture<HistoryPage> history(String customerId, String namespace) {
        return history(customerId, namespace, null);
    }

    public CompletableFuture<HistoryPage> history(String customerId, String namespace, @Nullable String cursor) {
        ObjectNode body = Json.object()
                .put("customer_id", customerId)
                .put("namespace", namespace)
                .put("cursor", cursor);
        return calls.read(
                "history",
                null,
                () -> transport
                        .call(CallRequest.read(CallAddressNames.HISTORY, body, Duration.ZERO))
                        .thenApply(reply -> CallResults.history(reply, codec)));
    }

    private static ObjectNode selecting(String[] namespaces) {
        ObjectNode body = Json.object();
        if (namespaces.length > 0) {
            Arrays.stream(namespaces).forEach(body.putArray("namespaces")::add);
        }
        return body;
    }

    public CompletableFuture<Written> put(
            String customerId, String namespace, Object document, WriteOption... options) {
        return write("put", customerId, namespace, requireNonNull(document, "document"), codec, options);
    }

    public CompletableFuture<Written> patch(String customerId, String namespace, Object patch, WriteOption... options) {
        return write("patch", customerId, namespace, requireNonNull(patch, "patch"), codec, options);
    }

    public CompletableFuture<Written> increment(
            String customerId, String namespace, Map<String, ? extends Number> amounts, WriteOption... options) {
        // The application's codec might write a number as text.
        return write(
                "increment", customerId, namespace, WriteConditions.inStableOrder(amounts), UserJson.STANDARD, options);
    }

    public CompletableFuture<Written> jsonPatch(
            String customerId, String namespace, Object operations, WriteOption... options) {
        return write("json_patch", customerId, namespace, requireNonNull(operations, "operations"), codec, options);
    }

    public CompletableFuture<Written> add(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return write("add", customerId, namespace, WriteConditions.inStableOrder(values), codec, options);
    }

    public CompletableFuture<Written> remove(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return write("remove", customerId, namespace, WriteConditions.inStableOrder(values), codec, options);
    }

    public CompletableFuture<Written> delete(String customerId, String namespace, WriteOption... options) {
        return write("delete", customerId, namespace, null, codec, options);
    }

    private CompletableFuture<Written> write(
            String op,
            String customerId,
            String namespace,
            @Nullable Object data,
            ValueCodec dataCodec,
            WriteOption[] options) {
        WriteConditions conditions = WriteConditions.of(options);
        ObjectNode fields = Json.object()
                .put("customer_id", customerId)
                .put("namespace", namespace)
                .put("op", op);
        conditions.version().ifPresent(version -> fields.put("if_match", version));
        if (conditions.mustExist()) {
            fields.put("if_match", "*");
        }
        conditions.idempotencyKey().ifPresent(key -> fields.put("idempotency_key", key));
        return calls.write(op, null, trace -> {
            byte[] body = data == null
                    ? Json.bytes(fields)
                    : UserJson.append(fields, "data", UserJson.write("the document", data, dataCodec));
            return transport
                    .call(CallRequest.write(
                            CallAddressNames.WRITE,
                            body,
                            conditions.idempotencyKey().isPresent()))
                    .thenApply(CallResults::written);
        });
    }

    public CompletableFuture<Void> erase(String customerId) {
        ObjectNode body = Json.object().put("customer_id", customerId);
        return calls.write(
                "erase",
                null,
                trace -> transport
                        .call(CallRequest.write(CallAddressNames.ERASE, Json.bytes(body), true))
                        .thenAccept(reply -> {}));
    }
}
