package dev.tiffin.tasks.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.bridge.BridgePeer;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.partition.DispatcherRegistry;
import dev.tiffin.tasks.partition.QueueDispatcher.WorkerSession;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import dev.tiffin.tasks.workers.DeliveryJson;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A worker at one of a socket's addresses. Apart from what the scheduler calls, it belongs to the socket's event loop. */
final class BridgeWorker implements Worker {
    /** Far below a client's usual limit, apart from a single task that is larger. */
    private static final int MESSAGE_BYTES = 200 << 10;

    private final DispatcherRegistry dispatchers;
    private final String queue;
    private final WorkerSession session;
    private final Context context;
    private final BridgePeer peer;
    private final String address;
    private final String label;
    private final Map<String, WorkerAttempt> unsettled = new HashMap<>();

    /** What waits for room on the socket. The worker's credits bound both. */
    private final Map<String, WorkerAttempt> unsent = new LinkedHashMap<>();

    private final List<String> stops = new ArrayList<>();
    private boolean awaitingRoom;
    private boolean leavingUntold;

    BridgeWorker(DispatcherRegistry dispatchers, String queue, Context context, BridgePeer peer, String address) {
        this.dispatchers = dispatchers;
        this.queue = queue;
        this.context = context;
        this.peer = peer;
        this.address = address;
        this.label = address + " at " + peer.remoteAddress();
        this.session = dispatchers.openSession(queue, this);
    }

    @Override
    public Kind kind() {
        return Kind.BRIDGE;
    }

    @Override
    public String label() {
        return label;
    }

    @Override
    public String name() {
        return address;
    }

    @Override
    public void nodeLeaving() {
        context.runOnContext(nothing -> {
            leavingUntold = true;
            push();
        });
    }

    @Override
    public void receive(List<WorkerAttempt> start, List<WorkerAttempt> stop) {
        context.runOnContext(nothing -> {
            start.forEach(attempt -> unsent.put(attempt.id(), attempt));
            for (WorkerAttempt attempt : stop) {
                unsent.remove(attempt.id());
                if (unsettled.remove(attempt.id()) != null) {
                    stops.add(attempt.id());
                }
            }
            push();
        });
    }

    /** The stops go in the first message, since the tasks that follow may use their credits. */
    private void push() {
        while (!awaitingRoom && (leavingUntold || !stops.isEmpty() || !unsent.isEmpty())) {
            if (peer.hasRoom()) {
                peer.push(address, nextMessage());
            } else {
                awaitingRoom = true;
                peer.whenRoom(() -> {
                    awaitingRoom = false;
                    push();
                });
            }
        }
    }

    private byte[] nextMessage() {
        Buffer message = Buffer.buffer("{\"tasks\":[");
        Iterator<WorkerAttempt> tasks = unsent.values().iterator();
        for (boolean first = true; tasks.hasNext() && message.length() < MESSAGE_BYTES; first = false) {
            WorkerAttempt attempt = tasks.next();
            tasks.remove();
            unsettled.put(attempt.id(), attempt);
            message.appendString(first ? "" : ",")
                    .appendBytes(DeliveryJson.of(queue, attempt, dispatchers.maxAttempts(queue, attempt)));
        }
        message.appendString("]");
        if (!stops.isEmpty()) {
            message.appendString(",\"stop\":").appendBytes(Json.bytes(stops));
            stops.clear();
        }
        if (leavingUntold && unsent.isEmpty()) {
            message.appendString(",\"leaving\":true");
            leavingUntold = false;
        }
        return message.appendString("}").getBytes();
    }

    String queue() {
        return queue;
    }

    WorkerSession session() {
        return session;
    }

    void end() {
        unsent.clear();
        stops.clear();
        session.end();
    }

    /** Applies results. One that is malformed costs the others nothing, and its refusal is thrown at the end. */
    void settle(RequestField results, RequestLimits limits) {
        TiffinException first = null;
        for (RequestField result : results.list(each -> each)) {
            try {
                settleOne(result.object("delivery", "outcome", "result", "error", "delay"), limits);
            } catch (TiffinException refusal) {
                first = requireNonNullElse(first, refusal);
            }
        }
        if (first != null) {
            throw first;
        }
    }

    private void settleOne(RequestField result, RequestLimits limits) {
        String delivery = result.get("delivery").text();
        WorkerAnswer.Kind kind = result.get("outcome").oneOf(WorkerAnswer.Kind.class);
        String error = result.get("error").optional(RequestField::text).orElse(null);
        Duration delay = result.get("delay").optional(RequestField::duration).orElse(null);
        WorkerAttempt attempt = kind.ends() ? unsettled.remove(delivery) : unsettled.get(delivery);
        // There is none for a delivery that is settled, overdue or not this worker's.
        if (attempt == null) {
            return;
        }
        RequestField value = result.get("result");
        if (kind != WorkerAnswer.Kind.DONE) {
            session.answer(WorkerAnswer.of(attempt, kind, error, delay));
        } else if (!value.isPresent()) {
            session.answer(WorkerAnswer.of(attempt, kind, null));
        } else {
            try {
                session.answer(WorkerAnswer.done(
                        attempt, () -> value.checked(() -> limits.encodeDocument("it", value.json()))));
            } catch (TiffinException unkept) {
                // The work is done, so running it again would be the greater harm.
                session.answer(WorkerAnswer.of(attempt, kind, unkept.getMessage()));
                throw unkept;
            }
        }
    }
}
