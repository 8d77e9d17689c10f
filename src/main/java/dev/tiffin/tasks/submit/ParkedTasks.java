package dev.tiffin.tasks.submit;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.ParkedTask;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.queues.QueueRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Parks the next tasks that their queues don't take, and shows how many there are. Safe on any thread. */
public final class ParkedTasks {
    /** Submitters choose the names, so the gauge has only those with the most tasks. */
    private static final int MAX_LABELS = 50;

    private final TaskLogRouter logs;
    private final QueueRegistry queues;
    private final Clock clock;
    private final MultiGauge gauge;
    private volatile Map<String, Long> byQueue = Map.of();

    public ParkedTasks(TaskLogRouter logs, QueueRegistry queues, MeterRegistry meters, Clock clock) {
        this.logs = logs;
        this.queues = queues;
        this.clock = clock;
        this.gauge = MultiGauge.builder("tiffin.task.parked").register(meters);
    }

    /** In the first cluster that takes it. */
    public Future<Void> park(String queue, TaskRecord task) {
        QueueSpec place = ParkedTask.placeFor(queue);
        List<TaskRecord> wrapper =
                List.of(ParkedTask.wrap(queue, task, byQueue.getOrDefault(queue, 0L), clock.millis()));
        List<TaskLog> usable =
                logs.all().stream().filter(this::takesDelayedTasks).toList();
        if (usable.isEmpty()) {
            return Future.failedFuture(Problems.unavailable("no Kafka cluster that is in use is up", null));
        }
        Future<Void> parked = delay(usable.get(0), place, wrapper);
        for (TaskLog other : usable.subList(1, usable.size())) {
            parked = parked.recover(failure -> delay(other, place, wrapper));
        }
        return parked;
    }

    private static Future<Void> delay(TaskLog log, QueueSpec place, List<TaskRecord> wrapper) {
        return log.delayEach(place, wrapper).compose(results -> results.get(0));
    }

    /** A cluster that no queue submits to sends its delayed tasks away at once. */
    private boolean takesDelayedTasks(TaskLog log) {
        return log.up()
                && queues.known().values().stream()
                        .anyMatch(queue -> queue.clusters().submit().getOrDefault(log.cluster(), 0) > 0);
    }

    /** Takes the latest count of all delayed records, by queue id. */
    public void counted(Map<String, Long> delayed) {
        byQueue = delayed.entrySet().stream()
                .filter(count -> ParkedTask.isPlace(count.getKey()) && count.getValue() > 0)
                .collect(Collectors.toUnmodifiableMap(count -> QueueSpec.nameOf(count.getKey()), Map.Entry::getValue));
        gauge.register(byQueue.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(MAX_LABELS)
                .map(Map.Entry::getKey)
                .map(queue -> MultiGauge.Row.of(
                        Tags.of("queue", queue), this, parked -> parked.byQueue.getOrDefault(queue, 0L)))
                .toList());
    }
}
