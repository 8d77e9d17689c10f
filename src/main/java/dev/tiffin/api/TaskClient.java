package dev.tiffin.api;

import io.vertx.core.Future;
import java.util.List;

/**
 * Submits tasks. It is safe on any thread and never blocks. A future succeeds only once Kafka has the tasks, and fails
 * within its deadline with a {@link TiffinException} that says whether they may have been stored.
 */
public interface TaskClient {

    /** Returns the task's id. */
    default Future<String> submit(Task<?> task) {
        return submitAll(List.of(task)).map(ids -> ids.get(0));
    }

    /** Returns the ids in order. The tasks must share a queue, and one invalid task refuses them all. */
    Future<List<String>> submitAll(List<? extends Task<?>> tasks);
}
