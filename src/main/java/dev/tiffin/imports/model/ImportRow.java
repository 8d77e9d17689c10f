package dev.tiffin.imports.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One row of an import, whatever format it came in. Its number is its place in the job. */
public sealed interface ImportRow {
    /** The row as one line of JSON, which is how {@code tiffin import} sends it and how Kafka holds it. */
    byte[] line();

    /** Null for an invalid row that shows none. */
    @Nullable
    String customerId();

    /**
     * A write or a delete.
     *
     * @param data the document, or null to delete it
     * @param updatedAt null unless the row gives its own time
     */
    record Change(
            String customerId,
            String namespace,
            @Nullable JsonNode data,
            @Nullable Instant updatedAt) implements ImportRow {
        @Override
        public byte[] line() {
            ObjectNode row = Json.object().put("customer_id", customerId).put("namespace", namespace);
            if (data == null) {
                row.put("deleted", true);
            } else {
                row.set("data", data);
            }
            if (updatedAt != null) {
                row.put("updated_at", updatedAt.toString());
            }
            return Json.bytes(row);
        }
    }

    /** A row that can't be written. It keeps its place, so that the report can give its number. */
    record Invalid(@Nullable String customerId, String cause) implements ImportRow {
        /** A block whose every row is rejected must fit in one stored item. */
        private static final int MAX_JSON_BYTES = 700;

        /** Shortens the cause, and then the id, as far as storage needs. */
        public static Invalid of(@Nullable String customerId, String cause) {
            Invalid bad = new Invalid(customerId, cause);
            while (bad.line().length > MAX_JSON_BYTES) {
                bad = bad.customerId == null || bad.cause.length() > 100
                        ? new Invalid(bad.customerId, shorter(bad.cause))
                        : new Invalid(shorter(bad.customerId), bad.cause);
            }
            return bad;
        }

        private static String shorter(String text) {
            int kept = Math.min(MAX_JSON_BYTES, text.codePointCount(0, text.length()) * 3 / 4);
            return text.substring(0, text.offsetByCodePoints(0, Math.max(0, kept - 3))) + "...";
        }

        @Override
        public byte[] line() {
            return Json.bytes(Json.object().put("customer_id", customerId).put("rejected", cause));
        }
    }

    /** Reads back what {@link #line} wrote. */
    static ImportRow of(byte[] line) {
        JsonNode row = Json.parse(line);
        if (row.has("rejected")) {
            return new Invalid(
                    row.path("customer_id").textValue(), row.path("rejected").asText());
        }
        return new Change(
                row.path("customer_id").asText(),
                row.path("namespace").asText(),
                row.get("data"),
                row.has("updated_at") ? Instant.parse(row.path("updated_at").asText()) : null);
    }
}
