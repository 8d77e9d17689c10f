package dev.tiffin.client.transport;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for one address and, if they are submits, one queue. A queue has one frame out at a time, so a
 * frame that comes back can be split or sent again without being overtaken. What gathers meanwhile is the next batch.
 */
final class CallBatcher {
    /** Both are well below a node's default limits, and small enough not to hold up its event loop. */
    private static final int BATCH_TASKS = 1000;

    private static final int BATCH_BYTES = 256 << 10;

    private final @Nullable String queue;
    private final NavigableSet<PendingCall> waiting = new TreeSet<>(Comparator.comparingLong(PendingCall::sequence));
    private int callsPerFrame = BATCH_TASKS;
    private int framesOut;

    CallBatcher(@Nullable String queue) {
        this.queue = queue;
    }

    /** Puts the call in its place, which for one that came back is before all later ones. */
    void add(PendingCall call) {
        waiting.add(call);
    }

    void remove(PendingCall call) {
        waiting.remove(call);
    }

    List<PendingCall> removeAll() {
        List<PendingCall> all = List.copyOf(waiting);
        waiting.clear();
        return all;
    }

    boolean isReady() {
        return !waiting.isEmpty() && (queue == null || framesOut == 0);
    }

    boolean isIdle() {
        return waiting.isEmpty() && framesOut == 0;
    }

    /** The calls of the next frame. Call it only when {@link #isReady}, and call {@link #frameReturned} once that frame ends. */
    List<PendingCall> nextBatch() {
        framesOut++;
        List<PendingCall> batch = new ArrayList<>();
        int tasks = 0;
        int bytes = 0;
        for (Iterator<PendingCall> calls = waiting.iterator(); calls.hasNext(); ) {
            PendingCall call = calls.next();
            tasks += call.request().tasks();
            bytes += call.request().json().length;
            boolean fits =
                    queue != null && batch.size() < callsPerFrame && tasks <= BATCH_TASKS && bytes <= BATCH_BYTES;
            if (!batch.isEmpty() && !fits) {
                break;
            }
            batch.add(call);
            calls.remove();
        }
        return batch;
    }

    void frameReturned() {
        framesOut--;
    }

    byte[] body(List<PendingCall> batch) {
        return CallRequest.body(batch.stream().map(PendingCall::request).toList());
    }

    /** Gives each caller its part of the reply: for a submit, its own ids. */
    void answer(List<PendingCall> batch, JsonNode reply) {
        callsPerFrame = Math.min(BATCH_TASKS, callsPerFrame * 2);
        if (queue == null) {
            batch.get(0).succeed(reply);
            return;
        }
        int tasks = batch.stream().mapToInt(call -> call.request().tasks()).sum();
        if (reply.path("ids").size() != tasks) {
            batch.forEach(call -> call.fail(Problems.outcomeUnknown("the node's reply lacks the tasks' ids", null)));
            return;
        }
        Iterator<JsonNode> ids = reply.path("ids").elements();
        for (PendingCall call : batch) {
            ArrayNode own = Json.array();
            while (own.size() < call.request().tasks()) {
                own.add(ids.next());
            }
            call.succeed(Json.object().set("ids", own));
        }
    }

    /** Whether a frame's refusal may be due to only some of its calls. */
    static boolean mayBePartlyAtFault(List<PendingCall> batch, int status) {
        String needs = batch.get(0).request().needs();
        return switch (status) {
            case 400, 413, 422 -> batch.size() > 1;
            case 403, 404, 409 ->
                batch.stream().anyMatch(call -> !call.request().needs().equals(needs));
            default -> false;
        };
    }

    /** A batch was refused for what it holds. Halving finds the caller at fault, whose frame is then refused alone. */
    void halveBatches(List<PendingCall> refused) {
        callsPerFrame = Math.max(1, refused.size() / 2);
    }
}
