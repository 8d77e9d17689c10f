package dev.tiffin.client.transport;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.Outcome;
import dev.tiffin.platform.calls.Completions;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Problems;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's tasks: as many run as its concurrency allows, and the rest wait. It keeps them all extended. The worker's loop owns it. */
final class HandlerSlots {
    private static final Logger LOG = LoggerFactory.getLogger(HandlerSlots.class);

    /** A handler that has not returned this long after it was told to stop costs the worker a credit. */
    private static final Duration STOP_GRACE = Duration.ofSeconds(1);

    private final WorkerSpec spec;
    private final ClientLoop loop;
    private final Runnable onChange;
    private final ThreadPoolExecutor blockingThreads;

    /** Not the loop, so that a handler that blocks by mistake can't cost the worker its socket. */
    private final ThreadPoolExecutor asyncThread;

    private final Set<HeldDelivery> running = new HashSet<>();
    private final Set<HeldDelivery> waiting = new LinkedHashSet<>();
    private int stuck;
    private long nextCheckNanos;
    private Runnable cancelCheck = () -> {};

    HandlerSlots(WorkerSpec spec, ClientLoop loop, Runnable onChange) {
        this.spec = spec;
        this.loop = loop;
        this.onChange = onChange;
        this.blockingThreads = threads("tiffin-handler-" + spec.queue() + "-", spec.concurrency());
        this.asyncThread = threads("tiffin-async-handler-" + spec.queue() + "-", 1);
    }

    /** The queue is bounded by the worker's concurrency. The threads take their class loader from the loop's. */
    private static ThreadPoolExecutor threads(String prefix, int count) {
        AtomicInteger made = new AtomicInteger();
        ThreadPoolExecutor threads =
                new ThreadPoolExecutor(count, count, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), work -> {
                    Thread thread = new Thread(work, prefix + made.incrementAndGet());
                    thread.setDaemon(true);
                    return thread;
                });
        threads.allowCoreThreadTimeOut(true);
        return threads;
    }

    /** From now until {@link #close} a check is always due, which keeps the loop's thread, and so the JVM, alive. */
    void open() {
        checkIn(STOP_GRACE.toNanos(), System.nanoTime());
    }

    void close() {
        cancelCheck.run();
        blockingThreads.shutdown();
        asyncThread.shutdown();
    }

    int running() {
        return running.size();
    }

    int waiting() {
        return waiting.size();
    }

    /** The handlers that ignore their stop. No node counts them against the worker's credits. */
    int stuck() {
        return stuck;
    }

    void add(HeldDelivery task) {
        long now = System.nanoTime();
        if (task.nanosUntilExtension(now) < nextCheckNanos - now) {
            checkIn(task.nanosUntilExtension(now), now);
        }
        waiting.add(task);
        startWaiting();
    }

    void stop(HeldDelivery task) {
        task.stop();
        if (waiting.remove(task)) {
            release(task);
        }
    }

    /** Hands back the tasks that have not started. */
    void releaseWaiting() {
        waiting.forEach(HandlerSlots::release);
        waiting.clear();
    }

    static void release(HeldDelivery task) {
        task.source().settle(task, HandlerRunner.entry(task.id(), "release"));
    }

    private void startWaiting() {
        while (!waiting.isEmpty() && running.size() < spec.concurrency()) {
            HeldDelivery task = waiting.iterator().next();
            waiting.remove(task);
            HandlerRunner<?> handler = spec.handlers().get(task.name());
            if (handler == null) {
                retry(task, "the worker has no handler named " + Problems.quote(task.name()));
                continue;
            }
            running.add(task);
            task.extend();
            (handler.blocking() ? blockingThreads : asyncThread)
                    .execute(() -> Completions.onEnd(
                            task.run(handler), (answer, never) -> loop.execute(() -> finish(task, answer))));
        }
    }

    private void finish(HeldDelivery task, ObjectNode answer) {
        running.remove(task);
        if (task.stopRequested()) {
            countStuck(System.nanoTime());
        }
        task.source().settle(task, answer);
        startWaiting();
        onChange.run();
    }

    private static void retry(HeldDelivery task, String error) {
        task.source().settle(task, HandlerRunner.entry(task.id(), Outcome.retry(error)));
    }

    private void countStuck(long now) {
        stuck = (int) running.stream()
                .filter(task -> task.stoppedFor(STOP_GRACE, now))
                .count();
    }

    private void checkIn(long nanos, long now) {
        cancelCheck.run();
        nextCheckNanos = now + nanos;
        cancelCheck = loop.after(Duration.ofNanos(nanos), this::check);
    }

    private void check() {
        long now = System.nanoTime();
        countStuck(now);
        if (stuck > 0) {
            // They came for slots that have not come free, and another worker may have one.
            releaseWaiting();
        }
        long next = STOP_GRACE.toNanos();
        for (HeldDelivery task :
                Stream.concat(running.stream(), waiting.stream()).toList()) {
            if (task.stopRequested()) {
                continue;
            }
            long untilLimit = task.nanosUntilLimit(spec.maxRunTime(), now);
            if (untilLimit <= 0) {
                giveUp(task);
                continue;
            }
            if (task.mayBeExtended(now)) {
                task.markExtended(now);
                task.source().extend(task);
            }
            next = Math.min(next, Math.min(untilLimit, task.nanosUntilExtension(now)));
        }
        checkIn(next, now);
        onChange.run();
    }

    private void giveUp(HeldDelivery task) {
        if (running.contains(task)) {
            String error = "the handler neither returned nor called extend() for "
                    + Durations.format(task.limit(spec.maxRunTime()));
            LOG.warn("Stopping a task of {}/{}: {}", spec.queue(), task.name(), error);
            retry(task, error);
        } else {
            release(task);
        }
        stop(task);
    }
}
