package dev.tiffin.task.bridge;

import dev.tiffin.task.TaskWriter;
import dev.tiffin.task.core.Answer;
import dev.tiffin.task.core.Attempt;
import dev.tiffin.task.core.Worker;
import dev.tiffin.task.dispatch.Dispatch;
import dev.tiffin.task.dispatch.Shift;
import dev.tiffin.web.bridge.Peer;
import dev.tiffin.wire.Json;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A worker at one of a socket's addresses. Apart from what the scheduler calls, it belongs to the socket's event loop. */
final class BridgeWorker implements Worker {
    /** Far below a client's usual limit, apart from a single task that is larger. */
    private static final int MESSAGE_BYTES = 200 << 10;

    final String queue;
    final Shift shift;

    private final Context context;
    private final Peer peer;
    private final String address;
    private final String label;
    private final Runnable onSpare;
    private final Map<String, Attempt> unsettled = new HashMap<>();

    /** What waits for room on the socket. The worker's credits bound both. */
    private final Map<String, Attempt> unsent = new LinkedHashMap<>();

    private final List<String> stops = new ArrayList<>();
    private boolean awaitingRoom;
    private volatile boolean spare;

    BridgeWorker(Dispatch dispatch, String queue, Context context, Peer peer, String address, Runnable onSpare) {
        this.queue = queue;
        this.context = context;
        this.peer = peer;
        this.address = address;
        this.label = address + " at " + peer.remote();
        this.onSpare = onSpare;
        this.shift = dispatch.shift(queue, this);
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
    public void spare(boolean nowSpare) {
        spare = nowSpare;
        if (nowSpare) {
            context.runOnContext(nothing -> onSpare.run());
        }
    }

    boolean isSpare() {
        return spare;
    }

    @Override
    public void receive(List<Attempt> start, List<Attempt> stop) {
        context.runOnContext(nothing -> {
            start.forEach(attempt -> unsent.put(attempt.id(), attempt));
            for (Attempt attempt : stop) {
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
        while (!awaitingRoom && !(stops.isEmpty() && unsent.isEmpty())) {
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
        Iterator<Attempt> tasks = unsent.values().iterator();
        for (boolean first = true; tasks.hasNext() && message.length() < MESSAGE_BYTES; first = false) {
            Attempt attempt = tasks.next();
            tasks.remove();
            unsettled.put(attempt.id(), attempt);
            message.appendString(first ? "" : ",").appendBytes(TaskWriter.delivery(queue, attempt));
        }
        message.appendString("]");
        if (!stops.isEmpty()) {
            message.appendString(",\"stop\":").appendBytes(Json.bytes(stops));
            stops.clear();
        }
        return message.appendString("}").getBytes();
    }

    /** Null for a delivery that is settled, overdue or not this worker's. */
    @Nullable
    Attempt find(String delivery) {
        return unsettled.get(delivery);
    }

    void end() {
        unsent.clear();
        stops.clear();
        shift.end();
    }

    void answer(Answer answer) {
        if (answer.kind().ends()) {
            unsettled.remove(answer.attempt().id());
        }
        shift.answer(answer);
    }
}
