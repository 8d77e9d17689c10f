package dev.tiffin.tasks.submit;

import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.Task;
import io.vertx.core.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What {@link LocalTaskClient} needs for its calls on batches. */
public interface BatchCalls {
    /** A null {@code timeout} is the default. */
    Future<BatchStatus> open(String id, Task<?> then, @Nullable Duration timeout);

    Future<BatchStatus> close(String id, long tasks);

    Future<BatchStatus> status(String id);

    Future<BatchStatus> abandon(String id);
}
