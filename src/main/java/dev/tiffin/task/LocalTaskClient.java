package dev.tiffin.task;

import dev.tiffin.api.Task;
import dev.tiffin.api.TaskClient;
import dev.tiffin.call.TaskJson;
import dev.tiffin.wire.Field;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.List;

/** The {@link TaskClient} of code that runs inside a node. */
public record LocalTaskClient(Submits submits, TaskReader reader, Clock clock, boolean system) implements TaskClient {
    @Override
    public Future<List<String>> submitAll(List<? extends Task<?>> tasks) {
        if (tasks.isEmpty()) {
            return Future.succeededFuture(List.of());
        }
        return submits.submit(tasks.get(0).type().queue(), () -> {
            String queue = TaskJson.queue(tasks);
            if (!system) {
                Queues.usersOwn(queue);
            }
            return reader.all(Field.root(TaskJson.array(tasks)), clock.millis());
        });
    }
}
