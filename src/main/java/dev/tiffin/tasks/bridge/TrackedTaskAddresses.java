package dev.tiffin.tasks.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.queues.QueueAccess;
import dev.tiffin.tasks.status.TrackedTasks;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.function.Supplier;

/** {@code tiffin.tasks.status}. */
public record TrackedTaskAddresses(TrackedTasks tasks, RequestLimits limits) {

    public void open(BridgeAddresses bridge) {
        bridge.openWaitingRead(CallAddressNames.STATUS, QueueAccess.USERS, this::status);
    }

    private Future<Supplier<Future<byte[]>>> status(JsonNode json, CallerIdentity caller, Future<Void> stopWaiting) {
        RequestField body = RequestField.root(json).object("queue", "id", "wait");
        Duration wait = body.get("wait").optional(RequestField::duration).orElse(Duration.ZERO);
        return tasks.await(caller, queue(body, caller), body.get("id").id(limits), wait, stopWaiting)
                .map(read -> () -> read.get().map(status -> Json.bytes(status.json())));
    }

    private static String queue(RequestField body, CallerIdentity caller) {
        return QueueAccess.requireOpenTo(caller, body.get("queue").text());
    }
}
