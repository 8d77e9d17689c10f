package dev.tiffin.tasks.metrics;

import dev.tiffin.platform.coordination.Fleet;
import dev.tiffin.tasks.log.DelayedTaskCount;
import dev.tiffin.tasks.log.DelayedTaskCounter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.queues.QueueRegistry;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/** Keeps each queue's gauge of delayed tasks current. One node does the reading for all; two that do so do no harm. */
public record DelayedGaugeUpdater(Fleet fleet, QueueRegistry queues, DelayedTaskCounter delayed, TaskMetrics metrics) {
    /** Well within the time for which the relay leaves passed records untrimmed. */
    public static final Duration PAUSE = Duration.ofSeconds(3);

    public Future<DelayedTaskCounter.ClusterCounts> update() {
        List<String> workers = fleet.withRole("worker");
        boolean reads = workers.isEmpty() || workers.get(0).equals(fleet.id());
        return (reads ? delayed.thoroughAndSaved() : delayed.quick()).onSuccess(counts -> {
            for (QueueSpec queue : queues.known().values()) {
                DelayedTaskCount count = counts.forQueue(queue);
                if (count.whole()) {
                    metrics.of(queue).setDelayed(count.of(queue));
                }
            }
        });
    }
}
