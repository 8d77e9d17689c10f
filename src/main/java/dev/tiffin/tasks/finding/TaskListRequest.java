package dev.tiffin.tasks.finding;

import dev.tiffin.platform.input.RequestField;
import dev.tiffin.tasks.model.TaskFilter;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call for one page of waiting tasks, from HTTP, the bridge or Java. */
public record TaskListRequest(
        String queue,
        WaitingState state,
        TaskFilter filter,
        @Nullable String cursor,
        int limit) {
    public static final int MAX_LIMIT = 1000;
    private static final int DEFAULT_LIMIT = 100;
    private static final String[] FIELDS = Stream.concat(
                    Stream.of("queue", "state", "cursor", "limit"), TaskFilter.FIELDS.stream())
            .toArray(String[]::new);

    public static TaskListRequest parse(RequestField fields) {
        fields.object(FIELDS);
        if (!fields.get("state").isPresent()) {
            throw fields.get("state").refuse("is required: queued or scheduled");
        }
        return new TaskListRequest(
                fields.get("queue").text(),
                fields.get("state").oneOf(WaitingState.class),
                TaskFilter.parse(fields),
                fields.get("cursor").optional(RequestField::text).orElse(null),
                fields.get("limit")
                        .optional(limit -> limit.integer(1, MAX_LIMIT))
                        .orElse(DEFAULT_LIMIT));
    }
}
