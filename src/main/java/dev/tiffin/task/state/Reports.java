package dev.tiffin.task.state;

import dev.tiffin.fleet.Fleet;
import dev.tiffin.state.Item;
import dev.tiffin.state.StateStore;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.wire.Json;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/** The nodes' reports on each queue. A report counts only while its node is alive. */
public record Reports(StateStore store, Fleet fleet, Clock clock) {
    /** A node writes its report when it changes, and well within this time even if it doesn't. */
    public static final Duration LIFE = Duration.ofHours(1);

    private static final int MAX_NODES = 5000;

    public Future<Void> publish(QueueSpec queue, Report report) {
        return store.overwrite(new Item(
                partition(queue),
                report.node(),
                1,
                Json.bytes(report),
                clock.instant().plus(LIFE)));
    }

    /** Those of every node but this one. */
    public Future<List<Report>> ofOthers(QueueSpec queue) {
        return store.list(partition(queue), null, MAX_NODES).map(items -> {
            List<String> alive = fleet.withRole("worker");
            return items.stream()
                    .filter(item -> alive.contains(item.sort()) && !item.sort().equals(fleet.id()))
                    .map(item -> Json.read(item.value(), Report.class))
                    .toList();
        });
    }

    private static String partition(QueueSpec queue) {
        return "reports/" + queue.id();
    }
}
