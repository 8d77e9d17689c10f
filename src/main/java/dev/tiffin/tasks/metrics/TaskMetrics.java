package dev.tiffin.tasks.metrics;

import dev.tiffin.tasks.model.QueueSpec;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** The meters of every queue. Safe on any thread. */
public final class TaskMetrics {
    /** Users name tasks, workers and groups, so only this many get labels of their own on a node. */
    private static final int MAX_NAMES = 2000;

    private static final int MAX_WORKERS = 1000;
    private static final int MAX_GROUPS = 1000;

    /** How long the meters of a worker that has left stay, so that its last counts are scraped. */
    private static final long WORKER_LINGER_MS = 120_000;

    private record Labels(String queue, String owner) {}

    private final MeterRegistry registry;
    private final Semaphore names = new Semaphore(MAX_NAMES);
    private final Semaphore workers = new Semaphore(MAX_WORKERS);
    private final Semaphore groups = new Semaphore(MAX_GROUPS);
    private final Clock clock;
    private final Map<Labels, QueueMetrics> queues = new ConcurrentHashMap<>();

    public TaskMetrics(MeterRegistry registry, Clock clock) {
        this.clock = clock;
        this.registry = registry;
    }

    public QueueMetrics of(QueueSpec queue) {
        return queues.computeIfAbsent(new Labels(queue.name(), queue.owner()), labels -> {
            Tags tags = Tags.of("queue", labels.queue(), "owner", labels.owner());
            return new QueueMetrics(registry, tags, names, workers, groups);
        });
    }

    /** Drops the meters of queues that are gone or have a new owner, and of workers that have left. */
    void retain(Map<String, QueueSpec> current) {
        queues.forEach((labels, meters) -> {
            QueueSpec queue = current.get(labels.queue());
            if ((queue == null || !queue.owner().equals(labels.owner())) && queues.remove(labels, meters)) {
                meters.remove();
            } else {
                meters.removeWorkersSeenBefore(clock.millis() - WORKER_LINGER_MS);
            }
        });
    }
}
