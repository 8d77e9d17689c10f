package dev.tiffin.tasks.queues;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.tasks.model.QueueSpec;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Sets {@link QueueSpec#readsAhead} when a queue first gets a task with a priority or a group. Safe on any thread. */
public final class ReadAheadEnabler {
    private static final long MAX_WAIT_MS = 1000;
    private static final long RETRY_MS = 1000;

    private final Vertx vertx;
    private final QueueRegistry queues;
    /** The node's own, since a caller's verticle may be undeployed, and its timers with it. */
    private final Context context;
    /** By queue id, for as long as its change is not stored. */
    private final Map<String, Promise<Void>> waits = new ConcurrentHashMap<>();

    public ReadAheadEnabler(Vertx vertx, QueueRegistry queues) {
        this.vertx = vertx;
        this.queues = queues;
        this.context = vertx.getOrCreateContext();
    }

    /** It never fails. If the store is down or slow, only the first callers wait, briefly, and the change is made later. */
    public Future<Void> enable(QueueSpec queue) {
        if (queue.readsAhead()) {
            return Future.succeededFuture();
        }
        Promise<Void> wait = Promise.promise();
        Promise<Void> earlier = waits.putIfAbsent(queue.id(), wait);
        if (earlier == null) {
            context.runOnContext(nothing -> {
                vertx.setTimer(MAX_WAIT_MS, timer -> wait.tryComplete());
                store(queue, wait);
            });
        }
        return Futures.onCallerContext(vertx, (earlier == null ? wait : earlier).future());
    }

    private void store(QueueSpec queue, Promise<Void> wait) {
        Future<?> stored = Futures.attempt(() -> queues.update(
                queue.name(),
                found -> Future.succeededFuture(
                        found.map(spec -> spec.id().equals(queue.id()) ? spec.readingAhead() : spec))));
        stored.onComplete(result -> {
            if (result.succeeded()) {
                waits.remove(queue.id());
            } else {
                vertx.setTimer(RETRY_MS, timer -> store(queue, wait));
            }
            wait.tryComplete();
        });
    }
}
