package dev.tiffin.tasks.workers;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.BlockingTaskHandler;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.MetadataClient;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TaskHandler;
import dev.tiffin.api.TaskType;
import dev.tiffin.platform.eventbus.LocalAddress;
import dev.tiffin.platform.eventbus.LocalBus;
import dev.tiffin.platform.eventbus.ScalableVerticle;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.tasks.partition.DispatcherRegistry;
import dev.tiffin.tasks.queues.QueueRegistry;
import io.vertx.core.Deployable;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Collects the handlers that modules register as the node starts, and then sets them to work. Safe on any thread. */
public final class JavaWorkers implements ScalableVerticle {
    private static final Logger LOG = LoggerFactory.getLogger(JavaWorkers.class);
    private static final int MAX_THREADS = 10_000;

    private final DispatcherRegistry dispatchers;
    private final RequestLimits limits;
    private final Clock clock;
    private final LocalAddress<Runnable> verticles;

    // Guarded by this.
    private final Map<String, Set<String>> namesByQueue = new TreeMap<>();
    private final Map<String, Map<String, JavaHandler<?>>> asyncByQueue = new HashMap<>();
    private final List<Supplier<BlockingHandlerWorker>> unstarted = new ArrayList<>();
    private List<BlockingHandlerWorker> blocking = List.of();
    private boolean started;

    public JavaWorkers(DispatcherRegistry dispatchers, RequestLimits limits, Clock clock, LocalBus bus) {
        this.dispatchers = dispatchers;
        this.limits = limits;
        this.clock = clock;
        this.verticles = bus.address("worker");
    }

    @Override
    public Future<?> useInstances(int instances) {
        return verticles.useListeners(instances);
    }

    /** The worker verticle, on whose event loop the asynchronous handlers run. */
    @Override
    public Deployable verticle() {
        return context -> verticles.listen(Runnable::run).completion();
    }

    public Handlers registry(TaskClient tasks, MetadataClient metadata, Vertx vertx) {
        return new HandlerRegistry(this, tasks, metadata, vertx);
    }

    /** {@code existing} names the queues that there are now. */
    public synchronized void start(Set<String> existing) {
        started = true;
        asyncByQueue.forEach((queue, byName) -> new AsyncHandlerWorker(dispatchers, queue, byName, verticles).attach());
        blocking = unstarted.stream().map(Supplier::get).toList();
        blocking.forEach(BlockingHandlerWorker::attach);
        for (String queue : namesByQueue.keySet()) {
            if (!QueueRegistry.isSystem(queue) && !existing.contains(queue)) {
                LOG.warn("Queue {} has handlers, but does not exist yet. They start when it is created", queue);
            }
        }
    }

    public synchronized void stop() {
        blocking.forEach(BlockingHandlerWorker::stop);
    }

    private synchronized <T> void addAsync(TaskType<T> type, TaskHandler<T> handler) {
        JavaHandler<T> checked = register(type, requireNonNull(handler, "handler"));
        asyncByQueue.computeIfAbsent(type.queue(), queue -> new HashMap<>()).put(type.name(), checked);
    }

    private synchronized <T> void addBlocking(TaskType<T> type, int threads, BlockingTaskHandler<T> handler) {
        ClassLoader loader = requireNonNull(handler, "handler").getClass().getClassLoader();
        if (threads < 1 || threads > MAX_THREADS) {
            throw new IllegalArgumentException(type + " needs from 1 to " + MAX_THREADS + " threads, not " + threads);
        }
        JavaHandler<T> checked = register(type, delivery -> Future.succeededFuture(handler.handle(delivery)));
        unstarted.add(() -> new BlockingHandlerWorker(dispatchers, checked, loader, threads));
    }

    private <T> JavaHandler<T> register(TaskType<T> type, TaskHandler<T> handler) {
        if (started) {
            throw new IllegalStateException("handlers can be added only while their module registers");
        }
        Set<String> names =
                namesByQueue.computeIfAbsent(ResourceNames.check("queue", type.queue()), queue -> new HashSet<>());
        if (!names.add(limits.checkId("a task's name", type.name()))) {
            throw new IllegalArgumentException(type + " has two handlers");
        }
        return new JavaHandler<>(
                type, handler, attempt -> dispatchers.maxAttempts(type.queue(), attempt), limits, clock);
    }

    private record HandlerRegistry(JavaWorkers workers, TaskClient tasks, MetadataClient metadata, Vertx vertx)
            implements Handlers {
        @Override
        public <T> Handlers handle(TaskType<T> type, TaskHandler<T> handler) {
            workers.addAsync(type, handler);
            return this;
        }

        @Override
        public <T> Handlers handleBlocking(TaskType<T> type, int threads, BlockingTaskHandler<T> handler) {
            workers.addBlocking(type, threads, handler);
            return this;
        }
    }
}
