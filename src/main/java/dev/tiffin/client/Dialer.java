package dev.tiffin.client;

import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.call.Endpoint;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a link to the node while one is wanted, pausing between attempts. The outbox's event loop owns it. */
final class Dialer {
    private static final int CONNECT_MS = 3000;
    private static final int FIRST_PAUSE_MS = 50;
    private static final int LONGEST_PAUSE_MS = 1000;
    private static final int MAX_REPLY_BYTES = 64 << 20;

    private final Vertx vertx;
    private final Endpoint node;
    private final Duration deadline;
    private final Runnable onChange;
    private final Consumer<TiffinException> onDenied;
    private @Nullable WebSocketClient client;
    private @Nullable Link link;
    private Optional<String> shown = Optional.empty();
    private boolean dialing;
    private boolean closed;
    private long nextDialNanos = System.nanoTime();
    private long pauseMs = FIRST_PAUSE_MS;
    private String trouble = "it is still being made";

    /** {@code onDenied} hears of a refused token or certificate, which no later attempt will mend. */
    Dialer(Vertx vertx, Endpoint node, Duration deadline, Runnable onChange, Consumer<TiffinException> onDenied) {
        this.vertx = vertx;
        this.node = node;
        this.deadline = deadline;
        this.onChange = onChange;
        this.onDenied = onDenied;
    }

    /** Made on the outbox's loop, since Vert.x closes a client with the verticle that made it. */
    private WebSocketClient newClient() {
        return vertx.createWebSocketClient(new WebSocketClientOptions()
                .setSsl(node.secure())
                .setTrustOptions(node.trust().orElse(null))
                .setConnectTimeout(CONNECT_MS)
                .setClosingTimeout(1)
                .setMaxFrameSize(MAX_REPLY_BYTES)
                .setMaxMessageSize(MAX_REPLY_BYTES));
    }

    /** The link, if it can take a frame. If there is none, this starts to make one. */
    Optional<Link> writable() {
        if (link != null && !link.ended()) {
            return Optional.of(link).filter(Link::writable);
        }
        if (!dialing) {
            dialing = true;
            long waitMs = TimeUnit.NANOSECONDS.toMillis(nextDialNanos - System.nanoTime());
            vertx.setTimer(Math.max(1, waitMs), id -> dial());
        }
        return Optional.empty();
    }

    /** Why a call is still waiting. */
    String state() {
        return link != null && !link.ended()
                ? "no answer from " + node.url()
                : "no connection to " + node.url() + " (" + trouble + ")";
    }

    /** The node has answered a call, so the next loss of the link starts with a short pause again. */
    void proved() {
        pauseMs = FIRST_PAUSE_MS;
    }

    private Future<WebSocket> connect() {
        WebSocketConnectOptions options = new WebSocketConnectOptions()
                .setAbsoluteURI(node.url().replaceFirst("^http", "ws") + "/eventbus/websocket")
                .setAllowOriginHeader(false)
                .setTimeout(CONNECT_MS);
        shown = node.authorization();
        shown.ifPresent(value -> options.putHeader("Authorization", value));
        if (client == null) {
            client = newClient();
        }
        return client.connect(options);
    }

    /** The token, once it is no longer the handshake's. */
    private Optional<String> renewed() {
        Optional<String> current = node.authorization();
        return current.equals(shown) ? Optional.empty() : current;
    }

    private void dial() {
        if (closed) {
            return;
        }
        Futures.attempt(this::connect).onComplete(result -> {
            dialing = false;
            // Jitter keeps a restarted node's clients from all returning at once.
            long pause = ThreadLocalRandom.current().nextLong(pauseMs / 2, pauseMs);
            nextDialNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pause);
            pauseMs = Math.min(LONGEST_PAUSE_MS, pauseMs * 2);
            if (result.succeeded()) {
                link = new Link(vertx, result.result(), this::renewed, deadline, onChange);
                trouble = "it was lost";
            } else if (result.cause() instanceof UpgradeRejectedException refusal
                    && (refusal.getStatus() == 401 || refusal.getStatus() == 403)) {
                onDenied.accept(new TiffinException(
                        refusal.getStatus(),
                        node.url() + " refused the connection: "
                                + (refusal.getStatus() == 401
                                        ? "the token is missing or not valid"
                                        : "it is forbidden; see the node's http.hosts")));
            } else {
                trouble = Problems.describe(result.cause());
                node.distrust(result.cause(), "name a private authority with trust()")
                        .ifPresent(onDenied);
            }
            onChange.run();
        });
    }

    Future<Void> close() {
        if (link != null) {
            link.end("the client was closed");
        }
        closed = true;
        return client == null ? Future.succeededFuture() : client.close();
    }
}
