package dev.tiffin.api;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which of a queue's waiting tasks to list. A task must pass every filter. Immutable: each method gives a new query. */
public final class TaskQuery {
    private final Map<String, Object> parameters;

    private TaskQuery(Map<String, Object> parameters) {
        this.parameters = Collections.unmodifiableMap(parameters);
    }

    /** The tasks that are in the queue. */
    public static TaskQuery queued(String queue) {
        return new TaskQuery(Map.of()).with("queue", queue).with("state", "queued");
    }

    /** The tasks that wait for their time, including retries of tasks with no key. */
    public static TaskQuery scheduled(String queue) {
        return queued(queue).with("state", "scheduled");
    }

    public TaskQuery id(String id) {
        return with("id", id);
    }

    public TaskQuery name(String name) {
        return with("name", name);
    }

    public TaskQuery key(String key) {
        return with("key", key);
    }

    public TaskQuery group(String group) {
        return with("group", group);
    }

    /** Due before this time, and not at it. */
    public TaskQuery dueBefore(Instant time) {
        return with("due_before", time.toString());
    }

    /** Due at this time or after it. */
    public TaskQuery dueAfter(Instant time) {
        return with("due_after", time.toString());
    }

    /** The most tasks on a page, from 1 to 1,000. It is 100 by default. */
    public TaskQuery limit(int limit) {
        return with("limit", limit);
    }

    /** Goes on from a page's {@link TaskPage#next}. Keep the filters as they were. */
    public TaskQuery cursor(String cursor) {
        return with("cursor", cursor);
    }

    /** What has been set, by its name on the bridge. {@code limit} is an {@code Integer}, and the rest are texts. */
    public Map<String, Object> parameters() {
        return parameters;
    }

    private TaskQuery with(String name, Object value) {
        Map<String, Object> more = new LinkedHashMap<>(parameters);
        more.put(name, requireNonNull(value, name));
        return new TaskQuery(more);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TaskQuery that && parameters.equals(that.parameters);
    }

    @Override
    public int hashCode() {
        return parameters.hashCode();
    }

    @Override
    public String toString() {
        return parameters.toString();
    }
}
