package dev.tiffin.app;

import static java.util.Objects.requireNonNull;

import dev.tiffin.config.Config;
import dev.tiffin.config.Key;
import io.vertx.core.Deployable;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Deploys a node's verticles, as many of each as its settings say. */
final class Verticles {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final Map<String, Key<Integer>> INSTANCES = Map.of(
            "http", instances("http", CORES),
            "reader", instances("reader", Math.max(1, CORES / 2)),
            "writer", instances("writer", 1),
            "dispatcher", instances("dispatcher", 1),
            "worker", instances("worker", Math.max(1, CORES / 2)));

    static final List<Key<?>> KEYS = List.copyOf(INSTANCES.values());

    private final Vertx vertx;
    private final Config config;
    private final Lifecycle lifecycle;

    Verticles(Vertx vertx, Config config, Lifecycle lifecycle) {
        this.vertx = vertx;
        this.config = config;
        this.lifecycle = lifecycle;
    }

    private static Key<Integer> instances(String name, int fallback) {
        return Key.integer("verticles." + name, Math.min(fallback, 64), 1, 64);
    }

    int instances(String name) {
        return config.get(requireNonNull(INSTANCES.get(name), name));
    }

    /** Blocks until they have started. {@code verticle} is given the instance's number, from 0. */
    void deploy(String name, IntFunction<Deployable> verticle) {
        List<String> ids = new ArrayList<>();
        lifecycle.own(() -> Waits.result(
                "stop the " + name + " verticles",
                Future.join(ids.stream().map(vertx::undeploy).toList())));
        for (int i = 0; i < instances(name); i++) {
            ids.add(Waits.result("start the " + name + " verticle", vertx.deployVerticle(verticle.apply(i))));
        }
    }
}
