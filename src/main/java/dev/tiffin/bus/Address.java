package dev.tiffin.bus;

import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.MessageConsumer;
import io.vertx.core.eventbus.MessageConsumerOptions;
import io.vertx.core.tracing.TracingPolicy;
import java.util.function.Consumer;

/** A one-way address. The bus has no flow control, so the sender must bound what it has outstanding. */
public final class Address<T> {
    private final Vertx vertx;
    private final String name;
    private final DeliveryOptions delivery;

    Address(Vertx vertx, String name, String codec) {
        this.vertx = vertx;
        this.name = name;
        this.delivery =
                new DeliveryOptions().setCodecName(codec).setLocalOnly(true).setTracingPolicy(TracingPolicy.IGNORE);
    }

    /** Delivers to one listener, taking them in turn. With none, the message is dropped. */
    public void send(T message) {
        vertx.eventBus().send(name, message, delivery);
    }

    /** Listens on the calling context, until its verticle is undeployed or the result is unregistered. */
    public MessageConsumer<T> listen(Consumer<T> listener) {
        // Past its buffer the bus drops messages in silence. The senders' credits are the real bound.
        MessageConsumerOptions options = new MessageConsumerOptions()
                .setAddress(name)
                .setLocalOnly(true)
                .setMaxBufferedMessages(Integer.MAX_VALUE);
        return vertx.eventBus().consumer(options, message -> listener.accept(message.body()));
    }
}
