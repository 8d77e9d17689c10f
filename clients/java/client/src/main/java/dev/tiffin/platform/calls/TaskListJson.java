package dev.tiffin.platform.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.Priority;
import dev.tiffin.api.TaskPage;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.api.WaitingTask;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The calls that list waiting tasks and act on one, as JSON. Fields that a newer node adds are passed over. */
public final class TaskListJson {
    public static final String LIST = "tiffin.tasks.list";
    public static final String RUN = "tiffin.tasks.run";

    private TaskListJson() {}

    public static ObjectNode request(TaskQuery query) {
        return Json.MAPPER.valueToTree(query.parameters());
    }

    /** The request that cancels or runs this task alone. */
    public static ObjectNode target(WaitingTask task) {
        return Json.object().put("queue", task.queue()).put("id", task.id()).put("ref", task.ref());
    }

    public static TaskPage page(JsonNode reply, ValueCodec codec) {
        return new ListedPage(
                reply.path("items")
                        .valueStream()
                        .<WaitingTask>map(item -> new ListedTask(item, codec))
                        .toList(),
                Optional.ofNullable(reply.path("next").textValue()));
    }

    private record ListedPage(List<WaitingTask> items, Optional<String> next) implements TaskPage {}

    private record ListedTask(JsonNode json, ValueCodec codec) implements WaitingTask {
        @Override
        public String queue() {
            return json.path("queue").asText();
        }

        @Override
        public String id() {
            return json.path("id").asText();
        }

        @Override
        public String ref() {
            return json.path("ref").asText();
        }

        @Override
        public String name() {
            return json.path("name").asText();
        }

        @Override
        public TrackedTask.State state() {
            return TrackedTask.State.valueOf(json.path("state").asText().toUpperCase(Locale.ROOT));
        }

        @Override
        public Optional<String> key() {
            return text("key");
        }

        @Override
        public Priority priority() {
            return Priority.valueOf(json.path("priority").asText("normal").toUpperCase(Locale.ROOT));
        }

        @Override
        public Optional<String> group() {
            return text("group");
        }

        @Override
        public Optional<String> batch() {
            return text("batch");
        }

        @Override
        public Map<String, String> headers() {
            Map<String, String> headers = new LinkedHashMap<>();
            json.path("headers").forEachEntry((name, value) -> headers.put(name, value.asText()));
            return Collections.unmodifiableMap(headers);
        }

        @Override
        public int attempts() {
            return json.path("attempts").asInt();
        }

        @Override
        public Optional<String> error() {
            return text("error");
        }

        @Override
        public Instant runAt() {
            return Instant.parse(json.path("run_at").asText());
        }

        @Override
        public Instant submittedAt() {
            return Instant.parse(json.path("submitted_at").asText());
        }

        @Override
        public Optional<Instant> expiresAt() {
            return text("expires_at").map(Instant::parse);
        }

        @Override
        public Optional<String> payloadJson() {
            return Optional.ofNullable(json.get("payload")).map(value -> new String(UserJson.text(value), UTF_8));
        }

        @Override
        public <T> T payload(TaskType<T> type) {
            byte[] bytes = json.hasNonNull("payload")
                    ? UserJson.text(json.path("payload"))
                    : text("payload_base64").map(Base64.getDecoder()::decode).orElse(new byte[0]);
            try {
                return UserJson.payload(type, bytes, codec);
            } catch (IOException | RuntimeException e) {
                throw new IllegalArgumentException(
                        "the payload does not fit " + type.genericPayloadType().getTypeName() + ": "
                                + Problems.describe(e),
                        e);
            }
        }

        private Optional<String> text(String field) {
            return Optional.ofNullable(json.path(field).textValue());
        }

        /** Without the payload, which may be private. */
        @Override
        public String toString() {
            return name() + " " + id() + " is " + state() + " for " + runAt();
        }
    }
}
