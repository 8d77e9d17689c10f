package dev.tiffin.tasks.batches;

import static dev.tiffin.platform.auth.CallerIdentity.TRUSTED;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.Task;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.calls.BatchResultJson;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.submit.BatchCalls;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The calls on batches of code that runs inside a node. Safe on any thread. */
public record LocalBatchCalls(Vertx vertx, Batches batches) implements BatchCalls {

    @Override
    public Future<BatchStatus> open(String id, Task<?> then, @Nullable Duration timeout) {
        return shown(batches.open(TRUSTED, id, then, timeout));
    }

    @Override
    public Future<BatchStatus> close(String id, long tasks) {
        RequestField body = RequestField.root(Json.object().put("tasks", tasks));
        return shown(batches.close(TRUSTED, id, body.get("tasks")));
    }

    @Override
    public Future<BatchStatus> status(String id) {
        return shown(batches.status(TRUSTED, id));
    }

    @Override
    public Future<BatchStatus> abandon(String id) {
        return shown(batches.abandon(TRUSTED, id));
    }

    private Future<BatchStatus> shown(Future<ObjectNode> reply) {
        return Futures.onCallerContext(vertx, reply).map(BatchResultJson::read);
    }
}
