package dev.tiffin.tasks.partition;

import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.status.DedupeKeyStore;
import io.vertx.core.Future;

/** Frees the de-duplication key of a task that holds it until it has ended. */
public record DedupeKeyStep(DedupeKeyStore keys) implements TaskEndStep {
    @Override
    public boolean appliesTo(TaskRecord task) {
        return task.holdsKeyUntilEnded();
    }

    @Override
    public Future<?> store(QueueSpec queue, TaskRecord task, TaskOutcome outcome) {
        return keys.recordEnd(queue, task);
    }
}
