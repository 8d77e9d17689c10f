package dev.tiffin.task.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.access.Identity;
import dev.tiffin.access.Scope;
import dev.tiffin.access.Who;
import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.task.Engine;
import dev.tiffin.task.Queues;
import dev.tiffin.task.TaskReader;
import dev.tiffin.task.core.Worker;
import dev.tiffin.task.dispatch.Dispatch;
import dev.tiffin.web.bridge.Bridge;
import dev.tiffin.web.bridge.Peer;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Problems;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The addresses that workers use. A worker is known by its socket, so no other socket can act for it. */
public final class WorkerAddresses {
    private static final String ATTACH = "tiffin.workers.attach";
    private static final byte[] EMPTY = "{}".getBytes(UTF_8);
    private static final Who WORKERS = Who.holding(Scope.TASKS_WORK);
    private static final int MAX_CREDITS = 100_000;

    private final Engine engine;
    private final Dispatch dispatch;
    private final TaskReader reader;
    /** Each inner map belongs to its socket's event loop. */
    private final Map<Peer, Map<String, BridgeWorker>> workers = new ConcurrentHashMap<>();

    public WorkerAddresses(Engine engine, Dispatch dispatch, TaskReader reader) {
        this.engine = engine;
        this.dispatch = dispatch;
        this.reader = reader;
    }

    public void open(Bridge bridge) {
        bridge.open(ATTACH, WORKERS.on("queue"), this::attach)
                .open("tiffin.workers.settle", WORKERS.onSome(), this::settle)
                .open("tiffin.workers.detach", WORKERS.onSome(), this::detach);
    }

    /** For a node that runs no tasks. */
    public static void refuse(Bridge bridge) {
        bridge.open(
                ATTACH,
                WORKERS.on("queue"),
                (body, peer, caller) ->
                        Future.failedFuture(Problems.conflict("this node has no worker role; attach to one that has")));
    }

    private Future<byte[]> attach(JsonNode json, Peer peer, Identity caller) {
        Field body = Field.root(json).object("queue", "address", "credits", "names");
        String queue = Queues.usersOwn(body.get("queue").text());
        String address = registered(body, peer);
        List<String> names =
                body.get("names").optional(field -> field.list(reader::name)).orElse(List.of());
        reader.limits().entries("names", names.size());
        if (names.isEmpty() && body.get("names").present()) {
            throw body.get("names").refuse("is empty; leave it out to take tasks of every name");
        }
        Worker.Offer offer = new Worker.Offer(body.get("credits").integer(1, MAX_CREDITS), Set.copyOf(names));
        Context context = engine.vertx().getOrCreateContext();
        return Futures.here(engine.vertx(), engine.queues().require(queue)).map(exists -> {
            if (dispatch.draining()) {
                throw Problems.unavailable("this node is stopping", null);
            }
            // The socket may have ended while the queue was looked up.
            registered(body, peer);
            BridgeWorker worker = workers.computeIfAbsent(peer, socket -> new HashMap<>())
                    .computeIfAbsent(address, own -> {
                        peer.whenGone(address, () -> gone(peer, address));
                        return new BridgeWorker(dispatch, queue, context, peer, address, () -> dismissIfSpare(peer));
                    });
            if (!worker.queue.equals(queue)) {
                throw Problems.conflict(
                        "this address works on queue " + worker.queue + "; register another for " + queue);
            }
            worker.shift.attach(offer);
            return EMPTY;
        });
    }

    private Future<byte[]> settle(JsonNode json, Peer peer, Identity caller) {
        Field body = Field.root(json).object("address", "results");
        new Settlement(attached(body, peer, caller), reader.limits()).apply(body.get("results"));
        return Future.succeededFuture(EMPTY);
    }

    private Future<byte[]> detach(JsonNode json, Peer peer, Identity caller) {
        attached(Field.root(json).object("address"), peer, caller).shift.detach();
        return Future.succeededFuture(EMPTY);
    }

    private void gone(Peer peer, String address) {
        Map<String, BridgeWorker> own = requireNonNull(workers.get(peer));
        requireNonNull(own.remove(address)).end();
        if (own.isEmpty()) {
            workers.remove(peer);
        }
    }

    private void dismissIfSpare(Peer peer) {
        Map<String, BridgeWorker> own = workers.get(peer);
        if (own != null && own.values().stream().allMatch(BridgeWorker::isSpare)) {
            peer.close("this node has no partition of your queues; connect again to reach another");
        }
    }

    private static String registered(Field body, Peer peer) {
        String address = body.get("address").text();
        if (!peer.hasRegistered(address)) {
            throw new TiffinException(
                    403,
                    "this socket has not registered " + Problems.quote(address) + "; first register an address like "
                            + Peer.ADDRESS_PREFIX + "<unique>");
        }
        return address;
    }

    private BridgeWorker attached(Field body, Peer peer, Identity caller) {
        BridgeWorker worker = workers.getOrDefault(peer, Map.of()).get(registered(body, peer));
        if (worker == null) {
            throw Problems.unknown("no worker is attached at "
                    + Problems.quote(body.get("address").text()));
        }
        WORKERS.require(caller, worker.queue);
        return worker;
    }
}
