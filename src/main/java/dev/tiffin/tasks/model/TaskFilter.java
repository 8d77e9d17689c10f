package dev.tiffin.tasks.model;

import dev.tiffin.platform.input.RequestField;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which tasks a list shows. A null takes any. {@code dueAfter} includes its own time, and {@code dueBefore} doesn't. */
public record TaskFilter(
        @Nullable String id,
        @Nullable String name,
        @Nullable String key,
        @Nullable String group,
        @Nullable Instant dueBefore,
        @Nullable Instant dueAfter) {

    public static final List<String> FIELDS = List.of("id", "name", "key", "group", "due_before", "due_after");
    public static final TaskFilter ALL = new TaskFilter(null, null, null, null, null, null);

    /** From an object with any of the {@link #FIELDS}. */
    public static TaskFilter parse(RequestField fields) {
        Instant before = fields.get("due_before").optional(RequestField::time).orElse(null);
        Instant after = fields.get("due_after").optional(RequestField::time).orElse(null);
        if (before != null && after != null && before.isBefore(after)) {
            throw fields.get("due_before").refuse("is earlier than due_after, so no task could match");
        }
        return new TaskFilter(
                text(fields, "id"), text(fields, "name"), text(fields, "key"), text(fields, "group"), before, after);
    }

    private static @Nullable String text(RequestField fields, String name) {
        return fields.get(name).optional(RequestField::text).orElse(null);
    }

    public boolean matches(TaskRecord task, long dueAt) {
        return matches(task.id(), task.name(), task.key(), task.flow().group(), dueAt);
    }

    public boolean matches(
            String taskId, String taskName, @Nullable String taskKey, @Nullable String taskGroup, long dueAt) {
        return (id == null || id.equals(taskId))
                && (name == null || name.equals(taskName))
                && (key == null || key.equals(taskKey))
                && (group == null || group.equals(taskGroup))
                && (dueBefore == null || dueAt < dueBefore.toEpochMilli())
                && (dueAfter == null || dueAt >= dueAfter.toEpochMilli());
    }
}
