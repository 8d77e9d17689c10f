package dev.tiffin.tasks.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.bridge.BridgePeer;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.queues.QueueAccess;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.submit.TaskParser;
import dev.tiffin.tasks.submit.TaskSubmitter;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;

/** {@code tiffin.tasks.submit}. */
public record SubmitAddress(TaskSubmitter submitter, TaskParser parser) implements BridgeAddresses.CallHandler {
    @Override
    public Future<byte[]> answer(JsonNode json, BridgePeer peer, CallerIdentity caller) {
        Future<List<String>> submitted = Futures.attempt(() -> {
            RequestField body = RequestField.root(json).object("queue", "tasks");
            String queue = QueueRegistry.requireUserQueue(body.get("queue").text());
            return submitter.submitAs(
                    caller,
                    queue,
                    () -> QueueAccess.requireMaySubmitNext(caller, parser.parseAll(queue, body.get("tasks"))));
        });
        return submitted
                .recover(failure -> Future.failedFuture(Problems.ofWrite(failure)))
                .map(ids -> Json.bytes(Map.of("ids", ids)));
    }
}
