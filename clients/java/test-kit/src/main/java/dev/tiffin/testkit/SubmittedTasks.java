package dev.tiffin.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.platform.calls.CallResults;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.submit.TaskParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Reads a submit's JSON back as the task that it was made of. */
final class SubmittedTasks {
    private SubmittedTasks() {}

    /** A next task gets its type from {@code known}, or else has an untyped payload. */
    static <T> Task<T> read(TaskType<T> type, JsonNode json, List<TaskType<?>> known, ValueCodec codec) {
        Task<T> task = type.task(payload(type, json, codec));
        for (Map.Entry<String, JsonNode> field : json.properties()) {
            String text = field.getValue().asText();
            task = switch (field.getKey()) {
                case "queue", "name", "payload", "payload_base64", "headers" -> task;
                case "id" -> task.withId(text);
                case "key" -> task.withKey(text);
                case "dedupe_key" -> task.withDedupeKey(text);
                case "delay" -> task.withDelay(Durations.parse(text));
                case "run_at" -> task.withRunAt(Instant.parse(text));
                case "expires_at" -> task.withExpiresAt(Instant.parse(text));
                case "timeout" -> task.withTimeout(Durations.parse(text));
                case "max_attempts" -> task.withMaxAttempts(field.getValue().intValue());
                case "priority" -> task.withPriority(CallResults.priority(json));
                case "group" -> task.withGroup(text);
                case "batch" -> task.withBatch(text);
                case "track" -> task.withTrack(field.getValue().asBoolean());
                case "dedupe_until" ->
                    task.withDedupeUntil(TaskParser.dedupeUntil(RequestField.root(field.getValue())));
                case "debounce" -> task.withDebounce(TaskParser.debounce(RequestField.root(field.getValue())));
                case "then" -> task.withThen(readNext(field.getValue(), known, codec));
                case "on_dead" -> task.withOnDead(readNext(field.getValue(), known, codec));
                default -> throw new UnsupportedOperationException("the test kit does not model " + field.getKey());
            };
        }
        for (Map.Entry<String, JsonNode> header : json.path("headers").properties()) {
            task = task.withHeader(header.getKey(), header.getValue().asText());
        }
        return task;
    }

    private static Task<?> readNext(JsonNode json, List<TaskType<?>> known, ValueCodec codec) {
        String queue = json.path("queue").asText();
        String name = json.path("name").asText();
        Class<?> untyped = json.has("payload_base64") ? byte[].class : Object.class;
        TaskType<?> type = known.stream()
                .filter(each -> each.queue().equals(queue) && each.name().equals(name))
                .findFirst()
                .orElse(TaskType.of(queue, name, untyped));
        return read(type, json, known, codec);
    }

    private static <T> T payload(TaskType<T> type, JsonNode json, ValueCodec codec) {
        try {
            byte[] bytes = json.has("payload_base64")
                    ? json.get("payload_base64").binaryValue()
                    : Json.bytes(json.path("payload"));
            return UserJson.payload(type, bytes, codec);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "a payload of " + type + " is not a "
                            + type.genericPayloadType().getTypeName(),
                    e);
        }
    }
}
