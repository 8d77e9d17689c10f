package dev.tiffin.web.bridge;

import dev.tiffin.app.Configs;
import dev.tiffin.config.LimitKeys;
import dev.tiffin.web.HttpSettings;
import dev.tiffin.web.Security;
import dev.tiffin.web.Server;
import dev.tiffin.web.Site;
import dev.tiffin.wire.Limits;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Map;

/** A real server with no feature behind it, whose bridge addresses a test supplies. */
public final class BareBridge implements AutoCloseable {
    public static final int MESSAGE_LIMIT = 1 << 20;

    private final Vertx vertx = Vertx.vertx();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final Server server;
    private final String deployment;

    /** A port of 0 is a free one. */
    public BareBridge(Bridge bridge, int port) {
        Limits limits =
                LimitKeys.from(Configs.load(null, Map.of(), Map.of("limits.bridge_message", "1MiB"), "the test"));
        server = new Server(
                vertx, new HttpSettings("127.0.0.1", port), Security.NONE, limits, new Site(), bridge, meters);
        deployment = vertx.deployVerticle(server.verticle()).await();
    }

    public String url() {
        return server.url();
    }

    int connections() {
        return (int) meters.get("tiffin.http.connections").gauge().value();
    }

    /** Stops as a node does. */
    public Future<Void> stop() {
        return vertx.undeploy(deployment);
    }

    @Override
    public void close() {
        vertx.close().await();
    }
}
