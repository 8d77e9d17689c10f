package dev.tiffin.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.log.Logs;
import dev.tiffin.task.log.Position;
import dev.tiffin.task.log.Positions;
import dev.tiffin.task.log.TaskLog;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates, changes, purges and deletes queues, refusing what would strand work. Safe on any thread. */
public record QueueChanges(
        Vertx vertx, Queues queues, Logs logs, Positions positions, Graveyard graveyard, Clock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(QueueChanges.class);
    private static final int MAX_RACES = 5;
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(5);
    /** How long a change of settings may take to reach every node. */
    private static final Duration SPREAD = Duration.ofSeconds(2);

    private static final String FORCE = "; ?force=true goes ahead";

    public Future<QueueSpec> put(String name, JsonNode body, boolean force) {
        return change(
                Queues.usersOwn(name), before -> queues.json.read(name, body, before.orElse(null)), force, MAX_RACES);
    }

    public Future<QueueSpec> patch(String name, JsonNode patch, boolean force) {
        return queues.require(name)
                .compose(exists -> change(
                        name,
                        before -> {
                            QueueSpec queue = before.orElseThrow(() -> deleted(name));
                            return queues.json.read(name, Json.merge(QueueJson.write(queue), patch), queue);
                        },
                        force,
                        MAX_RACES));
    }

    private Future<QueueSpec> change(
            String name, Function<Optional<QueueSpec>, QueueSpec> change, boolean force, int tries) {
        return queues.catalog.fetch(name).compose(before -> {
            QueueSpec next = change.apply(before);
            return vet(before.orElse(null), next, force)
                    .compose(vetted ->
                            queues.catalog.update(name, stored -> stored.equals(before) ? Optional.of(next) : stored))
                    .compose(stored -> {
                        if (stored.equals(Optional.of(next))) {
                            return Future.succeededFuture(next);
                        }
                        if (before.isEmpty() && !stored.map(QueueSpec::id).equals(Optional.of(next.id()))) {
                            logs.consumed(next).forEach(log -> log.remove(next));
                        }
                        return tries > 1
                                ? change(name, change, force, tries - 1)
                                : Future.failedFuture(
                                        Problems.full("others are changing queue " + name + " at the same time"));
                    });
        });
    }

    /** A change that leaves the topics alone needs no Kafka, so a queue can be paused in an outage. */
    private Future<Void> vet(@Nullable QueueSpec before, QueueSpec next, boolean force) {
        if (before == null) {
            queues.known().keySet().stream()
                    .filter(other -> !other.equals(next.name())
                            && other.replace('.', '_').equals(next.name().replace('.', '_')))
                    .forEach(other -> {
                        throw Problems.conflict(
                                "queue " + other + " exists, and Kafka's metrics can't tell '.' from '_' in a name");
                    });
            return queues.prepare(next);
        }
        if (next.partitions() < before.partitions()) {
            throw Problems.conflict(
                    "queue " + next.name() + " has " + before.partitions() + " partitions, and Kafka can't remove any");
        }
        if (next.partitions() > before.partitions() && !force) {
            throw Problems.conflict(
                    "more partitions move keys, whose old and new tasks may then run out of order" + FORCE);
        }
        List<TaskLog> dropped = logs.consumed(before).stream()
                .filter(log -> !force && !logs.consumed(next).contains(log))
                .toList();
        boolean grows = next.partitions() > before.partitions()
                || !before.clusters().consume().containsAll(next.clusters().consume());
        return Future.all(
                        dropped.stream().map(log -> requireDrained(log, before)).toList())
                .compose(drained -> grows ? queues.prepare(next) : Future.succeededFuture());
    }

    private Future<Void> requireDrained(TaskLog log, QueueSpec queue) {
        if (queue.clusters().submit().getOrDefault(log.cluster(), 0) > 0) {
            throw Problems.conflict("nodes are still submitting to cluster " + log.cluster()
                    + ": set its weight to 0, and let it drain before it leaves consume" + FORCE);
        }
        // The weight may have only just changed, and a node that hasn't heard may still be submitting.
        return requireEmpty(log, queue)
                .compose(empty -> vertx.timer(SPREAD.toMillis()))
                .compose(waited -> requireEmpty(log, queue));
    }

    private Future<Void> requireEmpty(TaskLog log, QueueSpec queue) {
        return positions
                .of(log, queue)
                .map(Position::backlog)
                .compose(backlog -> backlog == 0
                        ? Future.succeededFuture()
                        : Future.failedFuture(Problems.conflict("queue " + queue.name() + " has " + backlog
                                + " unfinished tasks in cluster " + log.cluster() + FORCE)));
    }

    /** Cancels what was submitted before this time, with this name or {@link QueueSpec#ALL_NAMES}. */
    public Future<Void> purge(String name, String taskName, Instant before) {
        Instant now = Instant.ofEpochMilli(clock.millis());
        if (before.isAfter(now.plus(CLOCK_SKEW))) {
            throw Problems.field(
                    400, "/before", "is in the future, so it would cancel tasks that are yet to be submitted");
        }
        Instant until = ObjectUtils.min(before, now);
        return queues.require(Queues.usersOwn(name))
                .compose(exists -> change(
                        name,
                        stored -> {
                            QueueSpec purged =
                                    stored.orElseThrow(() -> deleted(name)).purging(taskName, until);
                            if (purged.purges().size() > QueueJson.MAX_NAMES) {
                                throw Problems.tooLarge("queue " + name + " remembers purges of " + QueueJson.MAX_NAMES
                                        + " names; a purge of all names clears the earlier ones");
                            }
                            return purged;
                        },
                        false,
                        MAX_RACES))
                // The settings alone cancel the tasks. This frees the disk without waiting for a worker.
                .compose(queue -> Future.all(logs.consumed(queue).stream()
                        .filter(log -> taskName.equals(QueueSpec.ALL_NAMES))
                        .map(log -> log.cut(queue, until))
                        .toList()))
                .mapEmpty();
    }

    public Future<Void> delete(String name, boolean force) {
        return queues.fresh(Queues.usersOwn(name))
                .compose(queue -> (force ? Future.<Void>succeededFuture() : requireNoWork(queue))
                        .compose(free -> queues.catalog.update(
                                name,
                                stored -> stored.filter(other -> !other.id().equals(queue.id()))))
                        .compose(gone -> removeRemains(queue)));
    }

    private Future<Void> requireNoWork(QueueSpec queue) {
        List<Future<?>> checks = new ArrayList<>();
        for (TaskLog log : logs.all()) {
            boolean consumed = logs.consumed(queue).contains(log);
            // Delayed tasks can stay on a cluster that the queue has left.
            if (consumed || log.up()) {
                checks.add((consumed ? requireEmpty(log, queue) : Future.<Void>succeededFuture())
                        .compose(empty -> log.mayHoldDelayed(queue))
                        .map(delayed -> refuseIf(delayed, queue, "may have delayed tasks")));
            }
        }
        checks.add(graveyard
                .letters()
                .count(queue)
                .map(dead -> refuseIf(dead > 0, queue, "has " + dead + " dead letters")));
        return Future.all(checks).mapEmpty();
    }

    private static boolean refuseIf(boolean holdsWork, QueueSpec queue, String work) {
        if (holdsWork) {
            throw Problems.conflict("queue " + queue.name() + " " + work + FORCE);
        }
        return true;
    }

    private Future<Void> removeRemains(QueueSpec queue) {
        List<Future<?>> removals = new ArrayList<>(List.of(graveyard.clear(queue)));
        logs.all().forEach(log -> removals.addAll(List.of(log.remove(queue), positions.forget(log, queue))));
        return Future.join(removals).<Void>mapEmpty().recover(failure -> {
            LOG.warn(
                    "Queue {} is deleted, but some of what it stored remains: {}",
                    queue.id(),
                    Problems.describe(failure));
            return Future.succeededFuture();
        });
    }

    private static TiffinException deleted(String name) {
        return Problems.unknown("queue " + name + " has just been deleted");
    }
}
