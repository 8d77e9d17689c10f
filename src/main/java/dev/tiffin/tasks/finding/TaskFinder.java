package dev.tiffin.tasks.finding;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.Page;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.model.Withdrawal;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.scheduler.SchedulerView.RunningTask;
import dev.tiffin.tasks.status.NodeQueueReport;
import dev.tiffin.tasks.status.TaskStatusStore;
import dev.tiffin.tasks.withdrawals.QueueWithdrawals;
import dev.tiffin.tasks.withdrawals.WithdrawalRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tasks that wait, and leaves out the records of those that have ended. Safe on any thread.
 *
 * @param reports gives every node's report on a queue
 */
public record TaskFinder(
        Vertx vertx,
        QueueRegistry queues,
        TaskSearch search,
        WithdrawalRegistry withdrawals,
        TaskStatusStore statuses,
        Function<QueueSpec, Future<List<NodeQueueReport>>> reports,
        Clock clock) {

    /** A page's payloads, as bytes and as text. */
    public static final int PAGE_MEMORY = 3 * (PageCollector.MAX_WEIGHT << 10);

    private static final int STATUSES_AT_ONCE = 32;

    /** A page may be short, or even empty, and still have a next. */
    public Future<Page<ObjectNode>> list(TaskListRequest request) {
        SearchCursor cursor = request.cursor() == null
                ? SearchCursor.start(request.state(), clock.millis())
                : SearchCursor.parse(request.cursor(), request.state());
        return queues.requireLatest(request.queue())
                .compose(queue -> withdrawalsOf(queue)
                        .map(withdrawn -> isLive(queue).and(task -> withdrawn.covering(task) == null))
                        .compose(live -> search.page(queue, request.filter(), live, cursor, request.limit()))
                        .compose(page -> shown(queue, page)));
    }

    private Future<Page<ObjectNode>> shown(QueueSpec queue, TaskSearch.FoundPage page) {
        String next = page.next() == null ? null : page.next().text();
        return withoutRunning(queue, page.tasks())
                .compose(waiting -> withoutEnded(queue, waiting))
                .map(tasks -> new Page<>(
                        tasks.stream().map(found -> found.json(queue)).toList(), next));
    }

    /** Cancelled ones are among them, so that a cancel can be repeated. */
    Future<List<FoundTask>> withId(QueueSpec queue, String id, @Nullable TaskRef ref) {
        return withdrawalsOf(queue)
                .map(withdrawn -> isLive(queue).and(task -> !isSuperseded(withdrawn.covering(task))))
                .compose(live -> search.withId(queue, id, ref, live));
    }

    private static boolean isSuperseded(@Nullable Withdrawal withdrawal) {
        return withdrawal != null && withdrawal.kind() == Withdrawal.Kind.SUPERSEDED;
    }

    /** As the store has them now. */
    Future<QueueWithdrawals> withdrawalsOf(QueueSpec queue) {
        QueueWithdrawals withdrawn = withdrawals.of(queue);
        return queue.hasWithdrawals()
                ? Futures.onCallerContext(vertx, withdrawn.read()).map(withdrawn)
                : Future.succeededFuture(withdrawn);
    }

    private Predicate<TaskRecord> isLive(QueueSpec queue) {
        long now = clock.millis();
        return task -> !queue.purged(task) && !task.expiredAt(now) && !hasLeftDebounce(task, now);
    }

    /** Its record there stays behind the commit for as long as any other key's task waits. */
    private static boolean hasLeftDebounce(TaskRecord task, long now) {
        return task.flow().debounce() != null && task.options().dueAt() == null && task.dueAt() <= now;
    }

    /** Kafka doesn't know which have started. Without the store, they are listed with the rest. */
    private Future<List<FoundTask>> withoutRunning(QueueSpec queue, List<FoundTask> tasks) {
        if (tasks.stream().allMatch(found -> found.runningRef() == null)) {
            return Future.succeededFuture(tasks);
        }
        return reports.apply(queue).otherwise(List.of()).map(nodes -> {
            Set<String> running = nodes.stream()
                    .flatMap(report -> report.running().stream())
                    .filter(task -> task.state().equals("running"))
                    .map(RunningTask::ref)
                    .collect(Collectors.toSet());
            return tasks.stream()
                    .filter(found -> !running.contains(found.runningRef()))
                    .toList();
        });
    }

    private Future<List<FoundTask>> withoutEnded(QueueSpec queue, List<FoundTask> tasks) {
        return Futures.mapBounded(
                        tasks,
                        STATUSES_AT_ONCE,
                        found -> endOf(queue, found.task())
                                .map(end -> end.isPresent() ? Optional.<FoundTask>empty() : Optional.of(found)))
                .map(each -> each.stream().flatMap(Optional::stream).toList());
    }

    /** How the task has ended though its record is unfinished, if it has. */
    Future<Optional<TaskStatus.State>> endOf(QueueSpec queue, TaskRecord task) {
        Withdrawal withdrawal = withdrawals.of(queue).covering(task);
        if (withdrawal != null && !isSuperseded(withdrawal)) {
            return Future.succeededFuture(Optional.of(TaskStatus.State.CANCELLED));
        }
        if (!task.tracked()) {
            return Future.succeededFuture(Optional.empty());
        }
        return statuses.get(queue, task.id())
                .map(stored -> stored.flatMap(status -> status.cancels(task)
                        ? Optional.of(TaskStatus.State.CANCELLED)
                        : Optional.ofNullable(status.toUpdateFor(task, TaskStatus.KeyHolder.NONE))
                                .map(TaskStatus::state)
                                .filter(TaskStatus.State::isFinal)));
    }
}
