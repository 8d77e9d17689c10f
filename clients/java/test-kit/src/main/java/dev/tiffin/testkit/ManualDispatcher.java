package dev.tiffin.testkit;

import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Runs the tasks that are due, on the caller's thread, and moves time. Safe on any thread. A handler runs outside the
 * kit's lock, so it may make calls from other threads, and may itself wait for a task or move time.
 */
final class ManualDispatcher {
    private static final int MAX_ATTEMPTS_PER_CALL = 100_000;
    private static final Duration MAX_REAL_WAIT = Duration.ofSeconds(60);

    /** Among the tasks that different workers hold. Submit tokens rise, so they give the order of submits. */
    private static final Comparator<TaskRecord> START_ORDER = Comparator.comparing(
                    (TaskRecord task) -> task.flow().priority())
            .thenComparingLong(task -> task.history().token());

    private record Running(InMemoryWorker worker, InMemoryQueue queue, WorkerAttempt attempt) {}

    private final Object lock;
    private final ManualClock clock;
    private final InMemoryTasks tasks;

    // Guarded by the lock.
    private final List<InMemoryWorker> workers = new ArrayList<>();
    private final List<Running> running = new ArrayList<>();

    ManualDispatcher(Object lock, ManualClock clock, InMemoryTasks tasks) {
        this.lock = lock;
        this.clock = clock;
        this.tasks = tasks;
    }

    /** Its queue need not exist yet. */
    void attach(InMemoryWorker worker) {
        synchronized (lock) {
            workers.add(worker);
        }
    }

    /** What it has received and not started goes back to the queue. */
    void detach(InMemoryWorker worker) {
        synchronized (lock) {
            workers.remove(worker);
            tasks.find(worker.queue).ifPresent(queue -> {
                queue.scheduler().detach(worker, clock.millis());
                release(queue, worker.received);
                release(queue, worker.stopped);
            });
        }
    }

    private void release(InMemoryQueue queue, Deque<WorkerAttempt> unstarted) {
        while (!unstarted.isEmpty()) {
            WorkerAnswer answer = WorkerAnswer.of(unstarted.remove(), WorkerAnswer.Kind.RELEASE, null);
            queue.scheduler().answered(answer, clock.millis());
        }
    }

    /** Runs each task at the time when it is due, until {@code time} has passed or {@code done} holds. */
    void run(Duration time, BooleanSupplier done) {
        long end = clock.millis() + time.toMillis();
        for (int attempts = 0; !holds(done); ) {
            Optional<Running> next = startNext();
            if (next.isPresent()) {
                runToItsEnd(next.get());
                if (++attempts == MAX_ATTEMPTS_PER_CALL) {
                    throw new IllegalStateException(attempts + " attempts have run in one call, the last of them for "
                            + next.get().worker.queue + "/"
                            + next.get().attempt.task().name()
                            + "; does a handler release or submit its task again without end?");
                }
            } else if (holds(done) || !moveTowards(end)) {
                return;
            }
        }
    }

    private boolean holds(BooleanSupplier condition) {
        synchronized (lock) {
            return condition.getAsBoolean();
        }
    }

    private Optional<Running> startNext() {
        synchronized (lock) {
            // A dispatch may stop a task, whose place under a cap is then free for another.
            do {
                workers.forEach(worker -> tasks.find(worker.queue).ifPresent(queue -> {
                    release(queue, worker.stopped);
                    queue.scheduler().attach(worker, worker.offer());
                }));
                tasks.dispatch();
            } while (workers.stream().anyMatch(worker -> !worker.stopped.isEmpty()));
            return workers.stream()
                    .filter(worker -> !worker.received.isEmpty())
                    .min(Comparator.comparing(
                            worker -> worker.received.element().task(), START_ORDER))
                    .map(this::start);
        }
    }

    private Running start(InMemoryWorker worker) {
        Running started = new Running(worker, tasks.require(worker.queue), worker.received.remove());
        worker.running++;
        running.add(started);
        return started;
    }

    private void runToItsEnd(Running started) {
        CountDownLatch ended = new CountDownLatch(1);
        started.worker.handler.accept(started.attempt, answer -> {
            synchronized (lock) {
                started.queue.scheduler().answered(answer, clock.millis());
                if (answer.kind().ends() && running.remove(started)) {
                    started.worker.running--;
                    ended.countDown();
                }
            }
        });
        try {
            if (!ended.await(MAX_REAL_WAIT.toSeconds(), TimeUnit.SECONDS)) {
                throw new IllegalStateException("the future of the handler for " + started.worker.queue + "/"
                        + started.attempt.task().name() + " did not complete within " + MAX_REAL_WAIT.toSeconds()
                        + " s of real time");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while a handler ran", e);
        }
    }

    /** Moves to the next time at which something may happen. Returns false if it is {@code end} already. */
    private boolean moveTowards(long end) {
        synchronized (lock) {
            long now = clock.millis();
            if (now >= end) {
                return false;
            }
            Stream<Long> due = tasks.queues().stream().flatMap(InMemoryQueue::nextDueTime);
            Stream<Long> checks = running.stream()
                    .filter(each -> !each.attempt.stopped())
                    .map(each -> now + Math.max(1, each.attempt.timeout().toMillis() / 2));
            clock.moveTo(Stream.concat(due, checks).reduce(end, Math::min));
            workers.forEach(worker -> worker.onTimeMoved.run());
            return true;
        }
    }
}
