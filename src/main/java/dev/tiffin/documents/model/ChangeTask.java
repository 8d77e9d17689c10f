package dev.tiffin.documents.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Debounce;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskType;
import java.util.UUID;

/** The task that a subscription gets for a change. */
public final class ChangeTask {
    private ChangeTask() {}

    /** {@code payload} is a {@link DocumentChange#taskPayload}. */
    public static Task<JsonNode> of(Namespace.Subscription to, JsonNode payload) {
        String customerId = payload.path("customer_id").asText();
        Task<JsonNode> task =
                TaskType.of(to.queue(), to.name(), JsonNode.class).task(payload).withKey(customerId);
        Namespace.ChangeDebounce debounce = to.debounce();
        if (debounce == null) {
            return task;
        }
        // Joined, they could be longer than a key may be.
        String parts = String.join("\0", payload.path("namespace").asText(), to.name(), customerId);
        String key = UUID.nameUUIDFromBytes(parts.getBytes(UTF_8)).toString();
        // Changes may repeat and come out of order, and the task that runs must have the latest version.
        return task.withDebounce(new Debounce(key, debounce.quiet(), debounce.maxWait()))
                .withHeader(Debounce.RANK_HEADER, payload.path("version").asText());
    }
}
