package dev.tiffin.tasks.status;

import dev.tiffin.platform.coordination.Fleet;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.model.QueueSpec;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The nodes' reports on each queue. A report counts only while its node is alive. */
public record NodeReportStore(StateStore store, Fleet fleet, Clock clock) {
    /** A node writes its report when it changes, and well within this time even if it doesn't. */
    public static final Duration LIFE = Duration.ofHours(1);

    private static final int MAX_NODES = 5000;

    public Future<Void> publish(QueueSpec queue, NodeQueueReport report) {
        Instant expires = clock.instant().plus(LIFE);
        return store.overwrite(new StateItem(partition(queue), report.node(), 1, Json.bytes(report), expires));
    }

    /** Every node's, in the order of their ids. {@code own} gives this node's, by the queue's name. */
    public Future<List<NodeQueueReport>> all(QueueSpec queue, Function<String, Future<NodeQueueReport>> own) {
        return ofOtherNodes(queue)
                .compose(others -> own.apply(queue.name())
                        .map(report -> Stream.concat(others.stream(), Stream.of(report))
                                .sorted(Comparator.comparing(NodeQueueReport::node))
                                .toList()));
    }

    /** Those of every node but this one. */
    public Future<List<NodeQueueReport>> ofOtherNodes(QueueSpec queue) {
        return store.list(partition(queue), null, MAX_NODES).map(items -> {
            List<String> alive = Stream.of("worker", "api")
                    .flatMap(role -> fleet.withRole(role).stream())
                    .toList();
            return items.stream()
                    .filter(item -> alive.contains(item.sort()) && !item.sort().equals(fleet.id()))
                    .map(item -> Json.read(item.value(), NodeQueueReport.class))
                    .toList();
        });
    }

    private static String partition(QueueSpec queue) {
        return "reports/" + queue.id();
    }
}
