package dev.tiffin.tasks.metrics;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.coordination.Fleet;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.log.PartitionProgress;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.queues.QueueRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Measures every queue every few seconds, for the metrics. One node also backs up the commits and trims the tasks that
 * are finished; two that do so at once do no harm. Safe on any thread.
 */
public final class BacklogMonitor {
    private static final long EVERY_MS = 5000;
    private static final int AT_ONCE = 4;

    private record QueueInCluster(String cluster, String queueId) {}

    private record Measurement(List<PartitionProgress> positions, long oldestMillis) {}

    private final Fleet fleet;
    private final QueueRegistry queues;
    private final TaskLogRouter logs;
    private final ProgressTracker progress;
    private final BacklogAgeReader ages;
    private final TaskMetrics metrics;
    private final Map<QueueInCluster, Measurement> measurements = new ConcurrentHashMap<>();
    private final Map<QueueInCluster, List<OffsetCommit>> backedUp = new ConcurrentHashMap<>();
    private final HealthProbe trimProbe = new HealthProbe("Trimming finished tasks");
    private volatile boolean stopped;

    public BacklogMonitor(
            Fleet fleet,
            QueueRegistry queues,
            TaskLogRouter logs,
            ProgressTracker progress,
            BacklogAgeReader ages,
            TaskMetrics metrics) {
        this.fleet = fleet;
        this.queues = queues;
        this.logs = logs;
        this.progress = progress;
        this.ages = ages;
        this.metrics = metrics;
    }

    public void start(Vertx vertx) {
        logs.all().forEach(log -> scheduleRound(vertx, log));
    }

    private void scheduleRound(Vertx vertx, TaskLog log) {
        vertx.setTimer(EVERY_MS, timer -> {
            if (!stopped) {
                boolean trims = fleet.withRole("worker").indexOf(fleet.id()) == 0;
                runRound(log, trims).onComplete(result -> scheduleRound(vertx, log));
            }
        });
    }

    /** A last round, in case no node comes after this one. */
    public Future<?> stop() {
        stopped = true;
        return Future.join(logs.all().stream()
                .filter(TaskLog::up)
                .map(log -> runRound(log, true))
                .toList());
    }

    /** As of the last round. */
    public List<PartitionProgress> positions(TaskLog log, QueueSpec queue) {
        Measurement last = measurements.get(new QueueInCluster(log.cluster(), queue.id()));
        return last == null ? List.of() : last.positions();
    }

    private Future<?> runRound(TaskLog log, boolean trims) {
        Map<String, QueueSpec> known = queues.known();
        metrics.retain(known);
        List<QueueSpec> here = known.values().stream()
                .filter(queue -> logs.consumed(queue).contains(log))
                .toList();
        Set<String> ids = here.stream().map(QueueSpec::id).collect(Collectors.toSet());
        Predicate<QueueInCluster> gone = key -> key.cluster().equals(log.cluster()) && !ids.contains(key.queueId());
        measurements.keySet().removeIf(gone);
        backedUp.keySet().removeIf(gone);
        return progress.of(log, here)
                .compose(all -> Futures.mapBounded(here, AT_ONCE, queue -> {
                    List<PartitionProgress> positions = all.get(queue.id());
                    if (positions == null) {
                        return Future.succeededFuture();
                    }
                    Future<?> trimmed = trims ? backUpAndTrim(log, queue, positions) : Future.succeededFuture();
                    return Future.join(updateGauges(log, queue, positions), trimmed)
                            .otherwiseEmpty();
                }));
    }

    private Future<?> updateGauges(TaskLog log, QueueSpec queue, List<PartitionProgress> positions) {
        return ages.oldestAgeMillis(log, queue, positions).onSuccess(age -> {
            measurements.put(new QueueInCluster(log.cluster(), queue.id()), new Measurement(positions, age));
            long backlog = 0;
            long oldest = 0;
            for (String cluster : queue.clusters().consume()) {
                Measurement last = measurements.get(new QueueInCluster(cluster, queue.id()));
                if (last != null) {
                    backlog += PartitionProgress.backlog(last.positions());
                    oldest = Math.max(oldest, last.oldestMillis());
                }
            }
            metrics.of(queue).setBacklog(backlog, oldest, queue);
        });
    }

    private Future<?> backUpAndTrim(TaskLog log, QueueSpec queue, List<PartitionProgress> positions) {
        QueueInCluster key = new QueueInCluster(log.cluster(), queue.id());
        List<OffsetCommit> commits =
                positions.stream().map(PartitionProgress::commit).toList();
        boolean untouched = positions.stream().allMatch(position -> position.frontier() == position.beginning());
        if (untouched || commits.equals(backedUp.get(key))) {
            return Future.succeededFuture();
        }
        return progress.backUpAndTrim(log, queue, positions)
                .onSuccess(done -> backedUp.put(key, commits))
                .onSuccess(done -> trimProbe.succeeded())
                .onFailure(failure -> trimProbe.failed(Problems.describe(failure)));
    }
}
