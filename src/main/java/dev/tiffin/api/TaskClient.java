package dev.tiffin.api;

import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/**
 * Submits tasks, and follows those of tracked queues. It is safe on any thread and never blocks. A submit succeeds only
 * once Kafka has the tasks, and fails within its deadline with a {@link TiffinException} that says whether they may have been stored.
 */
public interface TaskClient {

    /** Returns the task's id. */
    default Future<String> submit(Task<?> task) {
        return submitAll(List.of(task)).map(ids -> ids.get(0));
    }

    /** Returns the ids in order. The tasks must share a queue, and one invalid task refuses them all. */
    Future<List<String>> submitAll(List<? extends Task<?>> tasks);

    /** Fails with 404 if the queue has no status for this id. */
    default Future<TrackedTask> status(String queue, String id) {
        return notImplemented();
    }

    /** Completes as soon as the task has ended, or with its state at the time-out. */
    default Future<TrackedTask> waitFor(String queue, String id, Duration timeout) {
        return notImplemented();
    }

    /** Waits for the handler's result. Fails with 408 at the time-out, and with 409 if the task ends without one. */
    default <R> Future<R> result(String queue, String id, Class<R> type, Duration timeout) {
        return waitFor(queue, id, timeout).map(task -> task.requireResult(type));
    }

    /** The task won't start, and its handler is told to stop. Fails with 409 if it has already ended some other way. */
    default Future<TrackedTask> cancel(String queue, String id) {
        return notImplemented();
    }

    /** Cancels this task alone, whatever others have its id. */
    default Future<TrackedTask> cancel(WaitingTask task) {
        return notImplemented();
    }

    /** Makes the scheduled tasks with this id due now. Fails with 404 if none waits. */
    default Future<TrackedTask> runNow(String queue, String id) {
        return notImplemented();
    }

    /** Makes this task alone due now. */
    default Future<TrackedTask> runNow(WaitingTask task) {
        return notImplemented();
    }

    /** One page of the waiting tasks that match, whether or not they are tracked. */
    default Future<TaskPage> list(TaskQuery query) {
        return notImplemented();
    }

    /** Opens a batch, which submits {@code then} once it is closed and all its members have ended. Safe to repeat. */
    default Future<BatchStatus> openBatch(String id, Task<?> then) {
        return notImplemented();
    }

    /** The same for a batch that is abandoned unless it is done within {@code timeout}, in place of 30 days. */
    default Future<BatchStatus> openBatch(String id, Task<?> then, Duration timeout) {
        return notImplemented();
    }

    /** Says how many different members the batch has. Fails with 409 if it was closed with another number. */
    default Future<BatchStatus> closeBatch(String id, long tasks) {
        return notImplemented();
    }

    /** Fails with 404 if there is no such batch. */
    default Future<BatchStatus> batchStatus(String id) {
        return notImplemented();
    }

    /** The batch will have no callback, though its members still run. Fails with 409 if they have all ended. */
    default Future<BatchStatus> abandonBatch(String id) {
        return notImplemented();
    }

    /** For an implementation that is older than the call. Tiffin's own have them all. */
    private <T> Future<T> notImplemented() {
        return Future.failedFuture(new TiffinException(501, getClass().getName() + " does not implement this call"));
    }
}
