package dev.tiffin.tasks.submit;

import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TaskPage;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.WaitingTask;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.calls.CallResults;
import dev.tiffin.platform.calls.PartialBatchSubmitter;
import dev.tiffin.platform.calls.SubmitRules;
import dev.tiffin.platform.calls.TaskEndWait;
import dev.tiffin.platform.calls.TaskListJson;
import dev.tiffin.platform.calls.TaskRequest;
import dev.tiffin.platform.calls.UserValues;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.finding.TaskFinder;
import dev.tiffin.tasks.finding.TaskListRequest;
import dev.tiffin.tasks.finding.WaitingTaskActions;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.status.TaskStatusView;
import dev.tiffin.tasks.status.TrackedTasks;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The {@link TaskClient} of code that runs inside a node. Only a {@code system} one may submit to Tiffin's own queues. */
public record LocalTaskClient(
        Vertx vertx,
        TaskSubmitter submitter,
        TrackedTasks tracked,
        TaskFinder finder,
        WaitingTaskActions actions,
        BatchCalls batches,
        RequestLimits limits,
        Clock clock,
        boolean system)
        implements TaskClient, PartialBatchSubmitter {

    @Override
    public Future<List<String>> submitAll(List<? extends Task<?>> tasks) {
        if (tasks.isEmpty()) {
            return Future.succeededFuture(List.of());
        }
        return submitter.submitAs(CallerIdentity.TRUSTED, tasks.get(0).type().queue(), () -> accept(tasks));
    }

    @Override
    public Future<List<Future<Void>>> submitEach(List<? extends Task<?>> tasks) {
        return submitter.submitEach(tasks.get(0).type().queue(), () -> accept(tasks));
    }

    @Override
    public Future<TrackedTask> status(String queue, String id) {
        return Futures.onCallerContext(vertx, ask(queue, id, Duration.ZERO));
    }

    @Override
    public Future<TrackedTask> waitFor(String queue, String id, Duration timeout) {
        return Futures.attempt(() -> Futures.onCallerContext(
                vertx,
                TaskEndWait.start(
                        timeout, System::nanoTime, wait -> ask(queue, id, wait).toCompletionStage())));
    }

    @Override
    public Future<TrackedTask> cancel(String queue, String id) {
        return changed(actions.cancel(queue, id, null));
    }

    @Override
    public Future<TrackedTask> cancel(WaitingTask task) {
        return changed(actions.cancel(task.queue(), task.id(), task.ref()));
    }

    @Override
    public Future<TrackedTask> runNow(String queue, String id) {
        return changed(actions.runNow(queue, id, null));
    }

    @Override
    public Future<TrackedTask> runNow(WaitingTask task) {
        return changed(actions.runNow(task.queue(), task.id(), task.ref()));
    }

    private Future<TrackedTask> changed(Future<TaskStatusView> change) {
        return Futures.onCallerContext(vertx, change).map(LocalTaskClient::shown);
    }

    /** The page goes through its bytes, since its payloads are spliced in as they were stored. */
    @Override
    public Future<TaskPage> list(TaskQuery query) {
        return Futures.attempt(() -> Futures.onCallerContext(
                        vertx, finder.list(TaskListRequest.parse(RequestField.root(TaskListJson.request(query))))))
                .map(page -> TaskListJson.page(Json.parse(Json.bytes(page)), UserValues.CODEC));
    }

    @Override
    public Future<BatchStatus> openBatch(String id, Task<?> then) {
        return batches.open(id, then, null);
    }

    @Override
    public Future<BatchStatus> openBatch(String id, Task<?> then, Duration timeout) {
        return batches.open(id, then, timeout);
    }

    @Override
    public Future<BatchStatus> closeBatch(String id, long tasks) {
        return batches.close(id, tasks);
    }

    @Override
    public Future<BatchStatus> batchStatus(String id) {
        return batches.status(id);
    }

    @Override
    public Future<BatchStatus> abandonBatch(String id) {
        return batches.abandon(id);
    }

    private Future<TrackedTask> ask(String queue, String id, Duration wait) {
        return Futures.attempt(() -> tracked.status(queue, id, wait)).map(LocalTaskClient::shown);
    }

    private static TrackedTask shown(TaskStatusView status) {
        return CallResults.status(status.json(), UserValues.CODEC);
    }

    /** A refusal points where it would in the JSON array of these tasks. */
    List<TaskRecord> accept(List<? extends Task<?>> tasks) {
        String queue = SubmitRules.queue(tasks);
        if (!system) {
            QueueRegistry.requireUserQueue(queue);
        }
        limits.checkEntryCount("tasks", tasks.size());
        TaskValidator validator = new TaskValidator(limits, clock.millis());
        List<TaskRecord> accepted = new ArrayList<>();
        for (TaskRequest task : TaskRequest.allOf(tasks)) {
            RequestField place = RequestField.root(MissingNode.getInstance()).get(Integer.toString(accepted.size()));
            accepted.add(validator.accept(queue, task, place));
        }
        return accepted;
    }
}
