package dev.tiffin.metadata.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.wire.Json;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A customer's visible documents, with the reply to a read of them, spliced from their stored bytes.
 *
 * @param json <code>{"customer_id": ..., "namespaces": {...}}</code>
 */
public record View(String customerId, List<Revision> documents, byte[] json, String etag) {
    private static final int ENVELOPE_BYTES = 128;

    public static View of(String customerId, List<Revision> stored, Map<String, Namespace> live, Instant now) {
        return render(
                customerId,
                stored.stream()
                        .filter(document -> document.isVisible(live, now))
                        .toList());
    }

    /** The view of these namespaces alone, or of all if {@code names} is null. */
    public View only(@Nullable Set<String> names) {
        return names == null ? this : where(names::contains);
    }

    /** The view of the namespaces that pass. */
    public View where(Predicate<String> passes) {
        List<Revision> chosen = documents.stream()
                .filter(document -> passes.test(document.namespace()))
                .toList();
        return chosen.size() == documents.size() ? this : render(customerId, chosen);
    }

    public Optional<Revision> find(String namespace) {
        return documents.stream()
                .filter(document -> document.namespace().equals(namespace))
                .findAny();
    }

    private static View render(String customerId, List<Revision> documents) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(documents.stream()
                        .mapToInt(document -> document.data().length + ENVELOPE_BYTES)
                        .sum()
                + ENVELOPE_BYTES);
        StringBuilder tags = new StringBuilder();
        write(out, "{\"customer_id\":");
        out.writeBytes(Json.bytes(customerId));
        write(out, ",\"namespaces\":{");
        for (Revision document : documents) {
            // A namespace's name has nothing to escape.
            write(out, (tags.isEmpty() ? "\"" : ",\"") + document.namespace() + "\":{\"data\":");
            out.writeBytes(document.data());
            write(out, ",\"version\":" + document.version() + ",\"updated_at\":\"" + document.updatedAt() + "\"}");
            tags.append(document.namespace()).append(document.etag());
        }
        write(out, "}}");
        return new View(
                customerId,
                documents,
                out.toByteArray(),
                '"' + Long.toUnsignedString(Digests.of(tags.toString()), 36) + '"');
    }

    private static void write(ByteArrayOutputStream out, String text) {
        out.writeBytes(text.getBytes(UTF_8));
    }
}
