package dev.tiffin.testkit;

import dev.tiffin.api.BlockingTaskHandler;
import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.MetadataClient;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TaskHandler;
import dev.tiffin.api.TaskType;
import dev.tiffin.client.ConnectionFactory;
import dev.tiffin.client.TiffinConnection;
import dev.tiffin.client.VertxMetadataClient;
import dev.tiffin.client.VertxTaskClient;
import dev.tiffin.platform.calls.UserValues;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.workers.JavaHandler;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a {@link HandlerModule} gets in the kit. It is the kit's only class that needs Vert.x. Safe on any thread. */
final class ModuleHandlers implements Handlers {
    private final InMemoryBridge bridge;
    private final Clock clock;
    private final TiffinConnection connection;
    private final Set<List<String>> queuesAndNames = ConcurrentHashMap.newKeySet();

    /** Guarded by this. Few modules ask for it. */
    private @Nullable Vertx vertx;

    ModuleHandlers(InMemoryBridge bridge, Clock clock) {
        this.bridge = bridge;
        this.clock = clock;
        this.connection =
                ConnectionFactory.over(new InMemoryTransport(bridge, clock, Integer.MAX_VALUE), UserValues.CODEC);
    }

    void register(HandlerModule module) {
        try {
            module.register(this);
        } catch (Exception e) {
            throw new IllegalStateException(
                    "the handlers of " + module.getClass().getName() + " failed to register: " + Problems.describe(e),
                    e);
        }
    }

    @Override
    public <T> Handlers handle(TaskType<T> type, TaskHandler<T> handler) {
        return add(type, Worker.Kind.ASYNC, Integer.MAX_VALUE, handler);
    }

    @Override
    public <T> Handlers handleBlocking(TaskType<T> type, int threads, BlockingTaskHandler<T> handler) {
        if (threads < 1) {
            throw new IllegalArgumentException(type + " needs at least 1 thread, not " + threads);
        }
        return add(type, Worker.Kind.BLOCKING, threads, delivery -> Future.succeededFuture(handler.handle(delivery)));
    }

    private <T> Handlers add(TaskType<T> type, Worker.Kind kind, int credits, TaskHandler<T> handler) {
        if (!queuesAndNames.add(List.of(type.queue(), type.name()))) {
            throw new IllegalArgumentException(type + " has two handlers");
        }
        JavaHandler<T> runner = new JavaHandler<>(
                type,
                handler,
                attempt -> bridge.tasks().require(type.queue()).spec().maxAttemptsOf(attempt.task()),
                bridge.limits(),
                clock);
        Worker.Offer offer = new Worker.Offer(credits, Set.of(type.name()));
        bridge.dispatcher().attach(new InMemoryWorker(type.queue(), kind, offer, () -> {}, runner::run));
        return this;
    }

    @Override
    public TaskClient tasks() {
        return new VertxTaskClient(connection, null);
    }

    @Override
    public MetadataClient metadata() {
        return new VertxMetadataClient(connection, null);
    }

    @Override
    public synchronized Vertx vertx() {
        vertx = vertx == null ? Vertx.vertx() : vertx;
        return vertx;
    }

    /** It doesn't wait, since a Vert.x test may end on an event loop. */
    synchronized void close() {
        if (vertx != null) {
            vertx.close();
        }
    }
}
