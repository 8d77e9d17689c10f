package dev.tiffin.tasks.batches;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.coordination.SettingsCatalog;
import dev.tiffin.platform.input.Page;
import dev.tiffin.tasks.log.PartitionProgress;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.queues.QueueRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * Counts as cancelled the members in a queue that was purged or deleted, and only then deletes the queue's records. It
 * needs no worker of the queue. A sweep that fails, or whose node dies, starts again. Safe on any thread.
 */
public record RemovedMemberSweeper(
        Vertx vertx,
        MemberQueues memberQueues,
        QueueRegistry queues,
        TaskLogRouter logs,
        ProgressTracker progress,
        BatchStore batches,
        MemberEndWriter ends) {
    public static final Duration PAUSE = Duration.ofSeconds(2);

    private static final int RECORDS_PER_READ = 1000;

    public Future<?> step() {
        return memberQueues
                .all()
                .compose(all -> Future.join(all.stream().map(this::sweepIfDue).toList()));
    }

    private Future<?> sweepIfDue(MemberQueues.Entry entry) {
        return queues.withId(entry.queueId()).compose(found -> {
            if (found.isPresent() && found.get().purges().equals(entry.sweptPurges())) {
                return Future.succeededFuture();
            }
            // Until a node hears of it, that node may still finish a member, or submit one.
            return vertx.timer(SettingsCatalog.PROPAGATION_TIME.toMillis())
                    .compose(heard -> found.isPresent() ? sweepPurged(found.get()) : sweepDeleted(entry));
        });
    }

    private Future<Void> sweepPurged(QueueSpec queue) {
        Instant until = queue.purges().get(QueueSpec.ALL_NAMES);
        return Futures.all(
                        logs.consumed(queue),
                        log -> cancelMembers(log, queue, queue::purged)
                                .compose(counted ->
                                        until == null ? Future.succeededFuture() : log.deleteBefore(queue, until)))
                .compose(swept -> memberQueues.recordSweep(queue))
                .mapEmpty();
    }

    private Future<Void> sweepDeleted(MemberQueues.Entry entry) {
        // Only its id is needed to find its topics.
        QueueSpec queue = QueueSpec.withDefaults(entry.name(), entry.incarnation(), "", 1, QueueSpec.MIN_TIMEOUT);
        return Futures.all(
                        logs.all(),
                        log -> cancelMembers(log, queue, task -> true)
                                .compose(counted -> log.deleteTopics(queue))
                                .compose(deleted -> progress.forget(log, queue)))
                .compose(swept -> memberQueues.remove(queue));
    }

    /** A member that had ended may be cancelled too. That changes nothing, since its own end came first and ranks higher. */
    private Future<?> cancelMembers(TaskLog log, QueueSpec queue, Predicate<TaskRecord> removed) {
        return batches.page(true, Page.Query.of(null, 1))
                .compose(unfinished ->
                        unfinished.items().isEmpty() ? Future.succeededFuture(List.of()) : progress.of(log, queue))
                .compose(partitions ->
                        Futures.mapBounded(partitions, 1, partition -> cancelMembers(log, queue, partition, removed)));
    }

    private Future<Void> cancelMembers(
            TaskLog log, QueueSpec queue, PartitionProgress partition, Predicate<TaskRecord> removed) {
        AtomicLong next = new AtomicLong(partition.checkpoint().offset());
        return Futures.repeat(() -> next.get() >= partition.end()
                ? Future.succeededFuture(false)
                : log.read(queue, partition.partition(), next.get(), RECORDS_PER_READ)
                        .compose(read -> {
                            next.set(read.end());
                            List<TaskRecord> tasks = read.records().stream()
                                    .map(FetchedTask::task)
                                    .filter(removed)
                                    .toList();
                            return ends.cancel(log, tasks).map(true);
                        }));
    }
}
