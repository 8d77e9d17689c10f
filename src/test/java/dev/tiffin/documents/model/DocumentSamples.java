package dev.tiffin.documents.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.BooleanNode;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Values that the tests of documents' rules share. */
public final class DocumentSamples {
    public static final Instant NOW = Instant.parse("2026-03-01T12:00:00.123456Z");
    public static final RequestLimits LIMITS =
            new RequestLimits(320 << 10, 64, 256, 1 << 20, 100, 100, 1 << 20, 1 << 20, Duration.ofSeconds(5));
    public static final Namespace HOME = namespace(1, null);

    private DocumentSamples() {}

    public static Namespace namespace(long incarnation, Duration ttl) {
        return new Namespace("ns", "test", incarnation, 1, BooleanNode.TRUE, ttl, "none", List.of(), null, null, false);
    }

    static ImportContext upsert(Namespace namespace) {
        return new ImportContext(namespace, ImportOrder.NONE, DocumentAuthor.of("test"), Instant.MIN, null, false);
    }

    public static DocumentEdit put(String json) {
        return DocumentEdit.of(DocumentEdit.Op.PUT, Json.parse(json), LIMITS);
    }

    public static DocumentEdit edit(DocumentEdit.Op op, String json) {
        return DocumentEdit.of(op, Json.parse(json), LIMITS);
    }

    /** The state after a first put, or of no document for null. */
    public static DocumentState holding(String json) {
        return json == null ? DocumentState.NONE : after(DocumentState.NONE, HOME, put(json), NOW);
    }

    public static DocumentWriteRequest.Plan plan(
            DocumentState entry, Namespace home, DocumentEdit edit, String key, Instant now) {
        return new DocumentWriteRequest("c", "ns", edit, WritePrecondition.NONE, key, "test")
                .plan(entry, null, home, LIMITS, now);
    }

    public static DocumentState after(DocumentState entry, Namespace home, DocumentEdit edit, Instant now) {
        return plan(entry, home, edit, null, now).next();
    }

    public static String text(DocumentState entry) {
        return entry.document() == null ? null : new String(entry.document(), UTF_8);
    }
}
