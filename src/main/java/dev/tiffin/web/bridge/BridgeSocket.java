package dev.tiffin.web.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.handler.sockjs.SockJSSocket;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's connection. All of it belongs to the socket's event loop. */
final class BridgeSocket implements Peer {
    /** The stock clients ping every 5 s. One that sends no frame for this long is frozen or gone. */
    private static final Duration SILENCE = Duration.ofSeconds(10);

    private static final String EXPIRED = "a token on this socket has expired; connect again with a new one";

    private final Vertx vertx;
    private final SockJSSocket socket;
    private final Bridge bridge;
    private final SocketCallers callers;
    private final int messageLimit;
    private final Consumer<BridgeSocket> onEnd;

    /** Pausing a raw WebSocket makes TCP push back. Pausing a SockJS session only fills a queue with no bound. */
    private final boolean raw;

    private final Registrations registered = new Registrations();
    private final Load load = new Load();
    private long lastHeard = System.nanoTime();
    private long watchdog;
    private boolean paused;
    private boolean ended;

    /** Why the socket takes no more calls, once it doesn't. */
    private @Nullable String closing;

    BridgeSocket(
            Vertx vertx,
            SockJSSocket socket,
            Bridge bridge,
            SocketCallers callers,
            int messageLimit,
            Consumer<BridgeSocket> onEnd) {
        this.vertx = vertx;
        this.socket = socket;
        this.bridge = bridge;
        this.callers = callers;
        this.messageLimit = messageLimit;
        this.onEnd = onEnd;
        this.raw = socket.routingContext().normalizedPath().matches("/eventbus/websocket/?");
    }

    void start() {
        watchdog = vertx.setPeriodic(1000, id -> {
            if (closing == null && callers.expired()) {
                closing = EXPIRED;
                regulate();
            }
            if (paused && load.answering()) {
                // Its pings lie unread through no fault of its own.
                lastHeard = System.nanoTime();
            } else if (System.nanoTime() - lastHeard > SILENCE.toNanos()) {
                end(408, "no frame came for " + Durations.format(SILENCE) + "; send pings");
            }
        });
        socket.exceptionHandler(failure -> end(400, "the connection failed, or carried a message far past the limit"));
        socket.endHandler(closed -> release());
        socket.handler(frame -> take(frame.getBytes()));
    }

    private void take(byte[] bytes) {
        lastHeard = System.nanoTime();
        if (ended) {
            return;
        }
        JsonNode frame;
        try {
            if (bytes.length > messageLimit) {
                throw Problems.tooLarge("the message is " + bytes.length + " bytes; the limit is " + messageLimit);
            }
            frame = Json.parse(bytes);
        } catch (TiffinException e) {
            refuse(Frames.replyAddress(bytes).orElse(null), "invalid_json", Problems.ofWrite(e));
            return;
        }
        String type = frame.path("type").asText();
        String address = frame.path("address").textValue();
        String replyAddress = frame.path("replyAddress").textValue();
        if (type.equals("ping")) {
            return;
        }
        if (type.isEmpty() || address == null) {
            String missing = type.isEmpty() ? "type" : "address";
            refuse(replyAddress, "missing_" + missing, Problems.malformed("the frame has no " + missing));
            return;
        }
        switch (type) {
            case "send", "publish" -> call(address, frame, replyAddress, bytes.length);
            case "register" -> register(address);
            case "unregister" -> registered.remove(address);
            default ->
                refuse(replyAddress, "invalid_type", Problems.malformed("unknown frame type " + Problems.quote(type)));
        }
    }

    private void call(String address, JsonNode frame, @Nullable String replyAddress, int size) {
        if (closing != null || (!raw && load.full())) {
            refuse(
                    replyAddress,
                    "refused",
                    Problems.ofWrite(closing != null ? Problems.unavailable(closing, null) : Load.refusal()));
            return;
        }
        load.took(size);
        Future<byte[]> answer = callers.of(frame)
                .compose(
                        caller -> bridge.call(address, frame.path("body"), this, caller),
                        failure -> Future.failedFuture(Problems.ofWrite(failure)));
        Futures.here(vertx, answer).onComplete(result -> {
            if (result.failed()) {
                refuse(replyAddress, "refused", Problems.of(result.cause()));
            } else if (replyAddress != null) {
                answer(Frames.message(replyAddress, result.result()));
            }
            load.answered(size);
            regulate();
        });
        regulate();
    }

    private void register(String address) {
        try {
            registered.add(address);
        } catch (TiffinException e) {
            refuse(null, e.status() == 403 ? "access_denied" : "max_handlers_reached", e);
        }
    }

    private void refuse(@Nullable String replyAddress, String code, TiffinException problem) {
        answer(replyAddress == null ? Frames.error(code, problem) : Frames.failure(replyAddress, problem));
    }

    private void answer(Buffer frame) {
        load.queued(frame.length());
        write(frame).onComplete(written -> {
            load.sent(frame.length());
            regulate();
        });
        regulate();
    }

    private Future<Void> write(Buffer frame) {
        return ended ? Future.succeededFuture() : Futures.attempt(() -> socket.write(frame));
    }

    private void regulate() {
        if (ended) {
            return;
        }
        if (closing != null && load.idle()) {
            end(closing.equals(EXPIRED) ? 401 : 503, closing);
        } else if (!raw && load.abandoned()) {
            end(429, "this socket keeps calling, but does not read its answers");
        } else if (raw && paused != (load.full() || load.unread())) {
            paused = !paused;
            if (paused) {
                socket.pause();
            } else {
                socket.resume();
            }
        }
    }

    /** A SockJS session can't carry a close code of ours, so a last frame gives the reason too. */
    private void end(int status, String reason) {
        if (!ended) {
            write(Frames.error("closing", new TiffinException(status, reason)));
            // A session puts off a write from another context, and drops it if the close comes first.
            vertx.runOnContext(written -> socket.close(4000 + status, reason));
            release();
            socket.resume();
        }
    }

    private void release() {
        if (!ended) {
            ended = true;
            vertx.cancelTimer(watchdog);
            registered.removeAll();
            onEnd.accept(this);
        }
    }

    @Override
    public String remote() {
        return String.valueOf(socket.remoteAddress());
    }

    @Override
    public boolean hasRegistered(String address) {
        return registered.has(address);
    }

    @Override
    public void push(String address, byte[] body) {
        write(Frames.message(address, body));
    }

    @Override
    public void whenGone(String address, Runnable action) {
        registered.whenGone(address, action);
    }

    @Override
    public void close(String reason) {
        closing = reason;
        regulate();
    }
}
