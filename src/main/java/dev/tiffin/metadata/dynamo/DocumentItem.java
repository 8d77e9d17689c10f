package dev.tiffin.metadata.dynamo;

import dev.tiffin.metadata.DocumentStore;
import dev.tiffin.metadata.ScanCursor;
import dev.tiffin.metadata.core.Entry;
import dev.tiffin.metadata.core.History;
import dev.tiffin.metadata.core.Revision;
import dev.tiffin.metadata.core.Slot;
import dev.tiffin.wire.Problems;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** An item of the documents table. */
record DocumentItem(Map<String, AttributeValue> attributes) {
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

    static Map<String, AttributeValue> key(String customerId, String namespace) {
        return Map.of(CUSTOMER, AttributeValue.fromS(customerId), NAMESPACE, AttributeValue.fromS(namespace));
    }

    static AttributeValue number(long value) {
        return AttributeValue.fromN(Long.toString(value));
    }

    static Map<String, AttributeValue> of(Slot slot) {
        Entry entry = slot.entry();
        Map<String, AttributeValue> item = new HashMap<>(key(slot.customerId(), slot.namespace()));
        item.put(FORMAT, number(Slot.FORMAT));
        item.put(INCARNATION, number(entry.incarnation()));
        item.put(VERSION, number(entry.version()));
        item.put(SCHEMA, number(entry.schemaVersion()));
        item.put(UPDATED, AttributeValue.fromS(entry.changed().at().toString()));
        item.put(WRITE_ID, number(slot.trail().id()));
        item.put(HISTORY, AttributeValue.fromB(SdkBytes.fromByteArrayUnsafe(History.pack(slot))));
        if (entry.document() != null) {
            item.put(DOCUMENT, AttributeValue.fromB(SdkBytes.fromByteArrayUnsafe(entry.document())));
        }
        if (entry.expires() != null) {
            item.put(EXPIRES, number(entry.expires().toEpochMilli()));
        }
        if (entry.erased()) {
            item.put(ERASED, AttributeValue.fromBool(true));
        }
        entry.removable().ifPresent(time -> item.put(TTL, number(time.getEpochSecond())));
        return item;
    }

    /** Empty for a tombstone. */
    Optional<Revision> revision() {
        Slot.checkFormat(whole(FORMAT));
        return Optional.ofNullable(document())
                .map(data -> new Revision(
                        get(NAMESPACE).s(),
                        whole(INCARNATION),
                        whole(VERSION),
                        Instant.parse(get(UPDATED).s()),
                        expires(),
                        data));
    }

    Slot slot() {
        Slot.checkFormat(whole(FORMAT));
        History history = History.unpack(get(HISTORY).b().asByteArrayUnsafe());
        Entry entry = history.entry(
                whole(INCARNATION),
                whole(VERSION),
                (int) whole(SCHEMA),
                document(),
                expires(),
                attributes.containsKey(ERASED));
        return new Slot(get(CUSTOMER).s(), get(NAMESPACE).s(), entry, history.trail());
    }

    DocumentStore.Listed listed() {
        return new DocumentStore.Listed(
                get(CUSTOMER).s(), get(NAMESPACE).s(), whole(INCARNATION), attributes.containsKey(ERASED));
    }

    ScanCursor cursor() {
        return new ScanCursor(get(CUSTOMER).s(), get(NAMESPACE).s());
    }

    private byte @Nullable [] document() {
        return attributes.containsKey(DOCUMENT) ? get(DOCUMENT).b().asByteArrayUnsafe() : null;
    }

    private @Nullable Instant expires() {
        return attributes.containsKey(EXPIRES) ? Instant.ofEpochMilli(whole(EXPIRES)) : null;
    }

    private long whole(String name) {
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
