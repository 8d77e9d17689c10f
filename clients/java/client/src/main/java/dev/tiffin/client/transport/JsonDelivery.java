package dev.tiffin.client.transport;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Priority;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.platform.calls.CallResults;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A delivery as the bridge sent it. Safe on any thread. */
record JsonDelivery<T>(JsonNode json, TaskType<T> type, T payload, ValueCodec codec, DeliveryControl control)
        implements Delivery<T> {

    @Override
    public String id() {
        return json.path("id").asText();
    }

    @Override
    public Optional<String> key() {
        return Optional.ofNullable(json.path("key").textValue());
    }

    @Override
    public Map<String, String> headers() {
        if (json.path("headers").isEmpty()) {
            return Map.of();
        }
        Map<String, String> headers = new LinkedHashMap<>();
        json.path("headers").forEachEntry((name, value) -> headers.put(name, value.asText()));
        return Collections.unmodifiableMap(headers);
    }

    @Override
    public Priority priority() {
        return CallResults.priority(json);
    }

    @Override
    public Optional<String> group() {
        return Optional.ofNullable(json.path("group").textValue());
    }

    @Override
    public Optional<TaskParent> parent() {
        return Optional.ofNullable(json.get("parent")).map(parent -> CallResults.parent(parent, codec));
    }

    /** A node of the first release doesn't say, and then no attempt is known to be the last. */
    @Override
    public int maxAttempts() {
        return json.path("max_attempts").asInt(Integer.MAX_VALUE);
    }

    @Override
    public int attempt() {
        return json.path("attempt").asInt();
    }

    @Override
    public Instant deadline() {
        return control.deadline();
    }

    @Override
    public void extend() {
        control.extend();
    }

    @Override
    public boolean stopRequested() {
        return control.stopRequested();
    }

    @Override
    public String toString() {
        return type + " " + id() + ", attempt " + attempt();
    }
}
