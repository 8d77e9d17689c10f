package dev.tiffin.client;

import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TaskPage;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.WaitingTask;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The client's task calls with Vert.x's futures. It is internal, and may change. */
public final class VertxTaskClient implements TaskClient {
    private final AsyncTasks tasks;
    private final CallerContext context;

    public VertxTaskClient(TiffinConnection connection, @Nullable Vertx vertx) {
        this.tasks = connection.tasks().async();
        this.context = new CallerContext(vertx);
    }

    @Override
    public Future<String> submit(Task<?> task) {
        return context.of(tasks.submit(task));
    }

    @Override
    public Future<List<String>> submitAll(List<? extends Task<?>> all) {
        return context.of(tasks.submitAll(all));
    }

    @Override
    public Future<TrackedTask> status(String queue, String id) {
        return context.of(tasks.status(queue, id));
    }

    @Override
    public Future<TrackedTask> waitFor(String queue, String id, Duration timeout) {
        return context.of(tasks.waitFor(queue, id, timeout));
    }

    @Override
    public Future<TrackedTask> cancel(String queue, String id) {
        return context.of(tasks.cancel(queue, id));
    }

    @Override
    public Future<TrackedTask> cancel(WaitingTask task) {
        return context.of(tasks.cancel(task));
    }

    @Override
    public Future<TrackedTask> runNow(String queue, String id) {
        return context.of(tasks.runNow(queue, id));
    }

    @Override
    public Future<TrackedTask> runNow(WaitingTask task) {
        return context.of(tasks.runNow(task));
    }

    @Override
    public Future<TaskPage> list(TaskQuery query) {
        return context.of(tasks.list(query));
    }

    @Override
    public Future<BatchStatus> openBatch(String id, Task<?> then) {
        return context.of(tasks.openBatch(id, then));
    }

    @Override
    public Future<BatchStatus> openBatch(String id, Task<?> then, Duration timeout) {
        return context.of(tasks.openBatch(id, then, timeout));
    }

    @Override
    public Future<BatchStatus> closeBatch(String id, long members) {
        return context.of(tasks.closeBatch(id, members));
    }

    @Override
    public Future<BatchStatus> batchStatus(String id) {
        return context.of(tasks.batchStatus(id));
    }

    @Override
    public Future<BatchStatus> abandonBatch(String id) {
        return context.of(tasks.abandonBatch(id));
    }
}
