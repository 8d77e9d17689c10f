package dev.tiffin.task.http;

import dev.tiffin.bus.Futures;
import dev.tiffin.task.Engine;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.log.Position;
import dev.tiffin.task.log.TaskLog;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;

/** One cluster's figures, by queue id. A queue's are absent while any of its partitions can't be asked. */
record Measured(TaskLog log, Map<String, List<Position>> positions) {
    /** One for each cluster. It never fails. */
    static Future<List<Measured>> all(Engine engine, List<QueueSpec> queues) {
        return Futures.all(engine.logs().all().stream()
                .map(log -> log.up()
                        ? engine.positions()
                                .of(log, queues)
                                .otherwise(Map.of())
                                .map(positions -> new Measured(log, positions))
                        : Future.succeededFuture(new Measured(log, Map.of())))
                .toList());
    }

    boolean has(QueueSpec queue) {
        return positions.containsKey(queue.id());
    }

    List<Position> of(QueueSpec queue) {
        return positions.getOrDefault(queue.id(), List.of());
    }

    long backlog(QueueSpec queue) {
        return Position.backlog(of(queue));
    }
}
