package dev.tiffin.tasks.finding;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.model.TaskStatus.State;
import dev.tiffin.tasks.model.Withdrawal;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.status.TaskSignals;
import dev.tiffin.tasks.status.TaskStatusStore;
import dev.tiffin.tasks.status.TaskStatusView;
import dev.tiffin.tasks.status.TrackedTasks;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cancels tasks or runs them now, tracked or not, for HTTP, the bridge and Java code in the node. Without a {@code ref} a
 * call takes every waiting task with the id, and answers for the latest. Safe on any thread.
 */
public record WaitingTaskActions(
        QueueRegistry queues,
        TaskFinder finder,
        TaskWithdrawer withdrawer,
        TrackedTasks tracked,
        TaskStatusStore statuses,
        TaskSignals signals,
        RequestLimits limits,
        Clock clock) {

    private static final int AT_ONCE = 16;

    public Future<TaskStatusView> cancel(String queueName, String id, @Nullable String ref) {
        return asWrite(() -> {
            if (ref != null) {
                return onFound(queueName, id, ref, this::cancelFound);
            }
            limits.checkId("the task id", id);
            // A search would make each miss of a tracked queue cost seconds.
            return queues.require(queueName)
                    .compose(queue -> queue.track()
                            ? cancelTracked(queue, id)
                            : statuses.get(queue, id).compose(status -> cancelAny(queue, id, status.orElse(null))));
        });
    }

    private Future<TaskStatusView> cancelTracked(QueueSpec queue, String id) {
        return tracked.cancel(queue.name(), id)
                .compose(cancelled ->
                        withdrawIfDelayed(queue, id).otherwiseEmpty().map(cancelled));
    }

    /** A status that has ended says nothing of a later submit of the id that isn't tracked. It answers if the search can't. */
    private Future<TaskStatusView> cancelAny(QueueSpec queue, String id, @Nullable TaskStatus status) {
        if (status == null) {
            return onFound(queue.name(), id, null, this::cancelFound);
        }
        if (!status.state().isFinal()) {
            return cancelTracked(queue, id);
        }
        return finder.withId(queue, id, null)
                .compose(
                        found -> {
                            List<FoundTask> untracked = found.stream()
                                    .filter(each -> !each.task().tracked())
                                    .toList();
                            return untracked.isEmpty()
                                    ? cancelTracked(queue, id)
                                    : cancelFound(queue, untracked).map(views -> views.get(views.size() - 1));
                        },
                        failure -> Problems.of(failure).status() == 422
                                ? cancelTracked(queue, id)
                                : Future.failedFuture(failure));
    }

    public Future<TaskStatusView> runNow(String queueName, String id, @Nullable String ref) {
        return asWrite(() -> onFound(queueName, id, ref, this::runFound));
    }

    private static <T> Future<T> asWrite(Supplier<Future<T>> call) {
        return Futures.attempt(call).recover(failure -> Future.failedFuture(Problems.ofWrite(failure)));
    }

    private Future<TaskStatusView> onFound(
            String queueName,
            String id,
            @Nullable String refText,
            BiFunction<QueueSpec, List<FoundTask>, Future<List<TaskStatusView>>> action) {
        limits.checkId("the task id", id);
        TaskRef ref = refText == null ? null : TaskRef.parse(refText);
        return queues.requireLatest(queueName)
                .compose(queue -> finder.withId(queue, id, ref).compose(found -> {
                    if (found.isEmpty()) {
                        throw FoundTask.notWaiting(queue, id, ref);
                    }
                    Comparator<FoundTask> bySubmit = Comparator.comparingLong(
                            each -> each.task().history().submittedAt());
                    return action.apply(queue, found.stream().sorted(bySubmit).toList());
                }))
                .map(views -> views.get(views.size() - 1));
    }

    private Future<List<TaskStatusView>> cancelFound(QueueSpec queue, List<FoundTask> tasks) {
        return Futures.mapBounded(
                        tasks,
                        AT_ONCE,
                        found -> finder.endOf(queue, found.task())
                                .map(end -> requireNoEnd(found, end.filter(state -> state != State.CANCELLED))))
                .compose(open -> withdrawer.prepare(queue, TaskWithdrawer.MAX_WITHDRAWALS))
                .compose(prepared -> Futures.mapBounded(tasks, AT_ONCE, found -> cancelOne(prepared, found)));
    }

    private static FoundTask requireNoEnd(FoundTask found, Optional<State> end) {
        if (end.isPresent()) {
            throw TaskStatusView.alreadyEnded(found.task().id(), end.get());
        }
        return found;
    }

    private Future<TaskStatusView> cancelOne(QueueSpec queue, FoundTask found) {
        TaskRecord task = found.task();
        boolean far = isFarOff(found);
        boolean inBatch = task.flow().batch() != null;
        return withdrawer
                .add(queue, Withdrawal.of(Withdrawal.Kind.CANCELLED, task))
                .compose(stored -> Future.join(
                                recordCancel(queue, task),
                                far ? Future.succeededFuture() : signals.withdrawn(queue, task.id()),
                                far && !inBatch ? Future.succeededFuture() : withdrawer.inForce(queue))
                        .recover(failure -> Future.failedFuture(
                                Problems.of(failure).status() == 409
                                        ? failure
                                        : Problems.outcomeUnknown(Problems.describe(failure), failure))))
                // Its batch hears of it when a node drops it, which should not wait until it is due.
                .compose(inForce -> far && inBatch
                        ? withdrawer.bringForward(queue, task).otherwiseEmpty()
                        : Future.succeededFuture())
                .map(done -> found.view(State.CANCELLED));
    }

    /** A node would do this too, but only once the task is due. The key comes first, so that it is free for whoever sees the end. */
    private Future<Void> recordCancel(QueueSpec queue, TaskRecord task) {
        Future<?> freed =
                task.holdsKeyUntilEnded() ? statuses.dedupeKeys().recordEnd(queue, task) : Future.succeededFuture();
        return freed.compose(free -> task.tracked() ? statuses.cancelSubmit(queue, task) : Future.succeededFuture());
    }

    private boolean isFarOff(FoundTask found) {
        return found.state() == WaitingState.SCHEDULED && found.dueAt() > clock.millis() + TaskWithdrawer.NEARLY_DUE_MS;
    }

    /**
     * The status alone has cancelled the task. A withdrawal also takes it out of the count of delayed tasks, and tells its
     * batch early. Half of the queue's room for them is left to the calls that can't do without.
     */
    private Future<?> withdrawIfDelayed(QueueSpec queue, String id) {
        return statuses.get(queue, id).compose(stored -> {
            TaskStatus status = stored.orElseThrow();
            Instant dueAt = status.dueAt();
            if (dueAt == null || dueAt.toEpochMilli() <= clock.millis() || status.cancelledThrough() < status.turn()) {
                return Future.succeededFuture();
            }
            TaskStatus.TaskSummary subject = status.subject();
            if (subject.flow() != null && subject.flow().batch() != null) {
                TaskRef ref = new TaskRef(subject.token(), subject.submittedAt(), 0, 0);
                return onFound(queue.name(), id, ref.text(), this::cancelFound).mapEmpty();
            }
            // The status doesn't say whether a retry waits in place or in the tiers, or when a debounced task leaves.
            if (status.attempts() > 0 || subject.debounced()) {
                return Future.succeededFuture();
            }
            Withdrawal withdrawal = new Withdrawal(
                    Withdrawal.Kind.CANCELLED,
                    id,
                    subject.name(),
                    subject.token(),
                    subject.submittedAt(),
                    dueAt.toEpochMilli());
            return finder.withdrawalsOf(queue)
                    .compose(read -> withdrawer.prepare(queue, TaskWithdrawer.MAX_WITHDRAWALS / 2))
                    .compose(prepared -> withdrawer.add(prepared, withdrawal));
        });
    }

    private Future<List<TaskStatusView>> runFound(QueueSpec queue, List<FoundTask> tasks) {
        return Futures.mapBounded(tasks, AT_ONCE, found -> finder.endOf(queue, found.task()))
                .compose(ends -> {
                    List<FoundTask> open = IntStream.range(0, tasks.size())
                            .filter(i -> ends.get(i).isEmpty())
                            .mapToObj(tasks::get)
                            .toList();
                    if (open.isEmpty()) {
                        throw TaskStatusView.alreadyEnded(
                                tasks.get(0).task().id(), ends.get(0).orElseThrow());
                    }
                    open.forEach(FoundTask::requireMayRunEarly);
                    return Futures.mapBounded(open, AT_ONCE, found -> runOne(queue, found));
                });
    }

    private Future<TaskStatusView> runOne(QueueSpec queue, FoundTask found) {
        if (isFarOff(found)) {
            return withdrawer
                    .prepare(queue, TaskWithdrawer.MAX_WITHDRAWALS)
                    .compose(prepared -> withdrawer.bringForward(prepared, found.task()))
                    .map(done -> found.view(State.QUEUED));
        }
        long now = clock.millis();
        if (found.dueAt() <= now + TaskWithdrawer.NEARLY_DUE_MS) {
            return Future.succeededFuture(found.view(found.dueAt() > now ? State.SCHEDULED : State.QUEUED));
        }
        withdrawer.requireUpgradedFleet();
        return signals.retryNow(queue, new TaskSignals.Target(found.task().id(), found.runningRef()))
                .map(woken -> {
                    if (!woken) {
                        throw Problems.conflict(
                                "task " + Problems.quote(found.task().id())
                                        + " waits for a retry, and no node has its partition; start a worker first");
                    }
                    return found.view(State.QUEUED);
                });
    }
}
