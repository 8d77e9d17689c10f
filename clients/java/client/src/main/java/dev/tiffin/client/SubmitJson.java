package dev.tiffin.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.platform.calls.SubmitRules;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.FlowFields;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.telemetry.TraceFields;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Writes tasks as a submit's body has them. It is internal, and may change. */
public final class SubmitJson {
    private SubmitJson() {}

    /** The tasks with commas between them. A task with no trace of its own gets these trace headers. */
    public static byte[] tasks(List<? extends Task<?>> tasks, ValueCodec codec, Map<String, String> trace) {
        if (tasks.size() == 1) {
            return task(tasks.get(0), codec, trace);
        }
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        for (Task<?> task : tasks) {
            if (json.size() > 0) {
                json.write(',');
            }
            json.writeBytes(task(task, codec, trace));
        }
        return json.toByteArray();
    }

    private static byte[] task(Task<?> task, ValueCodec codec, Map<String, String> trace) {
        SubmitRules.checkNextTaskCount(task);
        return write(Json.object(), task, codec, trace);
    }

    /** A task that is submitted later, which names its queue. It takes the trace of what starts it. */
    public static byte[] next(Task<?> task, ValueCodec codec) {
        SubmitRules.checkNextTaskCount(task);
        return write(Json.object().put("queue", task.type().queue()), task, codec, Map.of());
    }

    private static byte[] write(ObjectNode json, Task<?> task, ValueCodec codec, Map<String, String> trace) {
        json.put("name", task.type().name());
        task.id().ifPresent(id -> json.put("id", id));
        task.key().ifPresent(key -> json.put("key", key));
        task.dedupeKey().ifPresent(key -> json.put("dedupe_key", key));
        Map<String, String> headers = TraceFields.inherit(task.headers(), trace);
        if (!headers.isEmpty()) {
            headers.forEach(json.putObject("headers")::put);
        }
        task.delay().ifPresent(delay -> putDuration(json, "delay", delay));
        task.runAt().ifPresent(time -> json.put("run_at", time.toString()));
        task.expiresAt().ifPresent(time -> json.put("expires_at", time.toString()));
        task.timeout().ifPresent(timeout -> putDuration(json, "timeout", timeout));
        task.maxAttempts().ifPresent(attempts -> json.put("max_attempts", attempts));
        putFlow(json, task, codec);
        return task.payload() instanceof byte[] bytes
                ? Json.bytes(json.put("payload_base64", bytes))
                : UserJson.append(json, "payload", UserJson.write("the payload", task.payload(), codec));
    }

    private static void putFlow(ObjectNode json, Task<?> task, ValueCodec codec) {
        if (task.priority() != Priority.NORMAL) {
            json.put("priority", task.priority().label());
        }
        task.group().ifPresent(group -> json.put("group", group));
        task.dedupeUntil().ifPresent(until -> FlowFields.put(json, SubmitRules.wholeMillis(until)));
        task.debounce().ifPresent(debounce -> FlowFields.put(json, SubmitRules.wholeMillis(debounce)));
        task.then().ifPresent(next -> json.putRawValue("then", new RawValue(new String(next(next, codec), UTF_8))));
        task.onDead()
                .ifPresent(next -> json.putRawValue("on_dead", new RawValue(new String(next(next, codec), UTF_8))));
        task.batch().ifPresent(batch -> json.put("batch", batch));
        if (task.track()) {
            json.put("track", true);
        }
    }

    private static void putDuration(ObjectNode json, String field, Duration duration) {
        json.put(field, Durations.format(SubmitRules.wholeMillis(field, duration)));
    }
}
