package dev.tiffin.platform.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.CustomerMetadata;
import dev.tiffin.api.Document;
import dev.tiffin.api.HistoryEntry;
import dev.tiffin.api.HistoryPage;
import dev.tiffin.api.Priority;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.api.Written;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the Java API's calls return, and how a node's replies become that. Fields that a newer node adds are passed over. */
public final class CallResults {
    private CallResults() {}

    public record CustomerResult(String customerId, Map<String, Document> namespaces, String source)
            implements CustomerMetadata {}

    public record WriteResult(long version, Instant updatedAt) implements Written {}

    private record HistoryPageResult(List<HistoryEntry> items, Optional<String> next) implements HistoryPage {}

    private record HistoryEntryResult(
            long version, Instant updatedAt, Optional<String> by, Optional<String> job, Optional<Document> document)
            implements HistoryEntry {}

    /** The codec is no part of its value. */
    public record DocumentResult(long version, Instant updatedAt, String json, ValueCodec codec) implements Document {
        @Override
        public <T> T as(Class<T> type) {
            return UserJson.read("the document", json, type, codec);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof DocumentResult that
                    && version == that.version
                    && updatedAt.equals(that.updatedAt)
                    && json.equals(that.json);
        }

        @Override
        public int hashCode() {
            return Objects.hash(version, updatedAt, json);
        }

        @Override
        public String toString() {
            return json + " (version " + version + ", " + updatedAt + ")";
        }
    }

    /** The codec is no part of its value. */
    private record StatusResult(
            String id,
            String name,
            State state,
            Priority priority,
            Optional<String> group,
            Optional<String> batch,
            Optional<Next> then,
            Optional<Next> onDead,
            int attempts,
            Optional<Instant> runAt,
            Optional<String> error,
            Optional<String> resultJson,
            ValueCodec codec)
            implements TrackedTask {
        @Override
        public <R> Optional<R> result(Class<R> type) {
            return resultJson.map(json -> UserJson.read("the result", json, type, codec));
        }

        private List<Object> value() {
            return List.of(id, name, state, priority, group, batch, then, onDead, attempts, runAt, error, resultJson);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof StatusResult that && value().equals(that.value());
        }

        @Override
        public int hashCode() {
            return value().hashCode();
        }

        @Override
        public String toString() {
            return name + " " + id + " is " + state + " after " + attempts + " attempts"
                    + resultJson.or(() -> error).map(detail -> ": " + detail).orElse("");
        }
    }

    /** The codec is no part of its value. */
    private record ParentResult(
            Optional<String> id,
            Optional<String> resultJson,
            Optional<String> error,
            Optional<Batch> batch,
            ValueCodec codec)
            implements TaskParent {
        @Override
        public <R> Optional<R> result(Class<R> type) {
            return resultJson.map(json -> UserJson.read("the parent's result", json, type, codec));
        }

        private List<Optional<?>> value() {
            return List.of(id, resultJson, error, batch);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof ParentResult that && value().equals(that.value());
        }

        @Override
        public int hashCode() {
            return value().hashCode();
        }

        @Override
        public String toString() {
            return value().stream().flatMap(Optional::stream).toList().toString();
        }
    }

    public static CustomerMetadata customer(JsonNode reply, ValueCodec codec) {
        Map<String, Document> documents = new LinkedHashMap<>();
        reply.path("namespaces").forEachEntry((namespace, document) -> {
            Written written = written(document);
            documents.put(
                    namespace,
                    new DocumentResult(written.version(), written.updatedAt(), text(document.path("data")), codec));
        });
        return new CustomerResult(
                reply.path("customer_id").asText(),
                Collections.unmodifiableMap(documents),
                reply.path("source").asText());
    }

    public static HistoryPage history(JsonNode reply, ValueCodec codec) {
        return new HistoryPageResult(
                reply.path("items")
                        .valueStream()
                        .map(item -> historyEntry(item, codec))
                        .toList(),
                optionalText(reply, "next"));
    }

    private static HistoryEntry historyEntry(JsonNode item, ValueCodec codec) {
        Written written = written(item);
        return new HistoryEntryResult(
                written.version(),
                written.updatedAt(),
                optionalText(item, "by"),
                optionalText(item, "job"),
                Optional.ofNullable(item.get("data"))
                        .map(data -> new DocumentResult(written.version(), written.updatedAt(), text(data), codec)));
    }

    public static Written written(JsonNode reply) {
        return new WriteResult(
                reply.path("version").asLong(),
                Instant.parse(reply.path("updated_at").asText()));
    }

    public static TrackedTask status(JsonNode reply, ValueCodec codec) {
        return new StatusResult(
                reply.path("id").asText(),
                reply.path("name").asText(),
                TrackedTask.State.valueOf(reply.path("state").asText().toUpperCase(Locale.ROOT)),
                priority(reply),
                optionalText(reply, "group"),
                optionalText(reply, "batch"),
                next(reply.path("then")),
                next(reply.path("on_dead")),
                reply.path("attempts").asInt(),
                optionalText(reply, "run_at").map(Instant::parse),
                optionalText(reply, "error"),
                Optional.ofNullable(reply.get("result")).map(CallResults::text),
                codec);
    }

    /** Of a status or a delivery. One that names none is of the normal priority. */
    public static Priority priority(JsonNode task) {
        return optionalText(task, "priority")
                .map(label -> Priority.valueOf(label.toUpperCase(Locale.ROOT)))
                .orElse(Priority.NORMAL);
    }

    private static Optional<TrackedTask.Next> next(JsonNode task) {
        return optionalText(task, "id")
                .map(id -> new TrackedTask.Next(task.path("queue").asText(), id));
    }

    /** From a delivery's {@code parent}. */
    public static TaskParent parent(JsonNode parent, ValueCodec codec) {
        return new ParentResult(
                optionalText(parent, "id"),
                Optional.ofNullable(parent.get("result")).map(CallResults::text).filter(json -> !json.equals("null")),
                optionalText(parent, "error"),
                optionalText(parent, "batch")
                        .map(id -> new TaskParent.Batch(
                                id,
                                parent.path("tasks").asLong(),
                                parent.path("done").asLong(),
                                parent.path("dead").asLong(),
                                parent.path("cancelled").asLong(),
                                parent.path("expired").asLong())),
                codec);
    }

    private static Optional<String> optionalText(JsonNode object, String field) {
        return Optional.ofNullable(object.path(field).textValue());
    }

    private static String text(JsonNode value) {
        return new String(UserJson.text(value), UTF_8);
    }
}
