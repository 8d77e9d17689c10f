package dev.tiffin.documents.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.tiffin.platform.json.ExactJsonReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A namespace's settings, as the fleet stores them.
 *
 * @param incarnation rises each time the name is deleted and created again; a document of an earlier one is absent
 * @param version rises with each change of schema
 * @param ttl how long a document lives after a write, or null for ever
 * @param history how long every replaced version is kept, or null to keep only what undo needs
 * @param maxCleared an import that would clear a field in more than this share of its documents is held
 * @param deleting its documents are hidden and are being removed
 */
public record Namespace(
        String name,
        String owner,
        long incarnation,
        int version,

        @JsonDeserialize(using = ExactSchemaDeserializer.class)
        JsonNode schema,

        @Nullable Duration ttl,
        String selfAccess,
        List<Subscription> onChange,
        @Nullable Duration history,
        @Nullable BigDecimal maxCleared,
        boolean deleting) {

    /** A task to submit when a document changes. */
    public record Subscription(
            String queue, String name, @Nullable ChangeDebounce debounce) {
        public boolean isFor(String otherQueue, String otherName) {
            return queue.equals(otherQueue) && name.equals(otherName);
        }
    }

    /** As a task's {@code debounce}, with a key for each customer. */
    public record ChangeDebounce(
            @JsonProperty("wait") Duration quiet, @Nullable Duration maxWait) {}

    Namespace markedDeleting() {
        return new Namespace(
                name, owner, incarnation, version, schema, ttl, selfAccess, onChange, history, maxCleared, true);
    }

    /** Reads a stored schema back with its numbers spelt as they were sent. */
    static final class ExactSchemaDeserializer extends JsonDeserializer<JsonNode> {
        @Override
        public JsonNode deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            return ExactJsonReader.read(parser);
        }
    }
}
