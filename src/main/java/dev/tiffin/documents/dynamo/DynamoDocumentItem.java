package dev.tiffin.documents.dynamo;

import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.DocumentVersion;
import dev.tiffin.documents.model.PackedWriteHistory;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.platform.json.Problems;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** An item of the documents table. */
record DynamoDocumentItem(Map<String, AttributeValue> attributes) {
    static final String CUSTOMER = "customer_id";
    static final String NAMESPACE = "namespace";
    static final String FORMAT = "format";
    static final String INCARNATION = "incarnation";
    static final String VERSION = "version";
    static final String SCHEMA = "schema";
    static final String UPDATED = "updated_at";
    static final String EXPIRES = "expires_ms";
    static final String DOCUMENT = "document";
    static final String ERASED = "erased";
    static final String WRITE_ID = "write_id";
    static final String HISTORY = "history";
    static final String TTL = "ttl";

    static Map<String, AttributeValue> key(DocumentKey key) {
        return Map.of(
                CUSTOMER, AttributeValue.fromS(key.customerId()), NAMESPACE, AttributeValue.fromS(key.namespace()));
    }

    static AttributeValue number(long value) {
        return AttributeValue.fromN(Long.toString(value));
    }

    static Map<String, AttributeValue> of(StoredDocument stored) {
        DocumentState state = stored.state();
        Map<String, AttributeValue> item = new HashMap<>(key(stored.key()));
        item.put(FORMAT, number(StoredDocument.FORMAT.version()));
        item.put(INCARNATION, number(state.incarnation()));
        item.put(VERSION, number(state.version()));
        item.put(SCHEMA, number(state.schemaVersion()));
        item.put(UPDATED, AttributeValue.fromS(state.changed().at().toString()));
        item.put(WRITE_ID, number(stored.writeIds().latestId()));
        item.put(HISTORY, AttributeValue.fromB(SdkBytes.fromByteArrayUnsafe(PackedWriteHistory.pack(stored))));
        if (state.document() != null) {
            item.put(DOCUMENT, AttributeValue.fromB(SdkBytes.fromByteArrayUnsafe(state.document())));
        }
        if (state.expires() != null) {
            item.put(EXPIRES, number(state.expires().toEpochMilli()));
        }
        if (state.erased()) {
            item.put(ERASED, AttributeValue.fromBool(true));
        }
        state.removableAt().ifPresent(time -> item.put(TTL, number(time.getEpochSecond())));
        return item;
    }

    /** Empty for a tombstone. */
    Optional<DocumentVersion> documentVersion() {
        StoredDocument.FORMAT.refuseNewer(getLong(FORMAT));
        return Optional.ofNullable(document()).map(data -> {
            Instant updatedAt = Instant.parse(get(UPDATED).s());
            return new DocumentVersion(
                    get(NAMESPACE).s(), getLong(INCARNATION), getLong(VERSION), updatedAt, expires(), data);
        });
    }

    StoredDocument storedDocument() {
        StoredDocument.FORMAT.refuseNewer(getLong(FORMAT));
        PackedWriteHistory history = PackedWriteHistory.unpack(get(HISTORY).b().asByteArrayUnsafe());
        boolean erased = attributes.containsKey(ERASED);
        DocumentState state = history.toState(
                getLong(INCARNATION), getLong(VERSION), (int) getLong(SCHEMA), document(), expires(), erased);
        return new StoredDocument(get(CUSTOMER).s(), get(NAMESPACE).s(), state, history.writeIds());
    }

    DocumentStore.ScannedItem scanned() {
        return new DocumentStore.ScannedItem(
                get(CUSTOMER).s(), get(NAMESPACE).s(), getLong(INCARNATION), attributes.containsKey(ERASED));
    }

    DocumentStore.ItemHeader header() {
        StoredDocument.FORMAT.refuseNewer(getLong(FORMAT));
        return new DocumentStore.ItemHeader(
                get(NAMESPACE).s(), getLong(INCARNATION), getLong(VERSION), attributes.containsKey(ERASED));
    }

    DocumentKey documentKey() {
        return new DocumentKey(get(CUSTOMER).s(), get(NAMESPACE).s());
    }

    private byte @Nullable [] document() {
        return attributes.containsKey(DOCUMENT) ? get(DOCUMENT).b().asByteArrayUnsafe() : null;
    }

    private @Nullable Instant expires() {
        return attributes.containsKey(EXPIRES) ? Instant.ofEpochMilli(getLong(EXPIRES)) : null;
    }

    private long getLong(String name) {
        return Long.parseLong(get(name).n());
    }

    private AttributeValue get(String name) {
        AttributeValue value = attributes.get(name);
        if (value == null) {
            throw Problems.unavailable(
                    "the documents table has an item that Tiffin didn't write: it lacks " + name, null);
        }
        return value;
    }
}
