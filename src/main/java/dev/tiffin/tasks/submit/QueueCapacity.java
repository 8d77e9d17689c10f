package dev.tiffin.tasks.submit;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.log.DelayedTaskCount;
import dev.tiffin.tasks.log.DelayedTaskCounter;
import dev.tiffin.tasks.log.PartitionProgress;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Holds queues to their {@code max_backlog} and {@code max_delayed}. It goes by a recent measure plus what this node has
 * let in since, so that a submit waits for Kafka's figures only when the queue seems full. Safe on any thread.
 */
public final class QueueCapacity {
    private static final long MEASURE_EVERY_MS = 1000;
    private static final long RECHECK_FULL_MS = 100;
    private static final long STALE_WAIT_MS = 2000;
    /** With this much room, a figure that is rough or old is good enough. */
    private static final long AMPLE_ROOM = 100_000;

    private final TaskLogRouter logs;
    private final ProgressTracker progress;
    private final DelayedTaskCounter delayed;
    private final Clock clock;
    private final Map<String, Estimate> ofBacklog = new ConcurrentHashMap<>();
    private final Map<String, Estimate> ofDelayed = new ConcurrentHashMap<>();

    public QueueCapacity(TaskLogRouter logs, ProgressTracker progress, DelayedTaskCounter delayed, Clock clock) {
        this.logs = logs;
        this.progress = progress;
        this.delayed = delayed;
        this.clock = clock;
    }

    /** Fails with a 429 if the tasks don't fit. */
    Future<Void> admit(QueueSpec queue, List<TaskRecord> tasks) {
        long now = clock.millis();
        long later = tasks.stream()
                .filter(task -> TaskLogRouter.delays(task, now) || task.flow().debounce() != null)
                .count();
        return admit(queue, later, true).compose(fits -> admit(queue, tasks.size() - later, false));
    }

    private Future<Void> admit(QueueSpec queue, long count, boolean areDelayed) {
        if (count == 0) {
            return Future.succeededFuture();
        }
        return (areDelayed ? ofDelayed : ofBacklog)
                .computeIfAbsent(queue.name(), name -> new Estimate(areDelayed))
                .admit(queue, count, areDelayed ? queue.maxDelayed() : queue.maxBacklog());
    }

    private Future<Long> measureBacklog(QueueSpec queue) {
        List<TaskLog> up = logs.consumed(queue).stream().filter(TaskLog::up).toList();
        return Futures.all(up, log -> progress.of(log, queue))
                .map(each -> each.stream().mapToLong(PartitionProgress::backlog).sum());
    }

    private Future<Long> measureDelayed(QueueSpec queue) {
        return delayed.quick().compose(quick -> {
            DelayedTaskCount count = quick.forQueue(queue);
            long atMost = count.of(queue) + count.unread();
            return count.unread() == 0 || atMost + AMPLE_ROOM <= queue.maxDelayed()
                    ? Future.succeededFuture(atMost)
                    : delayed.thorough().map(exact -> exact.forQueue(queue).of(queue));
        });
    }

    /** Of one queue's backlog, or of its delayed tasks. Guarded by itself. */
    private final class Estimate {
        private final boolean areDelayed;
        private long held;
        private long admitted;
        private long measuredAt;
        private Future<?> measuring = Future.succeededFuture();

        Estimate(boolean areDelayed) {
            this.areDelayed = areDelayed;
        }

        synchronized Future<Void> admit(QueueSpec queue, long count, long limit) {
            long age = clock.millis() - measuredAt;
            // A delayed task is in no hurry, so its submit waits briefly for a figure when this node has no recent one.
            boolean stale = areDelayed && age > 2 * MEASURE_EVERY_MS && (measuredAt == 0 || held + AMPLE_ROOM > limit);
            boolean fits = !stale && take(count, limit);
            if (measuring.isComplete() && age >= (fits ? MEASURE_EVERY_MS : RECHECK_FULL_MS)) {
                long admittedBefore = admitted - (fits ? count : 0);
                measuring = (areDelayed ? measureDelayed(queue) : measureBacklog(queue))
                        .andThen(result -> measured(result, admittedBefore));
            }
            if (fits) {
                return Future.succeededFuture();
            }
            Future<?> measured = stale ? measuring.timeout(STALE_WAIT_MS, TimeUnit.MILLISECONDS) : measuring;
            return measured.transform(result -> take(count, limit)
                    ? Future.succeededFuture()
                    : Future.failedFuture(
                            Problems.overloaded("queue " + queue.name() + " is full: " + count + " more would pass its "
                                    + (areDelayed ? "max_delayed" : "max_backlog") + " of " + limit)));
        }

        private synchronized boolean take(long count, long limit) {
            // An array larger than the limit would otherwise never fit.
            boolean fits = held == 0 || held + count <= limit;
            held += fits ? count : 0;
            admitted += fits ? count : 0;
            return fits;
        }

        private synchronized void measured(AsyncResult<Long> result, long admittedBefore) {
            measuredAt = clock.millis();
            if (result.succeeded()) {
                held = result.result() + admitted - admittedBefore;
            }
        }
    }
}
