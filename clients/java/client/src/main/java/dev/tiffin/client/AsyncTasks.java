package dev.tiffin.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.ClientObserver;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskPage;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.api.WaitingTask;
import dev.tiffin.client.transport.CallRequest;
import dev.tiffin.client.transport.Transport;
import dev.tiffin.platform.calls.BatchResultJson;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.calls.CallResults;
import dev.tiffin.platform.calls.Completions;
import dev.tiffin.platform.calls.SubmitRules;
import dev.tiffin.platform.calls.TaskEndWait;
import dev.tiffin.platform.calls.TaskListJson;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The calls of {@link BlockingTasks}, which never block. A future fails with a {@link TiffinException}. It completes on the
 * client's own thread, so give a callback that blocks an executor.
 */
public class AsyncTasks {
    private final Transport transport;
    private final ValueCodec codec;
    private final ObservedCalls calls;

    AsyncTasks(Transport transport, ValueCodec codec, ClientObserver observer) {
        this.transport = transport;
        this.codec = codec;
        this.calls = new ObservedCalls(observer);
    }

    /** Submits to one queue reach it in the order in which they were made, and travel in batches under load. */
    public CompletableFuture<String> submit(Task<?> task) {
        return submit(List.of(task), ids -> ids.path(0).asText());
    }

    public CompletableFuture<List<String>> submitAll(List<? extends Task<?>> tasks) {
        return tasks.isEmpty()
                ? CompletableFuture.completedFuture(List.of())
                : submit(tasks, ids -> ids.valueStream().map(JsonNode::asText).toList());
    }

    private <T> CompletableFuture<T> submit(List<? extends Task<?>> tasks, Function<JsonNode, T> ids) {
        return calls.write("submit", tasks.get(0).type().queue(), trace -> {
            boolean repeatable = SubmitTraits.isRepeatable(tasks);
            List<? extends Task<?>> sent = repeatable && transport.repeatsCalls() ? withIds(tasks) : tasks;
            String queue = SubmitRules.queue(tasks);
            byte[] json = SubmitJson.tasks(sent, codec, trace);
            CallRequest request = CallRequest.submit(queue, json, tasks.size(), SubmitTraits.needs(tasks), repeatable);
            return transport.call(request).thenApply(reply -> ids.apply(reply.path("ids")));
        });
    }

    /** A node would give a repeated submit new ids, and the caller would get those of the copies that never run. */
    private static List<Task<?>> withIds(List<? extends Task<?>> tasks) {
        return tasks.stream()
                .<Task<?>>map(task -> task.id().isPresent()
                        ? task
                        : task.withId(UUID.randomUUID().toString()))
                .toList();
    }

    public CompletableFuture<TrackedTask> status(String queue, String id) {
        return calls.read("status", queue, () -> ask(queue, id, Duration.ZERO));
    }

    public CompletableFuture<TrackedTask> waitFor(String queue, String id, Duration timeout) {
        return calls.read(
                "wait", queue, () -> TaskEndWait.start(timeout, transport::nanoTime, wait -> ask(queue, id, wait)));
    }

    public <R> CompletableFuture<R> result(String queue, String id, Class<R> type, Duration timeout) {
        return calls.read("wait", queue, () -> {
            CompletableFuture<TrackedTask> ended =
                    TaskEndWait.start(timeout, transport::nanoTime, wait -> ask(queue, id, wait));
            CompletableFuture<R> result = ended.thenApply(task -> task.requireResult(type));
            Completions.onEnd(result, (value, failure) -> ended.cancel(false));
            return result;
        });
    }

    public CompletableFuture<TrackedTask> cancel(String queue, String id) {
        return change("cancel", CallAddressNames.CANCEL, queue, named(queue, id));
    }

    public CompletableFuture<TrackedTask> cancel(WaitingTask task) {
        return change("cancel", CallAddressNames.CANCEL, task.queue(), TaskListJson.target(task));
    }

