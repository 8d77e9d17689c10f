package dev.tiffin.task.dispatch;

import dev.tiffin.bus.Address;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;

/** Runs whichever queues have events. It keeps nothing, so instances can come and go. */
final class DispatcherVerticle extends VerticleBase {
    private final Address<Mailbox> address;

    DispatcherVerticle(Address<Mailbox> address) {
        this.address = address;
    }

    @Override
    public Future<?> start() {
        return address.listen(Mailbox::run).completion();
    }
}
