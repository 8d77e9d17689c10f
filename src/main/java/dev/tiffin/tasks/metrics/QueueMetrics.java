package dev.tiffin.tasks.metrics;

import static java.util.stream.Collectors.groupingBy;

import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.scheduler.Attempt;
import dev.tiffin.tasks.scheduler.SchedulerView.WorkerLoad;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The meters of one queue on this node, and of its task names and its workers. Safe on any thread. */
public final class QueueMetrics extends MeterGroup {
    private static final int MAX_NAMES = 1000;
    private static final int MAX_WORKERS = 100;

    private final AtomicLong inFlight = gauge("tiffin.queue.in.flight");
    private final AtomicLong workers = gauge("tiffin.queue.workers");
    private final AtomicLong credits = gauge("tiffin.queue.credits");
    private final AtomicLong stalled = gauge("tiffin.queue.stalled");
    private final AtomicLong uncovered = gauge("tiffin.queue.uncovered.names");
    private final AtomicLong paused = gauge("tiffin.queue.paused");
    private final AtomicLong backlog = gauge("tiffin.queue.backlog");
    private final AtomicLong maxBacklog = gauge("tiffin.queue.max.backlog");
    private final AtomicLong delayed = gauge("tiffin.queue.delayed");
    private final AtomicLong oldestMillis = ageGauge("tiffin.queue.oldest.age");
    private final Counter rebalances = counter("tiffin.queue.rebalances");
    private final Counter superseded = counter("tiffin.task.superseded");
    private final Timer wait = histogram("tiffin.task.wait");
    private final ByLabel<TaskNameMeters> byName;
    private final ByLabel<WorkerMeters> byWorker;
    private final Semaphore groupLabels;

    /** Guarded by this. */
    private @Nullable LaneMetrics lanes;
    /** Guarded by this. A monitor may still hold these meters, and must add none that nobody would remove. */
    private boolean removed;

    QueueMetrics(
            MeterRegistry registry, Tags labels, Semaphore nameLabels, Semaphore workerLabels, Semaphore groupLabels) {
        super(registry, labels);
        this.byName = new ByLabel<>("name", MAX_NAMES, nameLabels, TaskNameMeters::new);
        this.byWorker = new ByLabel<>("worker", MAX_WORKERS, workerLabels, WorkerMeters::new);
        this.groupLabels = groupLabels;
    }

    public void submitted(TaskRecord task) {
        byName.get(task.name()).submitted.increment();
    }

    public void attempted(Attempt attempt, String outcome, long startedAt, long millis) {
        TaskNameMeters name = byName.get(attempt.task().name());
        name.attempts.apply(outcome).increment();
        name.duration.record(millis, TimeUnit.MILLISECONDS);
        workerAttempted(attempt.worker().name(), outcome, millis, startedAt + millis);
        if (attempt.number() == 1) {
            wait.record(Math.max(0, startedAt - attempt.task().dueAt()), TimeUnit.MILLISECONDS);
        }
    }

    void workerAttempted(String name, String outcome, long millis, long now) {
        WorkerMeters worker = byWorker.get(name);
        worker.seenAt = now;
        worker.attempts.apply(outcome).increment();
        worker.duration.record(millis, TimeUnit.MILLISECONDS);
    }

    /** {@code state} is done, dead, cancelled or expired. */
    public void ended(TaskRecord task, String state) {
        byName.get(task.name()).ends.apply(state).increment();
    }

    /** A debounced task has ended in favour of a later one. */
    public void superseded(TaskRecord task) {
        ended(task, "cancelled");
        superseded.increment();
    }

    public void rebalanced() {
        rebalances.increment();
    }

    public void setWork(int running, int uncoveredNames, boolean isStalled) {
        inFlight.set(running);
        uncovered.set(uncoveredNames);
        stalled.set(isStalled ? 1 : 0);
    }

    /** Takes all of the queue's workers that are here now. */
    public synchronized void setWorkers(int attached, List<WorkerLoad> loads, long now) {
        workers.set(attached);
        credits.set(loads.stream().mapToLong(WorkerLoad::credits).sum());
        Map<WorkerMeters, List<WorkerLoad>> present =
                loads.stream().collect(groupingBy(load -> byWorker.get(load.worker())));
        present.keySet().forEach(worker -> worker.seenAt = now);
        for (WorkerMeters worker : byWorker.all()) {
            List<WorkerLoad> own = present.getOrDefault(worker, List.of());
            worker.inFlight.set(own.stream().mapToLong(WorkerLoad::inFlight).sum());
            worker.credits.set(own.stream().mapToLong(WorkerLoad::credits).sum());
        }
    }

    public synchronized void setLanes(LaneTotals totals, long now) {
        if (removed) {
            return;
        }
        if (lanes == null) {
            lanes = sibling((registry, labels) -> new LaneMetrics(registry, labels, groupLabels));
        }
        lanes.set(totals, now);
    }

    /** A node that reads none of the queue has no figures, which is not the same as figures of 0. */
    public synchronized void removeLanes() {
        if (lanes != null) {
            lanes.remove();
            lanes = null;
        }
    }

    synchronized void removeWorkersSeenBefore(long time) {
        byWorker.removeIf(worker -> worker.seenAt < time);
    }

    void setBacklog(long tasks, long oldestAgeMillis, QueueSpec queue) {
        backlog.set(tasks);
        oldestMillis.set(oldestAgeMillis);
        maxBacklog.set(queue.maxBacklog());
        paused.set(queue.paused() ? 1 : 0);
    }

    void setDelayed(long tasks) {
        delayed.set(tasks);
    }

    @Override
    synchronized void remove() {
        super.remove();
        removed = true;
        removeLanes();
        byName.removeIf(name -> true);
        byWorker.removeIf(worker -> true);
    }

    private static final class TaskNameMeters extends MeterGroup {
        final Counter submitted = counter("tiffin.task.submitted");
        final Timer duration = histogram("tiffin.task.duration");
        final Function<String, Counter> attempts = counters("tiffin.task.attempts", "outcome");
        final Function<String, Counter> ends = counters("tiffin.task.ended", "state");

        TaskNameMeters(MeterRegistry registry, Tags labels) {
            super(registry, labels);
            // An alert on the first dead letter needs the zero that came before it.
            ends.apply("dead").increment(0);
        }
    }

    private static final class WorkerMeters extends MeterGroup {
        final Timer duration = histogram("tiffin.worker.duration");
        final Function<String, Counter> attempts = counters("tiffin.worker.attempts", "outcome");
        final AtomicLong inFlight = gauge("tiffin.worker.in.flight");
        final AtomicLong credits = gauge("tiffin.worker.credits");
        volatile long seenAt;

        WorkerMeters(MeterRegistry registry, Tags labels) {
            super(registry, labels);
        }
    }
}
