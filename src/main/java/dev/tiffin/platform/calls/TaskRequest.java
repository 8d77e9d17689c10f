package dev.tiffin.platform.calls;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.platform.telemetry.TraceHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task as its submitter asked for it, before a node has checked it. A null is a value that was not given.
 *
 * @param binary the payload, if it is bytes and not {@code json}
 */
public record TaskRequest(
        String name,
        @Nullable String id,
        @Nullable String key,
        @Nullable String dedupeKey,
        Map<String, String> headers,
        @Nullable JsonNode json,
        byte @Nullable [] binary,
        @Nullable Duration delay,
        @Nullable Instant runAt,
        @Nullable Instant expiresAt,
        @Nullable Duration timeout,
        @Nullable Integer maxAttempts,
        Flow flow) {

    /** How it is to relate to other tasks. */
    public record Flow(
            Priority priority,
            @Nullable String group,
            @Nullable DedupeUntil dedupeUntil,
            @Nullable Debounce debounce,
            @Nullable Next then,
            @Nullable Next onDead,
            @Nullable String batch,
            boolean track) {
        public static final Flow NONE = new Flow(Priority.NORMAL, null, null, null, null, null, null, false);
    }

    /** A task to submit later. With no queue it goes to its parent's. */
    public record Next(@Nullable String queue, TaskRequest task) {
        public static Next of(Task<?> task) {
            return new Next(task.type().queue(), TaskRequest.of(task, Map.of()));
        }
    }

    /** A task with no trace of its own joins the calling thread's. */
    public static List<TaskRequest> allOf(List<? extends Task<?>> tasks) {
        Map<String, String> trace = TraceHeaders.of(io.opentelemetry.context.Context.current());
        return tasks.stream().map(task -> of(task, trace)).toList();
    }

    private static TaskRequest of(Task<?> task, Map<String, String> trace) {
        SubmitRules.checkNextTaskCount(task);
        // The caller may reuse its array while the submit waits.
        byte[] binary = task.payload() instanceof byte[] bytes ? bytes.clone() : null;
        return new TaskRequest(
                task.type().name(),
                task.id().orElse(null),
                task.key().orElse(null),
                task.dedupeKey().orElse(null),
                TraceHeaders.inherit(task.headers(), trace),
                binary == null ? UserValues.tree("the payload", task.payload()) : null,
                binary,
                task.delay()
                        .map(delay -> SubmitRules.wholeMillis("delay", delay))
                        .orElse(null),
                task.runAt().orElse(null),
                task.expiresAt().orElse(null),
                task.timeout()
                        .map(timeout -> SubmitRules.wholeMillis("timeout", timeout))
                        .orElse(null),
                task.maxAttempts().orElse(null),
                new Flow(
                        task.priority(),
                        task.group().orElse(null),
                        task.dedupeUntil().map(SubmitRules::wholeMillis).orElse(null),
                        task.debounce().map(SubmitRules::wholeMillis).orElse(null),
                        task.then().map(Next::of).orElse(null),
                        task.onDead().map(Next::of).orElse(null),
                        task.batch().orElse(null),
                        task.track()));
    }
}
