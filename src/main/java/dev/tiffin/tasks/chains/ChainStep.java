package dev.tiffin.tasks.chains;

import dev.tiffin.platform.telemetry.TraceFields;
import dev.tiffin.tasks.model.ChainLink;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.partition.TaskEndStep;
import dev.tiffin.tasks.status.TaskStatusStore;
import dev.tiffin.tasks.submit.TaskForwarder;
import io.vertx.core.Future;

/** Submits the next task of one that is done or dead. Safe on any thread. */
public record ChainStep(TaskStatusStore statuses, TaskForwarder forwarder) implements TaskEndStep {
    @Override
    public boolean appliesTo(TaskRecord task) {
        return task.flow().hasNextTask();
    }

    @Override
    public Future<?> store(QueueSpec queue, TaskRecord task, TaskOutcome outcome) {
        return ChainLink.after(task, outcome)
                .map(link -> forwardUnlessCancelled(queue, task, link))
                .orElse(Future.succeededFuture());
    }

    /** A cancel may be stored while the task runs, and reach its node too late. It must still end the chain. */
    private Future<Void> forwardUnlessCancelled(QueueSpec queue, TaskRecord task, ChainLink link) {
        Future<Boolean> goesOn = task.tracked() ? statuses.recordEnding(queue, task) : Future.succeededFuture(true);
        return goesOn.compose(yes -> yes
                ? forwarder.forward(link.next(), link.parent(), TraceFields.among(task.headers()))
                : Future.succeededFuture());
    }
}
