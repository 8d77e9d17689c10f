package dev.tiffin.tasks.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.calls.TaskListJson;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.finding.TaskFinder;
import dev.tiffin.tasks.finding.TaskListRequest;
import dev.tiffin.tasks.finding.WaitingTaskActions;
import dev.tiffin.tasks.queues.QueueAccess;
import dev.tiffin.tasks.status.TaskStatusView;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** {@code tiffin.tasks.list}, {@code .cancel} and {@code .run}. */
public record WaitingTaskAddresses(TaskFinder finder, WaitingTaskActions actions, RequestLimits limits) {

    @FunctionalInterface
    private interface TaskAction {
        Future<TaskStatusView> apply(String queue, String id, @Nullable String ref);
    }

    public void open(BridgeAddresses bridge) {
        bridge.openRead(TaskListJson.LIST, QueueAccess.VIEWERS, (body, caller, memory) -> list(body, caller))
                .open(
                        CallAddressNames.CANCEL,
                        QueueAccess.CANCELLERS,
                        (body, peer, caller) -> act(body, caller, actions::cancel))
                .open(
                        TaskListJson.RUN,
                        QueueAccess.CANCELLERS,
                        (body, peer, caller) -> act(body, caller, actions::runNow));
    }

    private Future<byte[]> list(JsonNode json, CallerIdentity caller) {
        TaskListRequest request = TaskListRequest.parse(RequestField.root(json));
        QueueAccess.requireOpenTo(caller, request.queue());
        return finder.list(request).map(Json::bytes);
    }

    private Future<byte[]> act(JsonNode json, CallerIdentity caller, TaskAction action) {
        Future<TaskStatusView> done = Futures.attempt(() -> {
            RequestField body = RequestField.root(json).object("queue", "id", "ref");
            return action.apply(
                    QueueAccess.requireOpenTo(caller, body.get("queue").text()),
                    body.get("id").id(limits),
                    body.get("ref").optional(RequestField::text).orElse(null));
        });
        return done.recover(failure -> Future.failedFuture(Problems.ofWrite(failure)))
                .map(status -> Json.bytes(status.json()));
    }
}
