package dev.tiffin.web.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.access.Callers;
import dev.tiffin.access.Grants;
import dev.tiffin.access.Identity;
import dev.tiffin.access.Scope;
import dev.tiffin.bus.Futures;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who makes each of a socket's calls, and how long the socket may stay. Its event loop owns it. */
final class SocketCallers {
    private record Holder(String name, Grants grants) {}

    private record Waiting(Future<Identity> caller, Promise<Identity> turn) {}

    private final Vertx vertx;
    private final Callers callers;
    private final @Nullable String handshake;
    private final Deque<Waiting> waiting = new ArrayDeque<>();

    /** When the last token of the socket's opener expires, and of each worker on it, who is sent tasks without asking. */
    private final Map<Holder, Long> leases = new HashMap<>();

    SocketCallers(Vertx vertx, Callers callers, @Nullable String handshake, @Nullable Identity opener) {
        this.vertx = vertx;
        this.callers = callers;
        this.handshake = handshake;
        if (opener != null) {
            leases.put(new Holder(opener.name(), opener.grants()), opener.expiresMillis());
        }
    }

    /** The frame's own token wins over the handshake's. Results come in the order of the frames. */
    Future<Identity> of(JsonNode frame) {
        JsonNode headers = frame.path("headers");
        String own = (headers.has("authorization") ? headers.path("authorization") : headers.path("Authorization"))
                .textValue();
        Future<Identity> caller =
                callers.identify(own != null ? own : handshake).map(this::renew);
        if (waiting.isEmpty() && caller.isComplete()) {
            return caller;
        }
        Promise<Identity> turn = Promise.promise();
        waiting.add(new Waiting(caller, turn));
        Futures.here(vertx, caller).onComplete(checked -> {
            while (!waiting.isEmpty() && waiting.element().caller.isComplete()) {
                Waiting next = waiting.remove();
                next.caller.onComplete(next.turn);
            }
        });
        return turn.future();
    }

    private Identity renew(Identity caller) {
        if (caller.subject() != null) {
            Holder holder = new Holder(caller.name(), caller.grants());
            if (leases.containsKey(holder)
                    || caller.has(Scope.TASKS_WORK)
                    || !caller.names(Scope.TASKS_WORK).isEmpty()) {
                leases.merge(holder, caller.expiresMillis(), Math::max);
            }
        }
        return caller;
    }

    boolean expired() {
        long now = System.currentTimeMillis();
        return leases.values().stream().anyMatch(expires -> expires <= now);
    }
}
