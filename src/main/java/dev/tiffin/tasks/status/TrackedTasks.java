package dev.tiffin.tasks.status;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.waiting.TaskWaiters;
import dev.tiffin.tasks.waiting.TaskWaiters.Snapshot;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Looks up, waits for and cancels tracked tasks, for HTTP, the bridge and Java code in the node. Safe on any thread. */
public record TrackedTasks(
        QueueRegistry queues,
        TaskStatusStore statuses,
        TaskSignals signals,
        TaskWaiters waiters,
        RequestLimits limits,
        Clock clock) {
    public static final Duration MAX_WAIT = TaskWaiters.MAX_WAIT;

    /** Answers as soon as the task has ended, or with its state once {@code wait} has passed or the node drains. */
    public Future<TaskStatusView> status(String queueName, String id, Duration wait) {
        return await(
                        CallerIdentity.TRUSTED,
                        queueName,
                        id,
                        wait,
                        Promise.promise().future())
                .compose(Supplier::get);
    }

    /**
     * The same in two steps, for a caller whose reply needs memory: the wait, and then the read that it gives. A read that
     * is run again goes to the store, so that no result is held while its reply waits for room.
     */
    public Future<Supplier<Future<TaskStatusView>>> await(
            CallerIdentity caller, String queueName, String id, Duration wait, Future<?> stopWaiting) {
        if (wait.isNegative() || wait.compareTo(MAX_WAIT) > 0) {
            return Future.failedFuture(
                    Problems.field(400, "/wait", "must be from 0s to " + Durations.format(MAX_WAIT)));
        }
        AtomicReference<@Nullable Snapshot> awaited = new AtomicReference<>();
        Supplier<Future<TaskStatusView>> read = () -> Optional.ofNullable(awaited.getAndSet(null))
                .map(Future::succeededFuture)
                .orElseGet(() -> queue(queueName, id).compose(queue -> read(statuses, queue, id)))
                .map(found -> show(found.queue(), id, found.status()));
        if (wait.isZero()) {
            return Future.succeededFuture(read);
        }
        // Without auth every caller has one name, and only the queue tells teams apart.
        String share = queueName + "/" + caller.name();
        return waiters.await(share, () -> queue(queueName, id), id, wait, stopWaiting)
                .map(found -> {
                    awaited.set(found);
                    return read;
                });
    }

    /** How {@link TaskWaiters} read. A queue may be purged or deleted while they wait. */
    public static TaskWaiters.StatusReader reader(QueueRegistry queues, TaskStatusStore statuses) {
        return (before, id) -> queues.withId(before.id())
                .map(queue ->
                        queue.orElseThrow(() -> Problems.notFound("queue " + before.name() + " has been deleted")))
                .compose(queue -> read(statuses, queue, id));
    }

    private static Future<Snapshot> read(TaskStatusStore statuses, QueueSpec queue, String id) {
        return statuses.get(queue, id)
                .map(status -> new Snapshot(queue, status.orElseThrow(() -> TaskStatusView.unknown(queue, id))));
    }

    /** It fails with a 409 if the task has ended otherwise. */
    public Future<TaskStatusView> cancel(String queueName, String id) {
        return queue(queueName, id).compose(queue -> cancel(queue, id));
    }

    private Future<TaskStatusView> cancel(QueueSpec queue, String id) {
        return statuses.cancel(queue, id).compose(stored -> {
            TaskStatus status = stored.orElseThrow(() -> TaskStatusView.unknown(queue, id));
            TaskStatusView.requireCancelled(id, status);
            // One that has never started is caught as it is about to. One that has may be running, or holding its key,
            // and so may an earlier submit of the id.
            boolean mayHaveStarted = status.attempts() > 0 || status.turn() > 1;
            Future<?> signalled = mayHaveStarted ? signals.cancel(queue, id, status.turn()) : Future.succeededFuture();
            return signalled.map(sent -> show(queue, id, status));
        });
    }

    private Future<QueueSpec> queue(String name, String id) {
        return Futures.attempt(() -> {
            limits.checkId("the task id", id);
            return queues.require(name);
        });
    }

    private TaskStatusView show(QueueSpec queue, String id, TaskStatus status) {
        return TaskStatusView.of(queue, id, status, clock.millis());
    }
}
