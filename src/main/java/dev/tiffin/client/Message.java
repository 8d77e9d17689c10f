package dev.tiffin.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.tiffin.call.Calls;
import dev.tiffin.wire.Json;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What one caller asks of the node.
 *
 * @param queue a submit's queue, or null for a metadata call
 * @param json a metadata call's body, or a submit's tasks with commas between them
 * @param repeatable whether it does no harm if the node takes it twice
 */
record Message(String address, @Nullable String queue, byte[] json, int tasks, boolean repeatable) {

    static Message metadata(String address, JsonNode body) {
        return new Message(
                address, null, Json.bytes(body), 0, address.equals(Calls.READ) || body.has("idempotency_key"));
    }

    static Message submit(String queue, ArrayNode tasks, boolean repeatable) {
        byte[] array = Json.bytes(tasks);
        return new Message(
                Calls.SUBMIT, queue, Arrays.copyOfRange(array, 1, array.length - 1), tasks.size(), repeatable);
    }

    boolean writes() {
        return !address.equals(Calls.READ);
    }
}
