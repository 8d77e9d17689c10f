package dev.tiffin.task.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.access.Identity;
import dev.tiffin.access.Scope;
import dev.tiffin.access.Who;
import dev.tiffin.bus.Futures;
import dev.tiffin.task.Queues;
import dev.tiffin.task.Submits;
import dev.tiffin.task.TaskReader;
import dev.tiffin.web.bridge.Bridge;
import dev.tiffin.web.bridge.Peer;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.Map;

/** {@code tiffin.tasks.submit}. */
public record SubmitAddress(Submits submits, TaskReader reader, Clock clock) implements Bridge.Consumer {
    public static final Who WHO = Who.holding(Scope.TASKS_SUBMIT).on("queue");

    @Override
    public Future<byte[]> answer(JsonNode json, Peer peer, Identity caller) {
        return Futures.attempt(() -> {
                    Field body = Field.root(json).object("queue", "tasks");
                    return submits.submit(
                            Queues.usersOwn(body.get("queue").text()),
                            () -> reader.all(body.get("tasks"), clock.millis()));
                })
                .recover(failure -> Future.failedFuture(Problems.ofWrite(failure)))
                .map(ids -> Json.bytes(Map.of("ids", ids)));
    }
}
