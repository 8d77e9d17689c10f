package dev.tiffin.tasks.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.bridge.BridgePeer;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.partition.DispatcherRegistry;
import dev.tiffin.tasks.partition.QueueDispatcher.WorkerSession;
import dev.tiffin.tasks.scheduler.StartLimits;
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
import java.util.Optional;

/** A worker at one of a socket's addresses. Apart from what the scheduler calls, it belongs to the socket's event loop. */
final class BridgeWorker implements Worker {
    /** Far below a client's usual limit, apart from a single task that is larger. */
    private static final int MESSAGE_BYTES = 200 << 10;

    /** About 8 MB. Credits don't bound the stopped tasks. */
    private static final int MAX_STOPPING_WEIGHT = 8192;

    private final DispatcherRegistry dispatchers;
    private final String queue;
    private final WorkerSession session;
    private final Context context;
    private final BridgePeer peer;
    private final String address;
    private final String label;
    private final Map<String, WorkerAttempt> unsettled = new HashMap<>();

    /** Those that were stopped a short while ago. An answer for one says that its handler has ended. */
    private final Map<String, WorkerAttempt> stopping = new HashMap<>();

    /** What waits for room on the socket. The worker's credits bound both. */
    private final Map<String, WorkerAttempt> unsent = new LinkedHashMap<>();

    private final List<String> stops = new ArrayList<>();
    private int stoppingWeight;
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
            stop.forEach(this::stop);
            if (!stop.isEmpty()) {
                List<String> ids = stop.stream().map(WorkerAttempt::id).toList();
                context.owner().setTimer(StartLimits.STOPPED_MS, timer -> ids.forEach(this::forgetStopped));
            }
            push();
        });
    }

    private void stop(WorkerAttempt attempt) {
        if (unsent.remove(attempt.id()) != null) {
            session.handlerEnded(attempt);
        } else if (unsettled.remove(attempt.id()) != null) {
            stops.add(attempt.id());
            if (stoppingWeight < MAX_STOPPING_WEIGHT) {
                stopping.put(attempt.id(), attempt);
                stoppingWeight += attempt.task().weight();
            }
        }
    }

    private Optional<WorkerAttempt> forgetStopped(String delivery) {
        Optional<WorkerAttempt> attempt = Optional.ofNullable(stopping.remove(delivery));
        stoppingWeight -= attempt.map(known -> known.task().weight()).orElse(0);
        return attempt;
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
            if (kind.ends()) {
                forgetStopped(delivery).ifPresent(session::handlerEnded);
            }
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
