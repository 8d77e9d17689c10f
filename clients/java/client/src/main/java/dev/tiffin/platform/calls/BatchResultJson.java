package dev.tiffin.platform.calls;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.BatchStatus;
import java.util.Locale;

/** Reads a node's reply to any call on a batch. */
public final class BatchResultJson {
    private BatchResultJson() {}

    public static BatchStatus read(JsonNode reply) {
        return new BatchStatus(
                reply.path("id").asText(),
                BatchStatus.State.valueOf(reply.path("state").asText().toUpperCase(Locale.ROOT)),
                reply.hasNonNull("tasks") ? reply.path("tasks").asLong() : null,
                reply.path("done").asLong(),
                reply.path("dead").asLong(),
                reply.path("cancelled").asLong(),
                reply.path("expired").asLong(),
                reply.path("reason").textValue());
    }
}
