package dev.tiffin.metadata.dynamo;

import static dev.tiffin.metadata.dynamo.DocumentItem.CUSTOMER;
import static dev.tiffin.metadata.dynamo.DocumentItem.DOCUMENT;
import static dev.tiffin.metadata.dynamo.DocumentItem.ERASED;
import static dev.tiffin.metadata.dynamo.DocumentItem.EXPIRES;
import static dev.tiffin.metadata.dynamo.DocumentItem.FORMAT;
import static dev.tiffin.metadata.dynamo.DocumentItem.INCARNATION;
import static dev.tiffin.metadata.dynamo.DocumentItem.NAMESPACE;
import static dev.tiffin.metadata.dynamo.DocumentItem.UPDATED;
import static dev.tiffin.metadata.dynamo.DocumentItem.VERSION;
import static dev.tiffin.metadata.dynamo.DocumentItem.WRITE_ID;

import dev.tiffin.backend.Dynamo;
import dev.tiffin.metadata.DocumentStore;
import dev.tiffin.metadata.ScanCursor;
import dev.tiffin.metadata.core.Revision;
import dev.tiffin.metadata.core.Slot;
import dev.tiffin.wire.Page;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;

/** The documents table, on one lane's connections. Every attribute name is aliased, since so many are reserved. */
public record DynamoDocumentStore(Dynamo dynamo, String table, Dynamo.Lane lane) implements DocumentStore {
    public static final Dynamo.Table TABLE = new Dynamo.Table("documents", CUSTOMER, NAMESPACE, DocumentItem.TTL);

    private static final Map<String, String> READ = Map.of(
            "#c",
            CUSTOMER,
            "#n",
            NAMESPACE,
            "#f",
            FORMAT,
            "#i",
            INCARNATION,
            "#v",
            VERSION,
            "#u",
            UPDATED,
            "#x",
            EXPIRES,
            "#d",
            DOCUMENT);

    @Override
    public Future<List<Revision>> read(String customerId) {
        QueryRequest query = QueryRequest.builder()
                .tableName(table)
                .consistentRead(true)
                .keyConditionExpression("#c = :c")
                .projectionExpression("#n,#f,#i,#v,#u,#x,#d")
                .expressionAttributeNames(READ)
                .expressionAttributeValues(Map.of(":c", AttributeValue.fromS(customerId)))
                .build();
        return dynamo.query(lane, query)
                .map(items -> items.stream()
                        .flatMap(item -> new DocumentItem(item).revision().stream())
                        .toList());
    }

    @Override
    public Future<Slot> get(String customerId, String namespace) {
        return dynamo.read(
                        lane,
                        client -> client.getItem(get ->
                                get.tableName(table).consistentRead(true).key(DocumentItem.key(customerId, namespace))))
                .map(found -> found.item().isEmpty()
                        ? Slot.empty(customerId, namespace)
                        : new DocumentItem(found.item()).slot());
    }

    @Override
    public Future<Boolean> put(Slot slot) {
        PutItemRequest.Builder put = PutItemRequest.builder()
                .tableName(table)
                .item(DocumentItem.of(slot))
                .expressionAttributeNames(Map.of("#w", WRITE_ID));
        slot.trail()
                .expected()
                .ifPresentOrElse(
                        id -> put.conditionExpression("#w = :w")
                                .expressionAttributeValues(Map.of(":w", DocumentItem.number(id))),
                        () -> put.conditionExpression("attribute_not_exists(#w)"));
        return dynamo.writeIf(lane, client -> client.putItem(put.build()));
    }

    @Override
    public Future<Page<Listed>> scan(@Nullable String cursor, int limit) {
        ScanRequest.Builder scan = ScanRequest.builder()
                .tableName(table)
                .consistentRead(true)
                .limit(limit)
                .projectionExpression("#c,#n,#i,#e")
                .expressionAttributeNames(Map.of("#c", CUSTOMER, "#n", NAMESPACE, "#i", INCARNATION, "#e", ERASED));
        ScanCursor.read(cursor)
                .ifPresent(after -> scan.exclusiveStartKey(DocumentItem.key(after.customerId(), after.namespace())));
        return dynamo.read(lane, client -> client.scan(scan.build())).map(page -> {
            List<Listed> items = page.items().stream()
                    .map(item -> new DocumentItem(item).listed())
                    .toList();
            return page.lastEvaluatedKey().isEmpty()
                    ? new Page<>(items, null)
                    : new DocumentItem(page.lastEvaluatedKey()).cursor().after(items);
        });
    }

    @Override
    public Future<Void> remove(String customerId, String namespace, long incarnation) {
        return dynamo.writeIf(
                        lane,
                        client -> client.deleteItem(delete -> delete.tableName(table)
                                .key(DocumentItem.key(customerId, namespace))
                                .conditionExpression("#i <= :i AND attribute_not_exists(#e) AND #f <= :f")
                                .expressionAttributeNames(Map.of("#i", INCARNATION, "#e", ERASED, "#f", FORMAT))
                                .expressionAttributeValues(Map.of(
                                        ":i",
                                        DocumentItem.number(incarnation),
                                        ":f",
                                        DocumentItem.number(Slot.FORMAT)))))
                .mapEmpty();
    }
}
