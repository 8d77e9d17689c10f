package dev.tiffin.web;

import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the features mount on a node's server. It is filled before the server starts, and then only read. */
public final class Site {

    /** Answers a request on its event loop. One with a large body is answered on a worker thread instead. */
    @FunctionalInterface
    public interface Endpoint {
        Future<Reply> answer(Request request);
    }

    /** A short cut past the router, for the hottest requests. Returns whether it has taken the request. */
    @FunctionalInterface
    public interface FastPath {
        boolean take(HttpServerRequest request);
    }

    /** {@code path} is written as in the OpenAPI file. {@code query} lists the parameters that the route knows. */
    public record Route(HttpMethod method, String path, List<String> query, Endpoint endpoint) {}

    private final List<Route> routes = new CopyOnWriteArrayList<>();
    private volatile FastPath fastPath = request -> false;

    public Site get(String path, Endpoint endpoint) {
        return route(HttpMethod.GET, path, endpoint);
    }

    public Site put(String path, Endpoint endpoint) {
        return route(HttpMethod.PUT, path, endpoint);
    }

    public Site patch(String path, Endpoint endpoint) {
        return route(HttpMethod.PATCH, path, endpoint);
    }

    public Site post(String path, Endpoint endpoint) {
        return route(HttpMethod.POST, path, endpoint);
    }

    public Site delete(String path, Endpoint endpoint) {
        return route(HttpMethod.DELETE, path, endpoint);
    }

    /** {@code template} is like {@code /v1/queues/{queue}/dead?name&cursor&limit}. Other query parameters are refused. */
    private Site route(HttpMethod method, String template, Endpoint endpoint) {
        List<String> parts = List.of(template.split("[?&]"));
        routes.add(new Route(method, parts.get(0), parts.subList(1, parts.size()), endpoint));
        return this;
    }

    public void fastPath(FastPath shortCut) {
        fastPath = shortCut;
    }

    public List<Route> routes() {
        return List.copyOf(routes);
    }

    FastPath fastPath() {
        return fastPath;
    }
}
