package dev.tiffin.web.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.access.Callers;
import dev.tiffin.access.Grants;
import dev.tiffin.access.Identity;
import dev.tiffin.access.Scope;
import dev.tiffin.bus.Futures;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who makes each of a socket's calls, and how long the socket may stay. Its event loop owns it. */
final class SocketCallers {
    /** How long a socket may be without a valid token. A browser shows none until its first call. */
    private static final Duration GRACE = Duration.ofSeconds(20);

    private record Holder(String name, Grants grants) {}

    private record Lease(String authorization, long expiresMillis) {}

    private record Waiting(Future<Identity> caller, Promise<Identity> turn) {}

    private final Vertx vertx;
    private final Callers callers;
    private final @Nullable String handshake;
    private final Deque<Waiting> waiting = new ArrayDeque<>();

    /** The last token of the socket's opener, and of each worker on it, who is sent tasks without asking. */
    private final Map<Holder, Lease> leases = new HashMap<>();

    /** When the last of all the tokens that it has shown expires. At first, when it opened. */
    private long vouchedUntil;

    private boolean revoked;

    SocketCallers(Vertx vertx, Callers callers, @Nullable String handshake, @Nullable Identity opener) {
        this.vertx = vertx;
        this.callers = callers;
        this.handshake = handshake;
        vouchedUntil = callers.needTokens() ? System.currentTimeMillis() : Long.MAX_VALUE;
        if (opener != null && handshake != null) {
            vouchedUntil = opener.expiresMillis();
            leases.put(new Holder(opener.name(), opener.grants()), new Lease(handshake, opener.expiresMillis()));
        }
    }

    /** The frame's own token wins over the handshake's. Results come in the order of the frames. */
    Future<Identity> of(JsonNode frame) {
        String own = authorization(frame);
        String shown = own != null ? own : handshake;
        Future<Identity> caller = callers.identify(shown).map(known -> renew(known, shown));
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

    /** A token on a frame that is no call, such as a ping, keeps the socket open as well. */
    void notice(JsonNode frame) {
        String own = authorization(frame);
        if (own != null) {
            callers.identify(own).onSuccess(known -> renew(known, own));
        }
    }

    private static @Nullable String authorization(JsonNode frame) {
        JsonNode headers = frame.path("headers");
        return (headers.has("authorization") ? headers.path("authorization") : headers.path("Authorization"))
                .textValue();
    }

    @CanIgnoreReturnValue
    private Identity renew(Identity caller, @Nullable String shown) {
        vouchedUntil = Math.max(vouchedUntil, caller.expiresMillis());
        if (caller.subject() != null && shown != null) {
            Holder holder = new Holder(caller.name(), caller.grants());
            if (leases.containsKey(holder)
                    || caller.has(Scope.TASKS_WORK)
                    || !caller.names(Scope.TASKS_WORK).isEmpty()) {
                leases.merge(
                        holder,
                        new Lease(shown, caller.expiresMillis()),
                        (old, next) -> next.expiresMillis >= old.expiresMillis ? next : old);
            }
        }
        return caller;
    }

    /** Why the socket must go, if it must. A change of keys starts checks whose verdict a later call gives. */
    Optional<String> review(long now) {
        if (leases.values().stream().anyMatch(lease -> lease.expiresMillis <= now)) {
            return Optional.of("a token on this socket has expired; connect again with a new one");
        }
        if (revoked) {
            return Optional.of("a token on this socket is no longer taken; connect again with a new one");
        }
        if (now - GRACE.toMillis() > vouchedUntil) {
            return Optional.of("this socket has shown no valid token for " + Durations.format(GRACE));
        }
        // A token that is still known costs one digest. A node too busy to tell is asked again next time.
        leases.forEach((holder, lease) -> callers.identify(lease.authorization).onFailure(failure -> {
            revoked |= Problems.of(failure).status() == 401 && lease.equals(leases.get(holder));
        }));
        return Optional.empty();
    }
}
