package dev.tiffin.task;

import dev.tiffin.task.core.TaskRecord;
import dev.tiffin.task.core.TaskRecord.History;
import dev.tiffin.task.core.TaskRecord.Payload;
import dev.tiffin.task.core.TaskRecord.Terms;
import dev.tiffin.watch.TraceHeaders;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Limits;
import dev.tiffin.wire.Problems;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads and checks the tasks of a submit. Safe on any thread. */
public record TaskReader(Limits limits) {
    private static final int MAX_HEADERS = 64;
    private static final int MAX_HEADER_BYTES = 16 << 10;

    /** One task, or an array of them. */
    public List<TaskRecord> all(Field tasks, long now) {
        if (!tasks.json().isArray()) {
            return List.of(one(tasks, now));
        }
        limits.entries("tasks", tasks.json().size());
        return tasks.list(task -> one(task, now));
    }

    public TaskRecord one(Field task, long now) {
        task.object(
                "name",
                "payload",
                "payload_base64",
                "id",
                "key",
                "dedupe_key",
                "headers",
                "delay",
                "run_at",
                "expires_at",
                "timeout",
                "max_attempts");
        long token = SubmitTokens.next(now);
        return new TaskRecord(
                task.get("id").optional(id -> id.id(limits)).orElseGet(() -> SubmitTokens.id(token)),
                name(task.get("name")),
                task.get("key").optional(key -> key.id(limits)).orElse(null),
                task.get("headers").optional(TaskReader::headers).orElse(Map.of()),
                payload(task),
                terms(task, now),
                new History(now, token, 0, 0, null));
    }

    public String name(Field field) {
        String name = field.text();
        field.checked(() -> limits.id("it", name));
        if (name.equals(TaskRecord.UNREADABLE)) {
            throw field.refuse("is reserved for records that are not tasks");
        }
        return name;
    }

    private static Map<String, String> headers(Field field) {
        Map<String, String> headers = field.map(Field::text);
        Map<String, String> counted = TraceHeaders.counted(headers);
        if (counted.size() > MAX_HEADERS || Json.bytes(counted).length > MAX_HEADER_BYTES) {
            field.checked(() -> {
                throw Problems.tooLarge("it may hold " + MAX_HEADERS + " entries and " + MAX_HEADER_BYTES + " bytes");
            });
        }
        return Collections.unmodifiableMap(headers);
    }

    private Payload payload(Field task) {
        Field json = task.get("payload");
        Field binary = task.get("payload_base64");
        if (!binary.present()) {
            return new Payload(
                    json.present() ? json.checked(() -> limits.document("it", json.json())) : new byte[0], false);
        }
        if (json.present()) {
            throw binary.refuse("can't be given beside payload");
        }
        try {
            byte[] bytes = Base64.getDecoder().decode(binary.text());
            return new Payload(binary.checked(() -> limits.sized("it", bytes)), true);
        } catch (IllegalArgumentException e) {
            throw binary.refuse("is not base64: " + Problems.describe(e));
        }
    }

    private Terms terms(Field task, long now) {
        if (task.get("delay").present() && task.get("run_at").present()) {
            throw task.get("run_at").refuse("can't be given beside delay");
        }
        Optional<Instant> due = task.get("delay")
                .optional(delay -> delay.duration(Duration.ZERO, Durations.MAX))
                .filter(delay -> !delay.isZero())
                // Both round up to a whole millisecond, so that no task starts early.
                .map(delay -> Instant.ofEpochMilli(now + 1).plus(delay))
                .or(() -> task.get("run_at")
                        .optional(time -> Instant.ofEpochMilli(
                                time.time().plusNanos(999_999).toEpochMilli())));
        Optional<Instant> expires = task.get("expires_at").optional(Field::time);
        // One that has expired already is taken, as a retry of a submit may be, and ends as expired. The due time
        // may have been rounded up.
        long end = expires.map(Instant::toEpochMilli).orElse(Long.MAX_VALUE);
        if (end > now && due.isPresent() && end < due.get().toEpochMilli() - 1) {
            throw task.get("expires_at")
                    .refuse("is before the task is due, at " + due.get() + ", so it could never run");
        }
        return new Terms(
                task.get("dedupe_key").optional(key -> key.id(limits)).orElse(null),
                due.filter(time -> time.toEpochMilli() > now).orElse(null),
                expires.orElse(null),
                task.get("timeout")
                        .optional(timeout -> timeout.duration(Duration.ofMillis(1), QueueJson.MAX_TIMEOUT))
                        .orElse(null),
                task.get("max_attempts")
                        .optional(attempts -> attempts.integer(1, QueueJson.MAX_ATTEMPTS))
                        .orElse(null));
    }
}
