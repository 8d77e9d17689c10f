package dev.tiffin.client;

import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskPage;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.WaitingTask;
import java.time.Duration;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Submits tasks and follows them. It is safe on any thread. A call ends within the client's deadline, beyond the time that it was
 * asked to wait, and fails with a {@link TiffinException}. A status or a wait needs a tracked task.
 */
public class BlockingTasks {
    private final AsyncTasks async;

    BlockingTasks(AsyncTasks async) {
        this.async = async;
    }

    /** The same calls, with futures. */
    public AsyncTasks async() {
        return async;
    }

    /** Returns the task's id, once Kafka has the task. */
    public String submit(Task<?> task) {
        return BlockingCalls.write(() -> async.submit(task));
    }

    /** Returns the ids in order. The tasks must share a queue, and one invalid task refuses them all. */
    public List<String> submitAll(List<? extends Task<?>> tasks) {
        return BlockingCalls.write(() -> async.submitAll(tasks));
    }

    /** Fails with 404 if the queue has no status for this id. */
    public TrackedTask status(String queue, String id) {
        return BlockingCalls.read(() -> async.status(queue, id));
    }

    /** Returns as soon as the task has ended, or with its state at the time-out. The wait outlasts a node's restart. */
    public TrackedTask waitFor(String queue, String id, Duration timeout) {
        return BlockingCalls.read(() -> async.waitFor(queue, id, timeout));
    }

    /** Waits for the handler's result. Fails with 408 at the time-out, and with 409 if the task ends without one. */
    public <R> R result(String queue, String id, Class<R> type, Duration timeout) {
        return BlockingCalls.read(() -> async.result(queue, id, type, timeout));
    }

    /** The task won't start, and its handler is told to stop. Fails with 409 if it has already ended some other way. */
    public TrackedTask cancel(String queue, String id) {
        return BlockingCalls.write(() -> async.cancel(queue, id));
    }

    /** Cancels this task alone, whatever others have its id. */
    public TrackedTask cancel(WaitingTask task) {
        return BlockingCalls.write(() -> async.cancel(task));
    }

    /** Makes the scheduled tasks with this id due now. Fails with 404 if none waits. */
    public TrackedTask runNow(String queue, String id) {
        return BlockingCalls.write(() -> async.runNow(queue, id));
    }

    public TrackedTask runNow(WaitingTask task) {
        return BlockingCalls.write(() -> async.runNow(task));
    }

    /** The next page that holds a task, or else the last. The client's deadline is for each page that it passes. */
    public TaskPage list(TaskQuery query) {
        return BlockingCalls.read(() -> async.list(query));
    }

    /** All the tasks that match, in no set order. The stream asks for each page as it is needed. */
    public Stream<WaitingTask> find(TaskQuery query) {
        return StreamSupport.stream(
                Spliterators.spliteratorUnknownSize(new PagedTasks(query, this::list), Spliterator.ORDERED), false);
    }

    /** Opens a batch, which submits {@code then} once it is closed and all its members have ended. Safe to repeat. */
    public BatchStatus openBatch(String id, Task<?> then) {
        return BlockingCalls.write(() -> async.openBatch(id, then));
    }

    /** The same for a batch that is abandoned unless it is done within {@code timeout}. */
    public BatchStatus openBatch(String id, Task<?> then, Duration timeout) {
        return BlockingCalls.write(() -> async.openBatch(id, then, timeout));
    }

    /** Says how many different members the batch has. Fails with 409 if it was closed with another number. */
    public BatchStatus closeBatch(String id, long tasks) {
        return BlockingCalls.write(() -> async.closeBatch(id, tasks));
    }

    /** Fails with 404 if there is no such batch. */
    public BatchStatus batchStatus(String id) {
        return BlockingCalls.read(() -> async.batchStatus(id));
    }

    /** The batch will have no callback, though its members still run. Fails with 409 if it is done. */
    public BatchStatus abandonBatch(String id) {
        return BlockingCalls.write(() -> async.abandonBatch(id));
    }
}
