package dev.tiffin.tasks.log;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.Debounce;
import dev.tiffin.platform.async.BatchResults;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The clusters, and which of them a task goes to. Safe on any thread. */
public final class TaskLogRouter {
    private enum Place {
        QUEUE,
        DELAY_TIERS,
        DEBOUNCE
    }

    private record Route(TaskLog log, Place place, boolean unreadable) {}

    private final Map<String, TaskLog> byName = new TreeMap<>();
    private final Clock clock;

    public TaskLogRouter(List<? extends TaskLog> logs, Clock clock) {
        logs.forEach(log -> byName.put(log.cluster(), log));
        this.clock = clock;
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(byName.keySet());
    }

    public Collection<TaskLog> all() {
        return byName.values();
    }

    /** Those of the queue's clusters that this node is set up with. */
    public List<TaskLog> consumed(QueueSpec queue) {
        return all().stream()
                .filter(log -> queue.clusters().consume().contains(log.cluster()))
                .toList();
    }

    /** Where the task goes now, by its debounce key or its key, or else at random. */
    public TaskLog pick(QueueSpec queue, TaskRecord task) {
        Debounce debounce = task.flow().debounce();
        String cluster = queue.clusters()
                .clusterFor(debounce != null ? debounce.key() : requireNonNullElse(task.key(), task.id()));
        TaskLog log = byName.get(cluster);
        if (log == null) {
            throw Problems.unavailable(
                    "queue " + queue.name() + " submits to Kafka cluster " + cluster
                            + ", which is not in this node's settings",
                    null);
        }
        return log;
    }

    /** Stores each task in its queue or, if it is not yet due, among the delayed or debounced. Calls keep their order. */
    public Future<Void> store(QueueSpec queue, List<TaskRecord> tasks) {
        return Futures.attempt(() -> {
            long now = clock.millis();
            Map<Route, List<TaskRecord>> routes = new LinkedHashMap<>();
            for (TaskRecord task : tasks) {
                Route route = route(queue, task, now);
                routes.computeIfAbsent(route, key -> new ArrayList<>()).add(task);
            }
            List<Future<Void>> parts = new ArrayList<>();
            routes.forEach((route, some) -> parts.add(
                    switch (route.place()) {
                        case QUEUE -> route.log().append(queue, some);
                        case DELAY_TIERS -> route.log().delay(queue, some);
                        case DEBOUNCE -> route.log().debounce(queue, some);
                    }));
            return parts.size() == 1 ? parts.get(0) : whole(parts);
        });
    }

    /** Whether the task would be stored among the delayed. */
    public static boolean delays(TaskRecord task, long now) {
        return task.options().dueAt() != null && task.dueAt() > now;
    }

    private Route route(QueueSpec queue, TaskRecord task, long now) {
        Place due = task.flow().debounce() == null ? Place.QUEUE : Place.DEBOUNCE;
        return new Route(pick(queue, task), delays(task, now) ? Place.DELAY_TIERS : due, task.unreadable());
    }

    /**
     * As {@link #store}, with a result for each task, for a caller that retries those that fail. A task fails at once if
     * its cluster is down or its partition takes nothing.
     */
    public List<Future<Void>> storeEach(QueueSpec queue, List<TaskRecord> tasks) {
        long now = clock.millis();
        return BatchResults.inGroups(tasks, task -> route(queue, task, now), (route, some) -> {
            TaskLog log = route.log();
            if (!log.up()) {
                throw Problems.unavailable("Kafka cluster " + log.cluster() + " is down", null);
            }
            // An unreadable record's due time is unknown. In its queue, a newer node would run it at once.
            if (route.unreadable()) {
                return Future.succeededFuture(some.stream()
                        .map(task -> log.appendDeadLetter(queue, task))
                        .toList());
            }
            return switch (route.place()) {
                case QUEUE -> log.appendEach(queue, some);
                case DELAY_TIERS -> log.delayEach(queue, some);
                case DEBOUNCE -> log.debounceEach(queue, some);
            };
        });
    }

    /** A failure says that nothing was stored only if that holds for every part. */
    private static Future<Void> whole(List<Future<Void>> parts) {
        return Future.join(parts).<Void>mapEmpty().recover(failure -> {
            boolean nothing = parts.stream()
                    .allMatch(part ->
                            part.failed() && Problems.of(part.cause()).outcome().isEmpty());
            return Future.failedFuture(
                    nothing ? failure : Problems.outcomeUnknown(Problems.describe(failure), failure));
        });
    }
}
