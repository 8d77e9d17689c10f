package dev.tiffin.client.transport;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.json.Json;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one caller asks of the node.
 *
 * @param queue a submit's queue, or null for any other call
 * @param json a submit's tasks with commas between them, or any other call's body
 * @param needs what a submit needs beyond its queue. Submits for which it is equal get a 403, a 404 or a 409 alike.
 * @param writes whether its failure must say if it was stored
 * @param repeatable whether it does no harm if the node takes it twice
 * @param held how long it asks the node to hold back its answer
 */
public record CallRequest(
        String address,
        @Nullable String queue,
        byte[] json,
        int tasks,
        String needs,
        boolean writes,
        boolean repeatable,
        Duration held) {

    public static CallRequest read(String address, JsonNode body, Duration held) {
        return new CallRequest(address, null, Json.bytes(body), 0, "", false, true, held);
    }

    public static CallRequest write(String address, byte[] body, boolean repeatable) {
        return new CallRequest(address, null, body, 0, "", true, repeatable, Duration.ZERO);
    }

    public static CallRequest submit(String queue, byte[] tasks, int count, String needs, boolean repeatable) {
        return new CallRequest(CallAddressNames.SUBMIT, queue, tasks, count, needs, true, repeatable, Duration.ZERO);
    }

    boolean isWait() {
        return !held.isZero();
    }

    /** The body of a frame that holds this call alone. */
    public byte[] body() {
        return body(List.of(this));
    }

    /** Only the submits to one queue can share a frame. */
    static byte[] body(List<CallRequest> batch) {
        CallRequest first = batch.get(0);
        return first.queue == null
                ? first.json
                : UserJson.append(
                        Json.object().put("queue", first.queue),
                        "tasks",
                        OutgoingFrames.array(
                                batch.stream().map(CallRequest::json).toList()));
    }
}
