package dev.tiffin.task;

import dev.tiffin.task.core.Survey;
import dev.tiffin.watch.Metrics;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** The meters of one queue's workers on this node. Workers name themselves, so only so many get labels. Safe on any thread. */
public final class WorkerMeters {
    private static final int MAX_WORKERS = 100;

    /** So that a worker's last counts are scraped. */
    static final long LINGER_MS = 120_000;

    private final MeterRegistry registry;
    private final Tags tags;
    private final Semaphore nodeWorkers;
    private final Map<String, One> workers = new ConcurrentHashMap<>();

    WorkerMeters(MeterRegistry registry, Tags tags, Semaphore nodeWorkers) {
        this.registry = registry;
        this.tags = tags;
        this.nodeWorkers = nodeWorkers;
    }

    void attempted(String worker, String outcome, long millis, long now) {
        One one = workers.get(worker);
        (one != null ? one : add(worker)).attempted(outcome, millis, now);
    }

    /** Takes all of the queue's workers that are here now. */
    public synchronized void show(List<Survey.Load> loads, long now) {
        Map<One, List<Survey.Load>> byLabel = loads.stream().collect(Collectors.groupingBy(load -> add(load.worker())));
        workers.values().forEach(one -> one.show(byLabel.getOrDefault(one, List.of()), now));
    }

    /** Drops the workers that were last seen before this time. */
    synchronized void expire(long time) {
        workers.forEach((worker, one) -> {
            if (one.seenAt < time) {
                workers.remove(worker);
                one.all.forEach(registry::remove);
                nodeWorkers.release(worker.equals(Metrics.OTHER) ? 0 : 1);
            }
        });
    }

    private synchronized One add(String worker) {
        boolean own = workers.containsKey(worker) || (workers.size() < MAX_WORKERS && nodeWorkers.tryAcquire());
        return workers.computeIfAbsent(own ? worker : Metrics.OTHER, One::new);
    }

    private final class One {
        final Collection<Meter> all = new ConcurrentLinkedQueue<>();
        final Map<String, Counter> attempts = new ConcurrentHashMap<>();
        final AtomicLong inFlight = new AtomicLong();
        final AtomicLong credits = new AtomicLong();
        final Tags labels;
        final Timer duration;
        volatile long seenAt;

        One(String worker) {
            labels = tags.and("worker", worker);
            duration = QueueMeters.histogram(registry, "tiffin.worker.duration", labels);
            all.add(duration);
            all.add(Gauge.builder("tiffin.worker.in.flight", inFlight::get)
                    .tags(labels)
                    .register(registry));
            all.add(Gauge.builder("tiffin.worker.credits", credits::get)
                    .tags(labels)
                    .register(registry));
        }

        void attempted(String outcome, long millis, long now) {
            seenAt = now;
            duration.record(millis, TimeUnit.MILLISECONDS);
            Counter known = attempts.get(outcome);
            (known != null ? known : attempts.computeIfAbsent(outcome, this::counter)).increment();
        }

        private Counter counter(String outcome) {
            Counter counter = registry.counter("tiffin.worker.attempts", labels.and("outcome", outcome));
            all.add(counter);
            return counter;
        }

        void show(List<Survey.Load> loads, long now) {
            if (!loads.isEmpty()) {
                seenAt = now;
            }
            inFlight.set(loads.stream().mapToLong(Survey.Load::inFlight).sum());
            credits.set(loads.stream().mapToLong(Survey.Load::credits).sum());
        }
    }
}
