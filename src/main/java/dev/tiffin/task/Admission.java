package dev.tiffin.task;

import dev.tiffin.bus.Futures;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.log.Logs;
import dev.tiffin.task.log.Position;
import dev.tiffin.task.log.Positions;
import dev.tiffin.task.log.TaskLog;
import dev.tiffin.wire.Problems;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Holds queues to their {@code max_backlog}. It goes by a recent measure plus what this node has let in since, so that
 * a submit waits for Kafka's figures only when the queue seems full. Safe on any thread.
 */
public final class Admission {
    private static final long MEASURE_EVERY_MS = 1000;
    private static final long RECHECK_FULL_MS = 100;

    private final Logs logs;
    private final Positions positions;
    private final Clock clock;
    private final Map<String, Estimate> estimates = new ConcurrentHashMap<>();

    public Admission(Logs logs, Positions positions, Clock clock) {
        this.logs = logs;
        this.positions = positions;
        this.clock = clock;
    }

    Future<QueueSpec> admit(QueueSpec queue, int count) {
        return estimates.computeIfAbsent(queue.name(), name -> new Estimate()).admit(queue, count);
    }

    private final class Estimate {
        private long backlog;
        private long admitted;
        private long measuredAt;
        private Future<?> measuring = Future.succeededFuture();

        synchronized Future<QueueSpec> admit(QueueSpec queue, int count) {
            boolean fits = take(queue, count);
            if (measuring.isComplete() && clock.millis() - measuredAt >= (fits ? MEASURE_EVERY_MS : RECHECK_FULL_MS)) {
                long admittedBefore = admitted - (fits ? count : 0);
                measuring = Futures.all(logs.consumed(queue).stream()
                                .filter(TaskLog::up)
                                .map(log -> positions.of(log, queue).map(Position::backlog))
                                .toList())
                        .andThen(result -> measured(result, admittedBefore));
            }
            return fits
                    ? Future.succeededFuture(queue)
                    : measuring.transform(result -> take(queue, count)
                            ? Future.succeededFuture(queue)
                            : Future.failedFuture(Problems.full("queue " + queue.name() + " is full: " + count
                                    + " more would pass its max_backlog of " + queue.maxBacklog())));
        }

        private synchronized boolean take(QueueSpec queue, int count) {
            // An array larger than the limit would otherwise never fit.
            boolean fits = count == 0 || backlog == 0 || backlog + count <= queue.maxBacklog();
            backlog += fits ? count : 0;
            admitted += fits ? count : 0;
            return fits;
        }

        private synchronized void measured(AsyncResult<List<Long>> result, long admittedBefore) {
            measuredAt = clock.millis();
            if (result.succeeded()) {
                backlog = result.result().stream().mapToLong(Long::longValue).sum() + admitted - admittedBefore;
            }
        }
    }
}
