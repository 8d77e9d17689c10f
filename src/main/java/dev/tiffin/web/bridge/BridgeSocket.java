package dev.tiffin.web.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.handler.sockjs.SockJSSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's connection. All of it belongs to the socket's event loop. */
final class BridgeSocket implements Peer {
    /** The stock clients ping every 5 s. One that sends no frame for this long is frozen or gone. */
    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** At either bound the socket is no longer read, so TCP pushes back on the client. */
    private static final int MAX_OPEN_CALLS = 1024;

    private static final int MAX_OPEN_BYTES = 16 << 20;
    private static final int MAX_ADDRESSES = 1024;
    private static final int MAX_ADDRESS_LENGTH = 200;

    private final Vertx vertx;
    private final SockJSSocket socket;
    private final Bridge bridge;
    private final int messageLimit;
    private final Consumer<BridgeSocket> onEnd;
    private final Map<String, List<Runnable>> registered = new HashMap<>();
    private long lastHeard = System.nanoTime();
    private long watchdog;
    private int openCalls;
    private long openBytes;
    private boolean paused;
    private boolean draining;
    private boolean ended;

    BridgeSocket(Vertx vertx, SockJSSocket socket, Bridge bridge, int messageLimit, Consumer<BridgeSocket> onEnd) {
        this.vertx = vertx;
        this.socket = socket;
        this.bridge = bridge;
        this.messageLimit = messageLimit;
        this.onEnd = onEnd;
    }

    void start() {
        watchdog = vertx.setPeriodic(1000, id -> {
            if (openCalls == 0 && System.nanoTime() - lastHeard > SILENCE_NANOS) {
                end();
            }
        });
        socket.setWriteQueueMaxSize(messageLimit);
        socket.drainHandler(drained -> regulate());
        socket.exceptionHandler(failure -> end());
        socket.endHandler(closed -> end());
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
            case "send", "publish" -> call(address, frame.path("body"), replyAddress, bytes.length);
            case "register" -> register(address);
            case "unregister" -> unregister(address);
            default ->
                refuse(replyAddress, "invalid_type", Problems.malformed("unknown frame type " + Problems.quote(type)));
        }
    }

    private void call(String address, JsonNode body, @Nullable String replyAddress, int size) {
        if (draining) {
            refuse(replyAddress, "refused", Problems.ofWrite(Problems.unavailable("this node is stopping", null)));
            return;
        }
        openCalls++;
        openBytes += size;
        Futures.here(vertx, bridge.call(address, body, this)).onComplete(result -> {
            openCalls--;
            openBytes -= size;
            if (result.failed()) {
                refuse(replyAddress, "refused", Problems.of(result.cause()));
            } else if (replyAddress != null) {
                push(replyAddress, result.result());
            }
            regulate();
        });
        regulate();
    }

    private void register(String address) {
        if (!address.startsWith(ADDRESS_PREFIX) || address.length() > MAX_ADDRESS_LENGTH) {
            refuse(
                    null,
                    "access_denied",
                    new TiffinException(
                            403,
                            "only " + ADDRESS_PREFIX + "<unique>, of up to " + MAX_ADDRESS_LENGTH
                                    + " characters, can be registered"));
        } else if (registered.size() >= MAX_ADDRESSES) {
            refuse(
                    null,
                    "max_handlers_reached",
                    Problems.full("a socket can register " + MAX_ADDRESSES + " addresses"));
        } else {
            registered.putIfAbsent(address, new ArrayList<>());
        }
    }

    private void unregister(String address) {
        Optional.ofNullable(registered.remove(address)).ifPresent(actions -> actions.forEach(Runnable::run));
    }

    private void refuse(@Nullable String replyAddress, String code, TiffinException problem) {
        write(replyAddress == null ? Frames.error(code, problem) : Frames.failure(replyAddress, problem));
        regulate();
    }

    private void write(Buffer frame) {
        if (!ended) {
            socket.write(frame);
        }
    }

    private void regulate() {
        if (ended) {
            return;
        }
        if (draining && openCalls == 0) {
            end();
            return;
        }
        boolean full = openCalls >= MAX_OPEN_CALLS || openBytes >= MAX_OPEN_BYTES || writeQueueFull();
        if (full != paused) {
            paused = full;
            if (full) {
                socket.pause();
            } else {
                lastHeard = System.nanoTime();
                socket.resume();
            }
        }
    }

    private boolean writeQueueFull() {
        try {
            return socket.writeQueueFull();
        } catch (IllegalStateException closedUnderUs) {
            return false;
        }
    }

    void drain() {
        draining = true;
        regulate();
    }

    private void end() {
        if (!ended) {
            ended = true;
            vertx.cancelTimer(watchdog);
            List.copyOf(registered.keySet()).forEach(this::unregister);
            onEnd.accept(this);
            socket.resume();
            socket.close();
        }
    }

    @Override
    public String remote() {
        return String.valueOf(socket.remoteAddress());
    }

    @Override
    public boolean hasRegistered(String address) {
        return registered.containsKey(address);
    }

    @Override
    public void push(String address, byte[] body) {
        write(Frames.message(address, body));
    }

    @Override
    public void whenGone(String address, Runnable action) {
        List<Runnable> actions = registered.get(address);
        if (actions == null) {
            action.run();
        } else {
            actions.add(action);
        }
    }
}
