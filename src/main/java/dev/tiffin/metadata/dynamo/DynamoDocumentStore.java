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
import dev.tiffin.metadata.core.Place;
import dev.tiffin.metadata.core.Revision;
import dev.tiffin.metadata.core.Slot;
import dev.tiffin.wire.Page;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;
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
    public Future<Map<Place, Slot>> getMany(Set<Place> places) {
        Map<Map<String, AttributeValue>, Place> byKey = places.stream()
                .collect(Collectors.toMap(
                        place -> DocumentItem.key(place.customerId(), place.namespace()), place -> place));
        KeysAndAttributes keys = KeysAndAttributes.builder()
                .consistentRead(true)
                .keys(byKey.keySet())
                .build();
        return dynamo.read(lane, client -> client.batchGetItem(get -> get.requestItems(Map.of(table, keys))))
                .map(reply -> {
                    Map<Place, Slot> slots = new HashMap<>();
                    places.forEach(place -> slots.put(place, Slot.empty(place.customerId(), place.namespace())));
                    // Unread is not absent.
                    reply.unprocessedKeys()
                            .values()
                            .forEach(unread -> unread.keys().forEach(key -> slots.remove(byKey.get(key))));
                    for (Map<String, AttributeValue> item : reply.responses().getOrDefault(table, List.of())) {
                        Slot slot = new DocumentItem(item).slot();
                        slots.put(new Place(slot.customerId(), slot.namespace()), slot);
                    }
                    return slots;
                });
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
