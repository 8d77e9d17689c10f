package dev.tiffin.tasks.debounce;

import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.metrics.TaskMetrics;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.status.TaskStatusStore;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;

/** Where a node puts the tasks that leave the debounce topic. Safe on any thread. */
public record DebouncedTaskSink(QueueRegistry queues, TaskLogRouter logs, TaskStatusStore statuses, TaskMetrics metrics)
        implements DebounceStepWriter.Tasks {

    @Override
    public Future<Optional<QueueSpec>> queue(String id) {
        return queues.withId(id);
    }

    @Override
    public Future<Void> store(QueueSpec queue, TaskRecord task) {
        return logs.storeEach(queue, List.of(task)).get(0);
    }

    @Override
    public Future<Void> endSuperseded(QueueSpec queue, TaskRecord task, String byId) {
        Future<Void> recorded = task.tracked()
                ? statuses.recordOutcome(queue, task, TaskOutcome.Dropped.supersededBy(byId))
                : Future.succeededFuture();
        return recorded.onSuccess(stored -> metrics.of(queue).superseded(task));
    }
}
