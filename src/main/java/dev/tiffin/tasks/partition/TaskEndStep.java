package dev.tiffin.tasks.partition;

import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;

/** Something that must be durable before a task counts as ended. It is called on event loops, so it must not block. */
public interface TaskEndStep {
    /** It is asked for every task that ends, so it must be cheap. */
    boolean appliesTo(TaskRecord task);

    /**
     * The outcome is one that {@linkplain TaskOutcome#ends ends} the task. A call that fails is made again. So is one that
     * succeeds, perhaps with another outcome, if its node dies before the commit.
     */
    Future<?> store(QueueSpec queue, TaskRecord task, TaskOutcome outcome);
}
