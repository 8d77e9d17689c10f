package dev.tiffin.documents.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tiffin.api.CustomerMetadata;
import dev.tiffin.api.Document;
import dev.tiffin.api.HistoryPage;
import dev.tiffin.api.MetadataClient;
import dev.tiffin.api.WriteOption;
import dev.tiffin.api.Written;
import dev.tiffin.documents.history.HistoryReader;
import dev.tiffin.documents.model.CustomerView;
import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.DocumentVersion;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.HistoryRequest;
import dev.tiffin.documents.model.WritePrecondition;
import dev.tiffin.documents.read.CustomerLookup;
import dev.tiffin.documents.read.CustomerReader;
import dev.tiffin.documents.read.ReadResult;
import dev.tiffin.documents.write.CustomerEraser;
import dev.tiffin.documents.write.WriterPool;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.calls.CallResults;
import dev.tiffin.platform.calls.CallResults.CustomerResult;
import dev.tiffin.platform.calls.CallResults.DocumentResult;
import dev.tiffin.platform.calls.CallResults.WriteResult;
import dev.tiffin.platform.calls.UserValues;
import dev.tiffin.platform.calls.WriteConditions;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link MetadataClient} of Java code inside a node, which may read and write every customer. */
public record LocalMetadataClient(
        CustomerReader reader,
        HistoryReader historyReader,
        WriterPool writers,
        CustomerEraser eraser,
        RequestLimits limits)
        implements MetadataClient {
    /** A refusal points at the field that the argument would be on the bridge, as it does for a remote client. */
    private static final RequestField ARGUMENTS = RequestField.root(MissingNode.getInstance());

    @Override
    public Future<CustomerMetadata> read(String customerId, String... namespaces) {
        return read(customerId, false, namespaces);
    }

    @Override
    public Future<CustomerMetadata> readConsistent(String customerId, String... namespaces) {
        return read(customerId, true, namespaces);
    }

    private Future<CustomerMetadata> read(String customerId, boolean consistent, String[] namespaces) {
        return Futures.attempt(() -> {
            String id = checkedId("customer_id", customerId);
            Set<String> named = checkedNames(namespaces);
            return reader.read(id, consistent, named)
                    .map(found -> customer(found.view().only(named), found.source()));
        });
    }

    @Override
    public Future<List<CustomerMetadata>> lookup(List<String> customerIds, String... namespaces) {
        return Futures.attempt(() -> {
            List<String> ids = customerIds.stream()
                    .map(id -> checkedId("customer_ids", id))
                    .toList();
            Set<String> named = checkedNames(namespaces);
            return new CustomerLookup(reader, limits)
                    .read(ids, false, named)
                    .map(all -> all.stream()
                            .map(found -> customer(found.view().only(named), found.source()))
                            .toList());
        });
    }

    @Override
    public Future<HistoryPage> history(String customerId, String namespace, @Nullable String cursor) {
        JsonNode body = Json.object()
                .put("customer_id", customerId)
                .put("namespace", namespace)
                .put("cursor", cursor);
        return Futures.attempt(() -> historyReader.page(HistoryRequest.read(body, limits)))
                .map(json -> CallResults.history(Json.parse(json), UserValues.CODEC));
    }

    @Override
    public Future<Written> put(String customerId, String namespace, Object document, WriteOption... options) {
        return write(customerId, namespace, DocumentEdit.Op.PUT, requireNonNull(document, "document"), options);
    }

    @Override
    public Future<Written> patch(String customerId, String namespace, Object patch, WriteOption... options) {
        return write(customerId, namespace, DocumentEdit.Op.PATCH, requireNonNull(patch, "patch"), options);
    }

    @Override
    public Future<Written> increment(
            String customerId, String namespace, Map<String, ? extends Number> amounts, WriteOption... options) {
        return write(customerId, namespace, DocumentEdit.Op.INCREMENT, WriteConditions.inStableOrder(amounts), options);
    }

    @Override
    public Future<Written> jsonPatch(String customerId, String namespace, Object operations, WriteOption... options) {
        return write(
                customerId, namespace, DocumentEdit.Op.JSON_PATCH, requireNonNull(operations, "operations"), options);
    }

    @Override
    public Future<Written> add(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return write(customerId, namespace, DocumentEdit.Op.ADD, WriteConditions.inStableOrder(values), options);
    }

    @Override
    public Future<Written> remove(
            String customerId, String namespace, Map<String, ? extends Collection<?>> values, WriteOption... options) {
        return write(customerId, namespace, DocumentEdit.Op.REMOVE, WriteConditions.inStableOrder(values), options);
    }

    @Override
    public Future<Written> delete(String customerId, String namespace, WriteOption... options) {
        return write(customerId, namespace, DocumentEdit.Op.DELETE, null, options);
    }

    @Override
    public Future<Void> erase(String customerId) {
        return statingOutcome(() -> MetadataAddresses.auditedErasure(
                eraser, checkedId("customer_id", customerId), CallerIdentity.TRUSTED, "this node"));
    }

    private Future<Written> write(
            String customerId, String namespace, DocumentEdit.Op op, @Nullable Object data, WriteOption[] options) {
        WriteConditions conditions = WriteConditions.of(options);
        return statingOutcome(() -> writers.write(new DocumentWriteRequest(
                        checkedId("customer_id", customerId),
                        checkedName(namespace),
                        data == null
                                ? DocumentEdit.DELETE
                                : DocumentEdit.of(op, UserValues.tree("the document", data), limits),
                        conditions.mustExist()
                                ? WritePrecondition.ifMatch("*")
                                : conditions
                                        .version()
                                        .map(WritePrecondition::version)
                                        .orElse(WritePrecondition.NONE),
                        conditions
                                .idempotencyKey()
                                .map(key -> checkedId("idempotency_key", key))
                                .orElse(null),
                        CallerIdentity.TRUSTED.authorName()))
                .map(result -> new WriteResult(result.version(), result.updatedAt())));
    }

    private static <T> Future<T> statingOutcome(Supplier<Future<T>> write) {
        return Futures.attempt(write).recover(failure -> Future.failedFuture(Problems.ofWrite(failure)));
    }

    /** Null for all. */
    private static @Nullable Set<String> checkedNames(String[] namespaces) {
        return namespaces.length == 0
                ? null
                : Stream.of(namespaces).map(LocalMetadataClient::checkedName).collect(Collectors.toSet());
    }

    private String checkedId(String field, @Nullable String id) {
        return ARGUMENTS.get(field).checked(() -> limits.checkId("it", requireNonNullElse(id, "")));
    }

    private static String checkedName(@Nullable String namespace) {
        return ResourceNames.check("namespace", requireNonNullElse(namespace, ""));
    }

    private static CustomerMetadata customer(CustomerView view, ReadResult.Source source) {
        Map<String, Document> documents = new LinkedHashMap<>();
        for (DocumentVersion stored : view.documents()) {
            documents.put(
                    stored.namespace(),
                    new DocumentResult(
                            stored.version(), stored.updatedAt(), new String(stored.data(), UTF_8), UserValues.CODEC));
        }
        return new CustomerResult(view.customerId(), Collections.unmodifiableMap(documents), source.word());
    }
}
