package dev.tiffin.tasks.waiting;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.links.LinkListener;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.waiting.StatusReadQueue.Reason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The callers who wait on this node for tracked tasks to end. Every answer comes from a read of the store that began
 * after its caller came. The public methods are safe on any thread; one context owns the state.
 */
public final class TaskWaiters {
    public static final Duration MAX_WAIT = Duration.ofSeconds(60);

    /** How long the read for a caller whose time is up may take, with its turn. */
    private static final Duration LAST_READ = Duration.ofSeconds(5);

    /** The longest wait while the node drains. With none, a caller that asks again would spin until the node is gone. */
    private static final Duration DRAINING_WAIT = Duration.ofSeconds(1);

    private static final int RECHECKS_IN_A_ROUND = 100;
    private static final long NO_TIMER = -1;

    /** A stored status, with its queue's settings at the time of the read. */
    public record Snapshot(QueueSpec queue, TaskStatus status) {}

    @FunctionalInterface
    public interface StatusReader {
        /** Fails with a 404 if the task or its queue is gone. */
        Future<Snapshot> read(QueueSpec queue, String id);
    }

    private final Vertx vertx;
    private final Context context;
    private final StatusReader reader;
    private final int maxWaiters;
    private final Clock clock;
    private final Counter readCount;
    private final TaskEndLinks links;
    private final AtomicInteger waiting = new AtomicInteger();
    private final StatusReadQueue<WatchedTask> reads = new StatusReadQueue<>(this::read);

    /** Other threads only look for a key. */
    private final Map<TaskDigest, WatchedTask> tasks = new ConcurrentHashMap<>();

    private final Set<WatchedTask> leastRecentlyRead = new LinkedHashSet<>();
    private final WaiterShares<Waiter> shares = new WaiterShares<>();
    private boolean draining;

