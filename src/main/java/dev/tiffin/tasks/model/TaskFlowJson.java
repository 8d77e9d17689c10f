package dev.tiffin.tasks.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tiffin.api.Priority;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.FlowFields;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import java.util.Optional;

/** A task's flow as users read it. */
public final class TaskFlowJson {
    private TaskFlowJson() {}

    /** Adds the fields that are set, in the form that a submit takes, and {@code parent}. */
    public static void put(ObjectNode json, TaskFlow flow) {
        if (flow.priority() != Priority.NORMAL) {
            json.put("priority", flow.priority().label());
        }
        Optional.ofNullable(flow.group()).ifPresent(group -> json.put("group", group));
        Optional.ofNullable(flow.dedupeUntil()).ifPresent(until -> FlowFields.put(json, until));
        Optional.ofNullable(flow.debounce()).ifPresent(debounce -> FlowFields.put(json, debounce));
        Optional.ofNullable(flow.then()).ifPresent(next -> json.set("then", of(next)));
        Optional.ofNullable(flow.onDead()).ifPresent(next -> json.set("on_dead", of(next)));
        Optional.ofNullable(flow.batch()).ifPresent(batch -> json.put("batch", batch));
        if (flow.track()) {
            json.put("track", true);
        }
        putParent(json, flow);
    }

    public static void putParent(ObjectNode json, TaskFlow flow) {
        byte[] parent = flow.parent();
        if (parent != null) {
            json.putRawValue("parent", new RawValue(new String(parent, UTF_8)));
        }
    }

    /** As it was submitted, with its queue and id. */
    public static ObjectNode of(NextTask next) {
        TaskRecord task = next.task();
        TaskRecord.Options options = task.options();
        ObjectNode json = task.toJson(next.queue(), task.headers());
        if (task.key() == null) {
            json.remove("key");
        }
        if (task.headers().isEmpty()) {
            json.remove("headers");
        }
        Optional.ofNullable(options.dedupeKey()).ifPresent(key -> json.put("dedupe_key", key));
        Optional.ofNullable(next.delay()).ifPresent(delay -> json.put("delay", Durations.format(delay)));
        Optional.ofNullable(options.dueAt()).ifPresent(time -> json.put("run_at", time.toString()));
        Optional.ofNullable(options.expiresAt()).ifPresent(time -> json.put("expires_at", time.toString()));
        Optional.ofNullable(options.timeout()).ifPresent(timeout -> json.put("timeout", Durations.format(timeout)));
        Optional.ofNullable(options.maxAttempts()).ifPresent(attempts -> json.put("max_attempts", attempts));
        put(json, task.flow());
        return json;
    }
}
