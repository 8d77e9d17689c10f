package dev.tiffin.tasks.submit;

import static java.util.Objects.requireNonNullElseGet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.TraceHeaders;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores a task for a queue in any state. If the queue is missing, full or unreachable, the task is parked, and offered to
 * it again until it is taken. Safe on any thread.
 */
public final class TaskForwarder {
    private static final Logger LOG = LoggerFactory.getLogger(TaskForwarder.class);

    /** While a queue refuses, one task at a time tries it, this often. The others don't wait for a time-out each. */
    private static final long PROBE_EVERY_MS = 100;

    private static final long PROBING = Long.MAX_VALUE;
    private static final int MAX_QUEUES = 10_000;

    /** Succeeds once the task is durable at that place, and fails within a deadline otherwise. */
    @FunctionalInterface
    public interface Destination {
        Future<?> store(String queue, TaskRecord task);
    }

    private final Destination queues;
    private final Destination parking;
    private final Clock clock;

    /** When to try each queue next that has refused its last task. */
    private final Cache<String, AtomicLong> refusing = Caffeine.newBuilder()
            .maximumSize(MAX_QUEUES)
            .expireAfterAccess(Duration.ofMinutes(10))
            .build();

    private final Cache<String, Boolean> lastLogged = Caffeine.newBuilder()
            .maximumSize(MAX_QUEUES)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    public TaskForwarder(Destination queues, Destination parking, Clock clock) {
        this.queues = queues;
        this.parking = parking;
        this.clock = clock;
    }

    /**
     * Succeeds once the task is durable, in its queue or parked. Each call is a submit of its own.
     *
     * @param parent the JSON that the task's worker gets as {@code parent}
     * @param trace the headers of a trace, which the task joins unless it has its own
     */
    public Future<Void> forward(NextTask next, byte[] parent, Map<String, String> trace) {
        long now = clock.millis();
        Map<String, String> headers = TraceHeaders.inherit(next.task().headers(), trace);
        return offer(next.queue(), next.submitted(now, SubmitIdGenerator.next(now), parent, headers));
    }

    /** For parked tasks whose wait is over. Each has a result of its own. */
    public Future<List<Future<Void>>> offerAgain(String queue, List<TaskRecord> tasks) {
        // The first finds out whether the queue is back, or else the others would be parked again without a try.
        Future<Void> first = offer(queue, tasks.get(0));
        return first.transform(known -> {
            if (tasks.size() == 1 || refusing.getIfPresent(queue) == null) {
                return Future.succeededFuture(offerOthers(queue, tasks, Map.of(0, first)));
            }
            // The fault may be the first's alone, such as its key's partition, and it will come first again.
            int any = ThreadLocalRandom.current().nextInt(1, tasks.size());
            Future<Void> second = submitOrPark(queue, tasks.get(any), null);
            return second.transform(
                    alsoKnown -> Future.succeededFuture(offerOthers(queue, tasks, Map.of(0, first, any, second))));
        });
    }

    private List<Future<Void>> offerOthers(String queue, List<TaskRecord> tasks, Map<Integer, Future<Void>> offered) {
        return IntStream.range(0, tasks.size())
                .mapToObj(i -> requireNonNullElseGet(offered.get(i), () -> offer(queue, tasks.get(i))))
                .toList();
    }

    private Future<Void> offer(String queue, TaskRecord task) {
        AtomicLong probeAt = refusing.getIfPresent(queue);
        return probeAt == null || startProbe(probeAt)
                ? submitOrPark(queue, task, probeAt)
                : store(parking, queue, task);
    }

    /** It has a {@code probeAt} if it is the one task that tries a refusing queue. */
    private Future<Void> submitOrPark(String queue, TaskRecord task, @Nullable AtomicLong probeAt) {
        return store(queues, queue, task).transform(result -> {
            if (result.succeeded()) {
                refusing.invalidate(queue);
                return Future.succeededFuture();
            }
            long next = clock.millis() + PROBE_EVERY_MS;
            if (probeAt != null) {
                probeAt.set(next);
            }
            refusing.asMap().putIfAbsent(queue, new AtomicLong(next));
            if (lastLogged.asMap().putIfAbsent(queue, true) == null) {
                LOG.warn(
                        "Next tasks for queue {} are parked until it takes them: {}",
                        queue,
                        Problems.describe(result.cause()));
            }
            return store(parking, queue, task);
        });
    }

    private boolean startProbe(AtomicLong probeAt) {
        long at = probeAt.get();
        return at <= clock.millis() && probeAt.compareAndSet(at, PROBING);
    }

    private static Future<Void> store(Destination destination, String queue, TaskRecord task) {
        return Futures.attempt(() -> destination.store(queue, task).mapEmpty());
    }
}
