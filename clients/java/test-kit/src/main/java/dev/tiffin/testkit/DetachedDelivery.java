package dev.tiffin.testkit;

import dev.tiffin.api.Delivery;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TaskType;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** A delivery that belongs to no queue, for a test that calls its handler itself. */
record DetachedDelivery<T>(
        String id, Task<T> task, int attempt, int maxAttempts, Instant deadline, Optional<TaskParent> parent)
        implements Delivery<T> {
    @Override
    public TaskType<T> type() {
        return task.type();
    }

    @Override
    public T payload() {
        return task.payload();
    }

    @Override
    public Optional<String> key() {
        return task.key();
    }

    @Override
    public Map<String, String> headers() {
        return task.headers();
    }

    @Override
    public Priority priority() {
        return task.priority();
    }

    @Override
    public Optional<String> group() {
        return task.group();
    }

    @Override
    public void extend() {}

    @Override
    public boolean stopRequested() {
        return false;
    }
}
