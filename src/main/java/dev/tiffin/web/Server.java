package dev.tiffin.web;

import dev.tiffin.web.bridge.Bridge;
import dev.tiffin.wire.Limits;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Deployable;
import io.vertx.core.Vertx;
import java.util.concurrent.atomic.AtomicInteger;

/** What all of a node's {@code http} verticles share. */
public final class Server {
    /** Vert.x gives one random port to all the servers that ask for the same negative one. */
    private static final AtomicInteger RANDOM_PORTS = new AtomicInteger(-1000);

    final HttpSettings settings;
    final Limits limits;
    final Site site;
    final Bridge bridge;
    final MeterRegistry meters;
    final Bodies bodies;
    final int requestedPort;
    volatile int port;

    public Server(Vertx vertx, HttpSettings settings, Limits limits, Site site, Bridge bridge, MeterRegistry meters) {
        this.settings = settings;
        this.limits = limits;
        this.site = site;
        this.bridge = bridge;
        this.meters = meters;
        this.bodies = new Bodies(vertx, limits.requestBytes());
        this.requestedPort = settings.port() == 0 ? RANDOM_PORTS.decrementAndGet() : settings.port();
    }

    public Deployable verticle() {
        return new HttpVerticle(this);
    }

    /** Known once a verticle has started. */
    public String url() {
        return settings.url(port);
    }
}
