package dev.tiffin.client.transport;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.json.Json;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** A worker's presence on one socket: the credits that it has offered there, and the tasks that it must settle there. The worker's loop owns it. */
final class WorkerAttachment {

    interface Listener {
        void received(HeldDelivery task);

        /** The node no longer wants this task's answer. */
        void withdrawn(HeldDelivery task);

        void accepted();

        void refused(TiffinException problem);

        void changed();
    }

    private final String address = "tiffin.worker." + UUID.randomUUID();
    private final BridgeConnection connection;
    private final WorkerSpec spec;
    private final Listener listener;
    private final SettleBatcher settles;
    private final Map<String, HeldDelivery> unsettled = new LinkedHashMap<>();

    /** The tasks that the node has stopped, and that a handler may still be running. */
    private final Set<HeldDelivery> stopped = new HashSet<>();

    /** What the node has accepted. With none, the worker is detached. */
    private int credits;

    /** A node may answer out of order, so a second attach or detach waits for the first. */
    private boolean changingCredits;

    private boolean retired;

    WorkerAttachment(BridgeConnection connection, ClientLoop loop, WorkerSpec spec, Listener listener) {
        this.connection = connection;
        this.spec = spec;
        this.listener = listener;
        this.settles = new SettleBatcher(connection, loop, address, listener::changed);
        connection.register(address, this::onMessage);
    }

    private void onMessage(JsonNode message) {
        // The stops come first, since the tasks beside them may use their credits.
        for (JsonNode id : message.path("stop")) {
            Optional.ofNullable(unsettled.remove(id.asText())).ifPresent(task -> {
                stopped.add(task);
                listener.withdrawn(task);
            });
        }
        for (JsonNode json : message.path("tasks")) {
            HeldDelivery task = new HeldDelivery(json, this);
            unsettled.put(task.id(), task);
            listener.received(task);
        }
        retired |= message.path("leaving").asBoolean();
        listener.changed();
    }

    boolean isAttached() {
        return credits > 0;
    }

    /** Whether it wants no more tasks. It closes once those that it has are settled. */
    boolean isRetired() {
        return retired;
    }

    void retire() {
        retired = true;
    }

    Optional<String> endCause() {
        return connection.endCause();
    }

    int unsettledCount() {
        return unsettled.size();
    }

    /** Gives up every task, with no answer. */
    void withdrawAll() {
        List<HeldDelivery> tasks = List.copyOf(unsettled.values());
        unsettled.clear();
        tasks.forEach(listener::withdrawn);
    }

    /** For a task that the node has stopped it sends a release, which frees the task's place under a cap. */
    void settle(HeldDelivery task, ObjectNode answer) {
        if (unsettled.remove(task.id(), task)) {
            settles.add(answer);
        } else if (stopped.remove(task)) {
            settles.add(HandlerRunner.entry(task.id(), "release"));
        }
    }

    void extend(HeldDelivery task) {
        settles.add(HandlerRunner.entry(task.id(), "extend"));
    }

    /** Sends what is due. Credits go first, so that a task that is handed back doesn't come here again. */
    void flush(int freeCredits) {
        int wanted = retired ? 0 : freeCredits;
        if (wanted != credits && !changingCredits && !connection.ended()) {
            changeCredits(wanted);
        }
        settles.flush();
        if (retired && !changingCredits && unsettled.isEmpty() && settles.isIdle()) {
            close();
        }
    }

    void close() {
        connection.end("the worker left");
    }

    private void changeCredits(int wanted) {
        changingCredits = true;
        ObjectNode body = Json.object().put("address", address);
        if (wanted > 0) {
            body.put("queue", spec.queue()).put("credits", wanted);
            spec.handlers().keySet().forEach(body.putArray("names")::add);
        }
        String call = wanted > 0 ? CallAddressNames.ATTACH : CallAddressNames.DETACH;
        connection.send(call, Json.bytes(body), Duration.ZERO, new BridgeConnection.Answer() {
            @Override
            public void replied(JsonNode reply) {
                changingCredits = false;
                credits = wanted;
                if (!retired) {
                    listener.accepted();
                }
                listener.changed();
            }

            @Override
            public void refused(TiffinException problem) {
                changingCredits = false;
                if (wanted == 0) {
                    // Closing the socket detaches the worker too.
                    credits = 0;
                }
                if (!retired) {
                    retired = true;
                    listener.refused(problem);
                }
                listener.changed();
            }
        });
    }
}
