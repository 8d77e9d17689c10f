package dev.tiffin.testing;

import dev.tiffin.api.HandlerModule;
import dev.tiffin.app.Configs;
import dev.tiffin.app.Node;
import dev.tiffin.app.Role;
import dev.tiffin.watch.Metrics;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A whole node in the test's JVM, on a Vert.x of its own. */
public final class TestNode implements AutoCloseable {
    private final Metrics metrics = new Metrics();
    private final Vertx vertx = metrics.vertx(new VertxOptions());
    private final Node node;

    public TestNode(Deployment deployment, Set<Role> roles, List<HandlerModule> modules) {
        try {
            node = Node.start(
                    vertx, metrics, Configs.load(null, Map.of(), deployment.settings(), "the test"), roles, modules);
        } catch (RuntimeException e) {
            vertx.close().await();
            throw e;
        }
    }

    public Node node() {
        return node;
    }

    public Vertx vertx() {
        return vertx;
    }

    public Http http() {
        return new Http(node.url());
    }

    @Override
    public void close() {
        node.close();
        vertx.close().await();
    }
}
