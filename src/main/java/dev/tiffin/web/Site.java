package dev.tiffin.web;

import dev.tiffin.access.Identity;
import dev.tiffin.access.Who;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http.HttpRequest;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** What the features mount on a node's server. It is filled before the server starts, and then only read. */
public final class Site {

    /** Answers a request on its event loop. One with a large body is answered on a worker thread instead. */
    @FunctionalInterface
    public interface Endpoint {
        Future<Reply> answer(Request request);
    }

    /** Answers the hottest GETs ahead of Vert.x and its router. */
    @FunctionalInterface
    public interface FastPath {
        /** The whole response, or null. It leaves to the router all that the caller may not do. */
        @Nullable
        ByteBuf answer(HttpRequest request, Identity caller, ByteBufAllocator buffers);
    }

    /** {@code path} is written as in the OpenAPI file. {@code query} lists the parameters that the route knows. */
    public record Route(HttpMethod method, String path, List<String> query, Who who, Endpoint endpoint) {}

    private final List<Route> routes = new CopyOnWriteArrayList<>();
    private final List<EarlyRefusal> refusals = new CopyOnWriteArrayList<>();
    private volatile FastPath fastPath = (request, caller, buffers) -> null;

    /** Ends the refusal of a route or a method, on a node that serves only some. */
    final String caveat;

    public Site() {
        this("");
    }

    public Site(String caveat) {
        this.caveat = caveat;
    }

    public Site get(String path, Who who, Endpoint endpoint) {
        return route(HttpMethod.GET, path, who, endpoint);
    }

    public Site put(String path, Who who, Endpoint endpoint) {
        return route(HttpMethod.PUT, path, who, endpoint);
    }

    public Site patch(String path, Who who, Endpoint endpoint) {
        return route(HttpMethod.PATCH, path, who, endpoint);
    }

    public Site post(String path, Who who, Endpoint endpoint) {
        return route(HttpMethod.POST, path, who, endpoint);
    }

    public Site delete(String path, Who who, Endpoint endpoint) {
        return route(HttpMethod.DELETE, path, who, endpoint);
    }

    /** {@code template} is like {@code /v1/queues/{queue}/dead?name&cursor&limit}. Other query parameters are refused. */
    private Site route(HttpMethod method, String template, Who who, Endpoint endpoint) {
        List<String> parts = List.of(template.split("[?&]"));
        routes.add(new Route(method, parts.get(0), parts.subList(1, parts.size()), who, endpoint));
        return this;
    }

    public void fastPath(FastPath shortCut) {
        fastPath = shortCut;
    }

    public void shed(EarlyRefusal refusal) {
        refusals.add(refusal);
    }

    boolean sheds(HttpServerRequest request) {
        return refusals.stream().anyMatch(refusal -> refusal.take(request));
    }

    public List<Route> routes() {
        return List.copyOf(routes);
    }

    FastPath fastPath() {
        return fastPath;
    }
}
