package dev.tiffin.tasks.batches;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.partition.TaskEndStep;
import dev.tiffin.tasks.submit.SubmitIdGenerator;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;

/** Makes members' ends durable. Safe on any thread. */
public record MemberEndWriter(MemberEndLog ends, TaskLogRouter logs, BatchMetrics metrics) implements TaskEndStep {

    @Override
    public boolean appliesTo(TaskRecord task) {
        return task.flow().batch() != null;
    }

    /** The end goes where the queue's new tasks go, so that it follows a move between clusters. */
    @Override
    public Future<?> store(QueueSpec queue, TaskRecord task, TaskOutcome outcome) {
        return MemberOutcome.of(outcome)
                .map(ended -> Futures.attempt(() -> write(logs.pick(queue, task), List.of(task), ended)))
                .orElse(Future.succeededFuture());
    }

    /** Counts as cancelled those of the tasks that are members. */
    public Future<Void> cancel(TaskLog log, List<TaskRecord> tasks) {
        return write(log, tasks, MemberOutcome.CANCELLED);
    }

    private Future<Void> write(TaskLog log, List<TaskRecord> tasks, MemberOutcome outcome) {
        List<MemberEnd> each = tasks.stream()
                .flatMap(task -> Optional.ofNullable(task.flow().batch())
                        .map(batch -> new MemberEnd(
                                batch,
                                EndedMember.of(task.id(), outcome),
                                SubmitIdGenerator.timeOf(task.history().token())))
                        .stream())
                .toList();
        return each.isEmpty()
                ? Future.succeededFuture()
                : ends.append(log.cluster(), each).onSuccess(stored -> each.forEach(metrics::ended));
    }
}
