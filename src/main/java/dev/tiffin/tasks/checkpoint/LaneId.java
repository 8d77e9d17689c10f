package dev.tiffin.tasks.checkpoint;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.TaskRecord;
import org.jspecify.annotations.Nullable;

/** A lane is a queue's tasks that have one priority, one group and one name. Whatever holds back one of them holds back all. */
public record LaneId(Priority priority, @Nullable String group, String name) {
    public static LaneId of(TaskRecord task) {
        return new LaneId(task.flow().priority(), task.flow().group(), task.name());
    }

    public LaneId withoutGroup() {
        return new LaneId(priority, null, name);
    }

    /** It is stored, so it can never change. With no priority and no group it is the name's own. */
    public long hash() {
        long ofGroup = group == null ? 0 : Long.rotateLeft(Checkpoint.hash(group), 21);
        return Checkpoint.hash(name, priority) ^ ofGroup;
    }
}
