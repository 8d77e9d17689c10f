package dev.tiffin.app;

import dev.tiffin.api.HandlerModule;
import dev.tiffin.backend.Cluster;
import dev.tiffin.config.Config;
import dev.tiffin.config.StartupException;
import dev.tiffin.health.Health;
import dev.tiffin.web.HttpSettings;
import dev.tiffin.web.Operations;
import dev.tiffin.web.Server;
import dev.tiffin.web.Site;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One running node. Starting and closing block, and must happen off Vert.x's threads. */
public final class Node implements AutoCloseable {
    private final Platform platform;
    private final Server server;

    private Node(Platform platform, Server server) {
        this.platform = platform;
        this.server = server;
    }

    /** Fails with a {@link StartupException}, having stopped whatever it had started. */
    public static Node start(Vertx vertx, Config config, Set<Role> roles, List<HandlerModule> modules) {
        Lifecycle lifecycle = new Lifecycle();
        try {
            HttpSettings http = HttpSettings.from(config);
            return assemble(Platform.open(vertx, config, roles, lifecycle), http, modules);
        } catch (RuntimeException | LinkageError e) {
            lifecycle.stop();
            throw e;
        }
    }

    @SuppressWarnings("NullAway")
    private static Node assemble(Platform platform, HttpSettings http, List<HandlerModule> modules) {
        if (!modules.isEmpty() && !platform.has(Role.WORKER)) {
            throw new StartupException("handlers need the worker role");
        }
        List<Future<Void>> probes =
                platform.kafka().all().stream().map(Cluster::watch).toList();
        Stream.of(new JvmMemoryMetrics(), new JvmThreadMetrics(), new ProcessorMetrics(), new FileDescriptorMetrics())
                .forEach(binder -> binder.bindTo(platform.meters()));
        Operations.mount(platform.site(), platform.vertx(), platform.health(), platform.meters());

        TaskWiring tasks = new TaskWiring(platform);
        NamespaceWiring namespaces = new NamespaceWiring(platform);
        FallbackWiring fallback = new FallbackWiring(platform);
        MetadataWiring metadata = new MetadataWiring(platform, namespaces, fallback);
        ImportWiring.wire(platform, tasks, namespaces, metadata);
        namespaces.follow(metadata, fallback, tasks);
        fallback.follow(namespaces, metadata);
        modules.forEach(module -> tasks.register(module, metadata.client()));
        tasks.start();

        Server server = new Server(
                platform.vertx(), http, platform.limits(), platform.site(), platform.bridge(), platform.meters());
        platform.verticles().deploy("http", instance -> server.verticle());
        Waits.result("reach Kafka", Future.all(probes));
        platform.health().enter(Health.Phase.READY);
        return new Node(platform, server);
    }

    public String url() {
        return server.url();
    }

    public List<Site.Route> routes() {
        return platform.site().routes();
    }

    /** Lets running tasks and requests finish, up to their deadlines, and then stops. */
    @Override
    public void close() {
        platform.health().enter(Health.Phase.DRAINING);
        platform.lifecycle().stop();
    }
}
