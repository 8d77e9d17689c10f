package dev.tiffin.app;

import static java.util.Objects.requireNonNull;

import dev.tiffin.bus.Futures;
import dev.tiffin.bus.Scalable;
import dev.tiffin.config.Config;
import dev.tiffin.config.Key;
import dev.tiffin.wire.Problems;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deploys a node's verticles, and keeps as many of each at work as the fleet's scales, or else its settings, say. */
final class Verticles {
    private static final Logger LOG = LoggerFactory.getLogger(Verticles.class);
    static final int MAX_INSTANCES = 64;
    private static final int MAX_WAITING = 256;
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final Map<String, Key<Integer>> INSTANCES = Map.of(
            "http", instances("http", CORES),
            "reader", instances("reader", Math.max(1, CORES / 2)),
            "writer", instances("writer", 1),
            "dispatcher", instances("dispatcher", 1),
            "worker", instances("worker", Math.max(1, CORES / 2)));

    static final List<Key<?>> KEYS = List.copyOf(INSTANCES.values());
    static final Set<String> NAMES = Collections.unmodifiableSet(new TreeSet<>(INSTANCES.keySet()));

    private final Vertx vertx;
    private final Config config;
    private final Lifecycle lifecycle;
    private final MeterRegistry meters;
    private final Function<String, Optional<Integer>> scaled;
    private final Map<String, Group> groups = new ConcurrentHashMap<>();

    /** Deploying from a verticle's thread would make the new one its child. */
    private final ThreadPoolExecutor changes = new ThreadPoolExecutor(
            0, 1, 1, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_WAITING), task -> new Thread(task, "tiffin-scale"));

    /** {@code scaled} gives the number that the fleet has set for a verticle on this node, if any. */
    Verticles(
            Vertx vertx,
            Config config,
            Lifecycle lifecycle,
            MeterRegistry meters,
            Function<String, Optional<Integer>> scaled) {
        this.vertx = vertx;
        this.config = config;
        this.lifecycle = lifecycle;
        this.meters = meters;
        this.scaled = scaled;
        lifecycle.onDrain(changes::shutdown);
    }

    private static Key<Integer> instances(String name, int fallback) {
        return Key.integer("verticles." + name, Math.min(fallback, MAX_INSTANCES), 1, MAX_INSTANCES);
    }

    /** Blocks until they have started. */
    void deploy(String name, Scalable kind) {
        Group group = lifecycle.own(new Group(name, kind));
        groups.put(name, group);
        Gauge.builder("tiffin.verticle.instances", () -> group.working)
                .tag("verticle", name)
                .register(meters);
        group.adjust();
    }

    /** The instances at work, of each verticle that this node runs. */
    Map<String, Integer> working() {
        Map<String, Integer> counts = new TreeMap<>();
        groups.forEach((name, group) -> counts.put(name, group.working));
        return counts;
    }

    /** Brings every verticle to its number. */
    Future<Void> adjust() {
        try {
            return Futures.here(
                            vertx,
                            CompletableFuture.runAsync(() -> groups.values().forEach(Group::adjust), changes))
                    .onFailure(failure -> LOG.warn("This node could not scale: {}", Problems.describe(failure)));
        } catch (RejectedExecutionException e) {
            return Future.failedFuture(Problems.unavailable("this node is stopping, or is busy scaling", e));
        }
    }

    private final class Group implements AutoCloseable {
        private final String name;
        private final Scalable kind;
        private final List<String> deployments = new ArrayList<>();
        private volatile int working;
        private boolean closed;

        Group(String name, Scalable kind) {
            this.name = name;
            this.kind = kind;
        }

        synchronized void adjust() {
            int wanted = scaled.apply(name).orElseGet(() -> config.get(requireNonNull(INSTANCES.get(name), name)));
            if (closed || wanted == working) {
                return;
            }
            while (deployments.size() < wanted) {
                deployments.add(Waits.result("start the " + name + " verticle", vertx.deployVerticle(kind.verticle())));
            }
            Waits.result("scale the " + name + " verticle", kind.use(wanted));
            if (working > 0) {
                LOG.info("The {} verticle went from {} to {} instances", name, working, wanted);
            }
            working = wanted;
        }

        @Override
        public synchronized void close() {
            closed = true;
            Waits.result(
                    "stop the " + name + " verticles",
                    Future.join(deployments.stream().map(vertx::undeploy).toList()));
        }
    }
}