    /** {@code workerRole} says whether this node has it, and so has a link to every other. */
    public TaskWaiters(
            Vertx vertx, StatusReader reader, int maxWaiters, boolean workerRole, Clock clock, MeterRegistry meters) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.reader = reader;
        this.maxWaiters = maxWaiters;
        this.clock = clock;
        this.readCount = meters.counter("tiffin.waits.store.reads");
        this.links = new TaskEndLinks(workerRole, this::readEnd, () -> readAgain(task -> true, Reason.RECHECK));
        Gauge.builder("tiffin.waits.open", waiting::get).register(meters);
    }

    /** For the {@code TASK_ENDS} channel. */
    public LinkListener linkListener() {
        return links;
    }

    /**
     * Gives the status once the task has ended or {@code wait} has passed, on the caller's context. When
     * {@code stopWaiting} completes, it gives the status that was last read. On a full node it takes a place from
     * the {@code caller} that has the most, or else fails with a 429.
     */
    public Future<Snapshot> await(
            String caller, Supplier<Future<QueueSpec>> findQueue, String id, Duration wait, Future<?> stopWaiting) {
        Promise<Snapshot> answer = Futures.promise(vertx);
        Futures.attempt(findQueue)
                .onFailure(answer::fail)
                .onSuccess(queue -> context.runOnContext(here -> add(caller, queue, id, wait, stopWaiting, answer)));
        return answer.future();
    }

    /** Call it once this node has stored a status that users see as an end. */
    public void ended(QueueSpec queue, String id) {
        if (!tasks.isEmpty() || links.mayTell()) {
            TaskDigest digest = TaskDigest.of(queue, id);
            readEnd(digest);
            links.tell(digest);
        }
    }

    /** A purge or a deletion ends a queue's tasks with no write to their statuses. */
    public void queuesChanged(Map<String, QueueSpec> queues) {
        Predicate<WatchedTask> affected = task -> {
            QueueSpec now = queues.get(task.queue.name());
            return now == null
                    || !now.id().equals(task.queue.id())
                    || !now.purges().equals(task.queue.purges());
        };
        readAgain(affected, Reason.CALLER);
    }

    /** One round of the search for ends that no node told of: it is older, its link is down, or it died first. */
    public void recheck() {
        context.runOnContext(here -> leastRecentlyRead.stream()
                .limit(RECHECKS_IN_A_ROUND)
                .toList()
                .forEach(task -> reads.add(task, Reason.RECHECK)));
    }

    /** Answers every caller, and keeps later ones only briefly. */
    public void drain() {
        context.runOnContext(here -> {
            draining = true;
            tasks.values().forEach(task -> List.copyOf(task.waiters).forEach(Waiter::stop));
        });
    }

    private void readEnd(TaskDigest digest) {
        if (tasks.containsKey(digest)) {
            context.runOnContext(here -> readAgain(digest, Reason.END));
        }
    }

    private void readAgain(TaskDigest digest, Reason reason) {
        WatchedTask task = tasks.get(digest);
        if (task != null) {
            reads.add(task, reason);
        }
    }

    private void readAgain(Predicate<WatchedTask> which, Reason reason) {
        context.runOnContext(here -> tasks.values().stream().filter(which).forEach(task -> reads.add(task, reason)));
    }

    private TiffinException full() {
        return Problems.overloaded(
                "this node already has " + maxWaiters + " callers waiting for tasks, which is tasks.max_waiters");
    }

    private void add(
            String caller, QueueSpec queue, String id, Duration wait, Future<?> stopWaiting, Promise<Snapshot> answer) {
        if (waiting.get() >= maxWaiters) {
            Optional<Waiter> displaced = shares.toMakeRoomFor(caller);
            if (displaced.isEmpty()) {
                answer.fail(full());
                return;
            }
            displaced.get().displace();
        }
        WatchedTask task =
                tasks.computeIfAbsent(TaskDigest.of(queue, id), digest -> new WatchedTask(digest, queue, id));
        Waiter waiter = new Waiter(caller, task, answer);
        waiting.incrementAndGet();
        shares.add(caller, waiter);
        task.waiters.add(waiter);
        waiter.after(draining && wait.compareTo(DRAINING_WAIT) > 0 ? DRAINING_WAIT : wait, waiter::timeUp);
        stopWaiting.onComplete(stop -> context.runOnContext(here -> waiter.stop()));
        reads.add(task, Reason.CALLER);
    }

    private Future<?> read(WatchedTask task) {
        if (task.waiters.isEmpty()) {
            return Future.succeededFuture();
        }
        long number = ++task.readsStarted;
        leastRecentlyRead.remove(task);
        leastRecentlyRead.add(task);
        readCount.increment();
        return Futures.onCallerContext(vertx, Futures.attempt(() -> reader.read(task.queue, task.id)))
                .andThen(result -> task.wasRead(number, result));
    }

    /** A task that has waiters. */
    private final class WatchedTask {
        final TaskDigest digest;
        final String id;
        final Set<Waiter> waiters = new LinkedHashSet<>();
        QueueSpec queue;
        long readsStarted;
        boolean peersAsked;
        long expiryTimer = NO_TIMER;

        WatchedTask(TaskDigest digest, QueueSpec queue, String id) {
            this.digest = digest;
            this.queue = queue;
            this.id = id;
        }

        void wasRead(long number, AsyncResult<Snapshot> result) {
            long now = clock.millis();
            Snapshot found = result.result();
            boolean over = found == null
                    ? Problems.statusOf(result.cause()) == 404
                    : found.status().stateAt(found.queue(), now).isFinal();
            List.copyOf(waiters).forEach(waiter -> waiter.wasRead(number, result, over));
            if (found == null || waiters.isEmpty()) {
                return;
            }
            queue = found.queue();
            readAtExpiry(found.status().subject().expiresAt(), now);
            // Only now, so that a task that is unknown or has already ended costs the other nodes nothing.
            if (!peersAsked) {
                peersAsked = true;
                links.watch(digest, () -> context.runOnContext(here -> readAgain(digest, Reason.CALLER)));
            }
        }

        /** A task that has not started expires by the clock alone, with no write. */
        private void readAtExpiry(@Nullable Instant expiresAt, long now) {
            vertx.cancelTimer(expiryTimer);
            long left = expiresAt == null ? 0 : expiresAt.toEpochMilli() - now;
            if (left > 0 && left <= MAX_WAIT.toMillis()) {
                expiryTimer = vertx.setTimer(left, timer -> readAgain(digest, Reason.END));
            }
        }

        void remove(Waiter waiter) {
            if (waiters.remove(waiter) && waiters.isEmpty()) {
                tasks.remove(digest);
                leastRecentlyRead.remove(this);
                reads.remove(this);
                links.unwatch(digest);
                vertx.cancelTimer(expiryTimer);
            }
        }
    }

    /** One caller. */
    private final class Waiter {
        private final String caller;
        private final WatchedTask task;

        /** Null once answered, since the caller's connection may keep this alive, and a result can be large. */
        private @Nullable Promise<Snapshot> answer;

        /** An earlier read may show the end of a submit that the caller has since repeated or redriven. */
        private final long firstRead;

        /** The number of the read that answers the caller whatever it finds. */
        private long lastRead = Long.MAX_VALUE;

        private @Nullable Snapshot seen;
        private long timer = NO_TIMER;

        Waiter(String caller, WatchedTask task, Promise<Snapshot> answer) {
            this.caller = caller;
            this.task = task;
            this.answer = answer;
            this.firstRead = task.readsStarted + 1;
        }

        void after(Duration delay, Runnable action) {
            vertx.cancelTimer(timer);
            timer = vertx.setTimer(Math.max(1, delay.toMillis()), id -> action.run());
        }

        /** A failed read fails only a caller who has seen no status yet, or whose time is up. */
        void wasRead(long number, AsyncResult<Snapshot> result, boolean over) {
            if (number < firstRead) {
                return;
            }
            if (over || number >= lastRead || (result.failed() && seen == null)) {
                finish(result);
            } else if (result.succeeded()) {
                seen = result.result();
            }
        }

        void timeUp() {
            answerWithRead(task.readsStarted + 1);
            reads.add(task, Reason.CALLER);
        }

        void stop() {
            if (seen != null) {
                finish(Future.succeededFuture(seen));
            } else if (answer != null) {
                answerWithRead(firstRead);
            }
        }

        void displace() {
            finish(seen == null ? Future.failedFuture(full()) : Future.succeededFuture(seen));
        }

        private void answerWithRead(long number) {
            lastRead = number;
            after(
                    LAST_READ,
                    () -> finish(Future.failedFuture(
                            Problems.unavailable("the store did not give the task's status in time", null))));
        }

        private void finish(AsyncResult<Snapshot> result) {
            Promise<Snapshot> open = answer;
            if (open != null) {
                answer = null;
                vertx.cancelTimer(timer);
                task.remove(this);
                shares.remove(caller, this);
                waiting.decrementAndGet();
                open.handle(result);
            }
        }
    }
}
