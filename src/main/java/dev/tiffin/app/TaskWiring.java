package dev.tiffin.app;

import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.MetadataClient;
import dev.tiffin.api.TaskClient;
import dev.tiffin.config.Key;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/** Wires the task engine. */
@SuppressWarnings("all")
final class TaskWiring {
    static final List<Key<?>> KEYS = List.of();

    TaskWiring(Platform platform) {}

    /** What users' code gets. */
    TaskClient client() {
        return tasks -> Future.failedFuture(Problems.unavailable("the task engine is not wired yet", null));
    }

    /** Declares one of Tiffin's own queues, named {@code tiffin.*}. Its client takes payloads of up to 900 KiB. */
    TaskClient systemQueue(String name, int maxInFlight, Duration timeout) {
        return client();
    }

    /** Adds handlers, which run if the node has the worker role. */
    void register(HandlerModule module, MetadataClient metadata) {}

    /** Starts running tasks, once every handler is registered. */
    void start() {}
}
