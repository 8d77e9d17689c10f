package dev.tiffin.bus;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.MessageCodec;
import java.time.Duration;
import java.util.UUID;

/** One node's addresses on the event bus. They never leave the process, and two nodes on one Vert.x don't share them. */
public final class Bus implements AutoCloseable {
    private final Vertx vertx;
    private final String prefix = "tiffin.local." + UUID.randomUUID();
    private volatile boolean closed;

    public Bus(Vertx vertx) {
        this.vertx = vertx;
        vertx.eventBus().registerCodec(new NoCopy(prefix));
    }

    public <T> Address<T> address(String name) {
        return new Address<>(vertx, prefix + "." + name, prefix);
    }

    /** A request-reply address that takes up to {@code bound} calls at once. {@code name} appears in its refusals. */
    public <Q, R> Service<Q, R> service(String name, int bound, Duration deadline) {
        return new Service<>(vertx, address(name), name, bound, deadline, () -> closed);
    }

    @Override
    public void close() {
        closed = true;
        vertx.eventBus().unregisterCodec(prefix);
    }

    /** Messages are immutable, so sender and receiver share one object. */
    private record NoCopy(String name) implements MessageCodec<Object, Object> {
        @Override
        public Object transform(Object message) {
            return message;
        }

        @Override
        public void encodeToWire(Buffer buffer, Object message) {
            throw new UnsupportedOperationException("Tiffin's messages are local");
        }

        @Override
        public Object decodeFromWire(int position, Buffer buffer) {
            throw new UnsupportedOperationException("Tiffin's messages are local");
        }

        @Override
        public byte systemCodecID() {
            return -1;
        }
    }
}
