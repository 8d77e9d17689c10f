package dev.tiffin.task.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.partitioningBy;

import dev.tiffin.bus.Futures;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.core.TaskRecord;
import dev.tiffin.wire.Problems;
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
public final class Logs {
    private final Map<String, TaskLog> byName = new TreeMap<>();
    private final Clock clock;

    public Logs(List<? extends TaskLog> logs, Clock clock) {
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

    /** Where the task goes now, by its key or else at random. */
    public TaskLog pick(QueueSpec queue, TaskRecord task) {
        String cluster = queue.clusters().pick(requireNonNullElse(task.key(), task.id()));
        TaskLog log = byName.get(cluster);
        if (log == null) {
            throw Problems.unavailable(
                    "queue " + queue.name() + " submits to Kafka cluster " + cluster
                            + ", which is not in this node's settings",
                    null);
        }
        return log;
    }

    /** Stores each task in its queue or, if it is not yet due, among the delayed. Calls keep their order. */
    public Future<Void> store(QueueSpec queue, List<TaskRecord> tasks) {
        record Route(TaskLog log, boolean delayed) {}
        return Futures.attempt(() -> {
            long now = clock.millis();
            Map<Route, List<TaskRecord>> routes = new LinkedHashMap<>();
            for (TaskRecord task : tasks) {
                Route route = new Route(pick(queue, task), task.terms().dueAt() != null && task.dueAt() > now);
                routes.computeIfAbsent(route, key -> new ArrayList<>()).add(task);
            }
            List<Future<Void>> parts = new ArrayList<>();
            routes.forEach((route, some) -> parts.add(
                    route.delayed()
                            ? route.log().delay(queue, some)
                            : route.log().append(queue, some)));
            return parts.size() == 1 ? parts.get(0) : whole(parts);
        });
    }

    /** As {@link #store}, but fails at once if a cluster is down, since the caller has other queues' tasks waiting. */
    public Future<Void> relay(QueueSpec queue, List<TaskRecord> tasks) {
        return tasks.stream()
                .map(task -> pick(queue, task))
                .filter(log -> !log.up())
                .findFirst()
                .map(down -> Future.<Void>failedFuture(
                        Problems.unavailable("Kafka cluster " + down.cluster() + " is down", null)))
                .orElseGet(() -> storeOrBury(queue, tasks));
    }

    /** An unreadable record's due time is unknown. In its queue, a newer node would run it at once. */
    private Future<Void> storeOrBury(QueueSpec queue, List<TaskRecord> tasks) {
        Map<Boolean, List<TaskRecord>> unreadable = tasks.stream().collect(partitioningBy(TaskRecord::unreadable));
        List<Future<Void>> parts = new ArrayList<>();
        parts.add(store(queue, requireNonNull(unreadable.get(false))));
        requireNonNull(unreadable.get(true))
                .forEach(task -> parts.add(pick(queue, task).bury(queue, task)));
        return whole(parts);
    }

    /** A failure says that nothing was stored only if that holds for every part. */
    private static Future<Void> whole(List<Future<Void>> parts) {
        return Future.join(parts).<Void>mapEmpty().recover(failure -> {
            boolean nothing = parts.stream()
                    .allMatch(part ->
                            part.failed() && Problems.of(part.cause()).outcome().isEmpty());
            return Future.failedFuture(nothing ? failure : Problems.uncertain(Problems.describe(failure), failure));
        });
    }
}
