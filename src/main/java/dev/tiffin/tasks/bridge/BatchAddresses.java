package dev.tiffin.tasks.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.batches.BatchAccess;
import dev.tiffin.tasks.batches.Batches;
import io.vertx.core.Future;

/** {@code tiffin.batches.*}. */
public record BatchAddresses(Batches batches) {

    public void open(BridgeAddresses bridge) {
        bridge.open(CallAddressNames.OPEN_BATCH, BatchAccess.WRITERS, (body, peer, caller) -> open(body, caller))
                .open(CallAddressNames.CLOSE_BATCH, BatchAccess.WRITERS, (body, peer, caller) -> close(body, caller))
                .open(
                        CallAddressNames.ABANDON_BATCH,
                        BatchAccess.ABANDONERS,
                        (body, peer, caller) ->
                                batches.abandon(caller, id(body)).map(Json::bytes))
                .openRead(
                        CallAddressNames.BATCH_STATUS,
                        BatchAccess.READERS,
                        (body, caller, memory) ->
                                batches.status(caller, id(body)).map(Json::bytes));
    }

    private Future<byte[]> open(JsonNode json, CallerIdentity caller) {
        RequestField body = RequestField.root(json).object("id", "then", "timeout");
        return batches.open(caller, body.get("id").idText(), body).map(Json::bytes);
    }

    private Future<byte[]> close(JsonNode json, CallerIdentity caller) {
        RequestField body = RequestField.root(json).object("id", "tasks");
        return batches.close(caller, body.get("id").idText(), body.get("tasks")).map(Json::bytes);
    }

    private static String id(JsonNode json) {
        return RequestField.root(json).object("id").get("id").idText();
    }
}
