package dev.tiffin.tasks.model;

import dev.tiffin.api.Priority;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import org.jspecify.annotations.Nullable;

/** What a status keeps and shows of its task's flow. A null is a field that is not set. */
public record FlowSummary(
        @Nullable Priority priority,
        @Nullable String group,
        @Nullable String batch,
        TrackedTask.@Nullable Next then,
        TrackedTask.@Nullable Next onDead) {
    private static final FlowSummary EMPTY = new FlowSummary(null, null, null, null, null);

    /** Null if there is nothing to show. */
    public static @Nullable FlowSummary of(TaskFlow flow) {
        Priority priority = flow.priority() == Priority.NORMAL ? null : flow.priority();
        FlowSummary summary = new FlowSummary(priority, flow.group(), flow.batch(), of(flow.then()), of(flow.onDead()));
        return summary.equals(EMPTY) ? null : summary;
    }

    private static TrackedTask.@Nullable Next of(@Nullable NextTask next) {
        return next == null
                ? null
                : new TrackedTask.Next(next.queue(), next.task().id());
    }
}