    public CompletableFuture<TrackedTask> runNow(String queue, String id) {
        return change("run", TaskListJson.RUN, queue, named(queue, id));
    }

    public CompletableFuture<TrackedTask> runNow(WaitingTask task) {
        return change("run", TaskListJson.RUN, task.queue(), TaskListJson.target(task));
    }

    private CompletableFuture<TrackedTask> change(String operation, String address, String queue, ObjectNode body) {
        return calls.write(
                operation,
                queue,
                trace -> transport
                        .call(CallRequest.write(address, Json.bytes(body), true))
                        .thenApply(reply -> CallResults.status(reply, codec)));
    }

    /** Cancelling the future ends the search. */
    public CompletableFuture<TaskPage> list(TaskQuery query) {
        return calls.read("list", (String) query.parameters().get("queue"), () -> {
            CompletableFuture<TaskPage> result = new CompletableFuture<>();
            searchFrom(query, result);
            return result;
        });
    }

    private void searchFrom(TaskQuery query, CompletableFuture<TaskPage> result) {
        CompletableFuture<Void> step = transport
                .call(CallRequest.read(TaskListJson.LIST, TaskListJson.request(query), Duration.ZERO))
                .thenAccept(reply -> {
                    TaskPage page = TaskListJson.page(reply, codec);
                    if (page.items().isEmpty() && page.next().isPresent() && !result.isDone()) {
                        searchFrom(query.cursor(page.next().get()), result);
                    } else {
                        result.complete(page);
                    }
                });
        Completions.onEnd(step, (over, failure) -> {
            if (failure != null) {
                result.completeExceptionally(failure);
            }
        });
    }

    public CompletableFuture<BatchStatus> openBatch(String id, Task<?> then) {
        return openBatch(then, () -> batch(id));
    }

    public CompletableFuture<BatchStatus> openBatch(String id, Task<?> then, Duration timeout) {
        return openBatch(
                then, () -> batch(id).put("timeout", Durations.format(SubmitRules.wholeMillis("timeout", timeout))));
    }

    private CompletableFuture<BatchStatus> openBatch(Task<?> then, Supplier<ObjectNode> fields) {
        return changeBatch(
                "open_batch",
                CallAddressNames.OPEN_BATCH,
                () -> UserJson.append(fields.get(), "then", SubmitJson.next(then, codec)));
    }

    public CompletableFuture<BatchStatus> closeBatch(String id, long tasks) {
        return changeBatch(
                "close_batch",
                CallAddressNames.CLOSE_BATCH,
                () -> Json.bytes(batch(id).put("tasks", tasks)));
    }

    public CompletableFuture<BatchStatus> abandonBatch(String id) {
        return changeBatch("abandon_batch", CallAddressNames.ABANDON_BATCH, () -> Json.bytes(batch(id)));
    }

    public CompletableFuture<BatchStatus> batchStatus(String id) {
        return calls.read(
                "read_batch",
                null,
                () -> transport
                        .call(CallRequest.read(CallAddressNames.BATCH_STATUS, batch(id), Duration.ZERO))
                        .thenApply(BatchResultJson::read));
    }

    private CompletableFuture<BatchStatus> changeBatch(String operation, String address, Supplier<byte[]> body) {
        return calls.write(
                operation,
                null,
                trace -> transport
                        .call(CallRequest.write(address, body.get(), true))
                        .thenApply(BatchResultJson::read));
    }

    private static ObjectNode batch(String id) {
        return Json.object().put("id", id);
    }

    private CompletableFuture<TrackedTask> ask(String queue, String id, Duration wait) {
        ObjectNode body = named(queue, id);
        if (!wait.isZero()) {
            body.put("wait", Durations.format(wait));
        }
        return transport
                .call(CallRequest.read(CallAddressNames.STATUS, body, wait))
                .thenApply(reply -> CallResults.status(reply, codec));
    }

    private static ObjectNode named(String queue, String id) {
        return Json.object().put("queue", queue).put("id", id);
    }
}
