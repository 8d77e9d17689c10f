package dev.tiffin.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.access.Identity;
import dev.tiffin.wire.Problems;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Takes a routed request to its endpoint, and the answer or failure back. */
final class RouteHandler implements Handler<RoutingContext> {
    /** Parsing more than this would hold up the other requests on an event loop. */
    private static final int LARGE_BODY = 64 << 10;

    /** How long a refused client may go on sending, so that it can read the refusal. */
    private static final int LINGER_MS = 5000;

    private final Site.Route route;
    private final Security security;
    private final Bodies bodies;
    private final MeterRegistry meters;
    /** Owned by the verticle's event loop. */
    private final Map<Integer, Timer> timers = new HashMap<>();

    RouteHandler(Site.Route route, Security security, Bodies bodies, MeterRegistry meters) {
        this.route = route;
        this.security = security;
        this.bodies = bodies;
        this.meters = meters;
    }

    @Override
    public void handle(RoutingContext context) {
        long start = System.nanoTime();
        HttpServerRequest http = context.request();
        Future<Identity> known =
                route.who().needsToken() ? security.identify(http) : Future.succeededFuture(Identity.NOBODY);
        known.compose(caller -> {
                    // Before the body, so that one who may not call can't take up the node's memory.
                    route.who().check(caller, context::pathParam);
                    return bodies.read(
                            http,
                            body -> answer(context, body, caller)
                                    .andThen(answer -> Audit.record(route, http, caller, body.bytes(), answer)));
                })
                .otherwise(failure ->
                        Reply.problem(route.method().equals(HttpMethod.GET) ? failure : Problems.ofWrite(failure)))
                .onSuccess(reply -> {
                    reply.send(http.response());
                    timers.computeIfAbsent(
                                    reply.status(),
                                    status -> RequestTimers.of(meters, route.method(), route.path(), status))
                            .record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
                    if (reply.status() == 408 || (reply.status() >= 400 && !http.isEnded())) {
                        long timer = context.vertx()
                                .setTimer(LINGER_MS, id -> http.connection().close());
                        http.endHandler(end -> context.vertx().cancelTimer(timer));
                    }
                });
    }

    private Future<Reply> answer(RoutingContext context, Bodies.Body body, Identity caller) {
        // params() would also hold the path's parameters, and queryParams() alone splits at semicolons.
        MultiMap query = MultiMap.caseInsensitiveMultiMap();
        new QueryStringDecoder(context.request().uri(), UTF_8, true, 64, true)
                .parameters()
                .forEach((name, values) -> query.add(checked(name, values), values));
        Request request = new Request(
                Map.copyOf(context.pathParams()), query, context.request().headers(), body, caller);
        return body.bytes().length <= LARGE_BODY
                ? route.endpoint().answer(request)
                : context.vertx()
                        .executeBlocking(() -> route.endpoint().answer(request), false)
                        .compose(reply -> reply);
    }

    private String checked(String parameter, List<String> values) {
        if (!route.query().contains(parameter)) {
            String known = route.query().isEmpty() ? "none" : String.join(", ", route.query());
            throw Problems.malformed(
                    "unknown query parameter " + Problems.quote(parameter) + "; this route takes " + known);
        }
        if (values.size() > 1) {
            throw Problems.malformed("?" + parameter + " is given more than once");
        }
        return parameter;
    }
}
