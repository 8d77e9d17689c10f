package dev.tiffin.platform.http.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.http.RequestBodyReader;
import dev.tiffin.platform.http.RequestTimers;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.http.WaitingEndpoint;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.limits.LoadMemoryLimiter;
import dev.tiffin.platform.limits.ReplyMemory;
import dev.tiffin.platform.limits.ReplyReservation;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a routed request to its endpoint, and the answer or failure back. All the verticles share it. */
final class RouteHandler {
    /** Parsing more than this would hold up the other requests on an event loop. */
    private static final int LARGE_BODY = 64 << 10;

    /** How long a refused client may go on sending, so that it can read the refusal. */
    private static final int LINGER_MS = 5000;

    private final RouteTable.Route route;
    private final RequestAudit audit;
    private final HttpSecuritySettings security;
    private final RequestBodyReader bodies;
    private final ReplyMemory replies;

    /** Each read route has its own, so that one that waits for Kafka or the store holds up no other. */
    private final @Nullable LoadMemoryLimiter loads;

    private final boolean servesMetrics;
    private final MeterRegistry meters;

    private final Map<Integer, Timer> timers = new ConcurrentHashMap<>();

    RouteHandler(
            RouteTable.Route route,
            RouteTable routes,
            HttpSecuritySettings security,
            RequestBodyReader bodies,
            ReplyMemory replies,
            MeterRegistry meters) {
        this.route = route;
        this.audit = new RequestAudit(route);
        this.security = security;
        this.bodies = bodies;
        this.replies = replies;
        long loadBytes = routes.loadBytes(route);
        this.loads = route.readOnly() && loadBytes > 0 ? replies.loadLimiter(loadBytes) : null;
        this.servesMetrics = routes.servesMetrics(route);
        this.meters = meters;
    }

    void mount(Router router) {
        // Normalising would read a customer called ".." as a step up the path.
        Route mounted = router.route(route.method(), route.path().replaceAll("\\{(\\w+)}", ":$1"))
                .useNormalizedPath(false)
                .handler(this::handle);
        if (route.method().equals(HttpMethod.GET)) {
            mounted.method(HttpMethod.HEAD);
        }
    }

    private void handle(RoutingContext context) {
        long start = System.nanoTime();
        HttpServerRequest http = context.request();
        Future<CallerIdentity> identified =
                route.access().needsToken() ? security.identify(http) : Future.succeededFuture(CallerIdentity.NOBODY);
        identified
                .compose(caller -> {
                    // Before the body, so that one who may not call can't take up the node's memory.
                    route.access().check(caller, context::pathParam);
                    return bodies.read(http, body -> serve(context, body, caller, start));
                })
                .onFailure(failure -> send(
                        context,
                        ApiReply.problem(route.method().equals(HttpMethod.GET) ? failure : Problems.ofWrite(failure)),
                        start));
    }

    /**
     * Completes once the reply has left. A write's reply can't be refused, but is smaller than its parsed request, which
     * counts among the bodies until then.
     */
    private Future<Void> serve(RoutingContext context, RequestBodyReader.Body body, CallerIdentity caller, long start) {
        ReplyReservation memory = servesMetrics ? replies.metricsReservation() : replies.reservation();
        if (route.endpoint() instanceof WaitingEndpoint waiting) {
            return serveAfterWait(context, waiting, request(context, body, caller, memory));
        }
        return build(context, () -> answer(request(context, body, caller, memory), context), memory)
                .andThen(reply -> audit.record(context.request(), caller, body.bytes(), reply))
                .compose(reply -> send(context, reply, start))
                .andThen(sent -> memory.release());
    }

    /** The request's time starts when its wait ends. */
    private Future<Void> serveAfterWait(RoutingContext context, WaitingEndpoint endpoint, ApiRequest request) {
        Promise<Void> callerGone = Promise.promise();
        HttpServerResponse response = context.response();
        if (response.closed()) {
            callerGone.complete();
        } else {
            response.closeHandler(closed -> callerGone.tryComplete());
        }
        ReplyReservation memory = request.replyMemory();
        return Futures.onCallerContext(context.vertx(), endpoint.await(request, callerGone.future()))
                .transform(over -> {
                    long start = System.nanoTime();
                    return (over.succeeded()
                                    ? build(context, over.result(), memory)
                                    : Future.<ApiReply>failedFuture(over.cause()))
                            .otherwise(ApiReply::problem)
                            .compose(reply -> send(context, reply, start));
                })
                .andThen(sent -> memory.release());
    }

    private Future<ApiReply> build(RoutingContext context, Supplier<Future<ApiReply>> answer, ReplyReservation memory) {
        Future<ApiReply> built = route.readOnly() ? memory.build(() -> limited(answer), ApiReply::size) : answer.get();
        return Futures.onCallerContext(context.vertx(), built);
    }

    private Future<ApiReply> limited(Supplier<Future<ApiReply>> read) {
        return loads == null ? read.get() : loads.run(ReplyMemory.MAX_WAIT, read, ApiReply::size);
    }

    private Future<Void> send(RoutingContext context, ApiReply reply, long start) {
        HttpServerRequest http = context.request();
        Future<Void> sent =
                LargeReplyWriter.send(reply, http, replies, () -> !route.readOnly() || replies.isContended());
        timers.computeIfAbsent(reply.status(), status -> RequestTimers.of(meters, route.method(), route.path(), status))
                .record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
        if (reply.status() == 408 || (reply.status() >= 400 && !http.isEnded())) {
            long timer =
                    context.vertx().setTimer(LINGER_MS, id -> http.connection().close());
            http.endHandler(end -> context.vertx().cancelTimer(timer));
        }
        return sent;
    }

    private ApiRequest request(
            RoutingContext context, RequestBodyReader.Body body, CallerIdentity caller, ReplyReservation memory) {
        // params() would also hold the path's parameters, and queryParams() alone splits at semicolons.
        MultiMap query = MultiMap.caseInsensitiveMultiMap();
        new QueryStringDecoder(context.request().uri(), UTF_8, true, 64, true)
                .parameters()
                .forEach((name, values) -> query.add(checked(name, values), values));
        return new ApiRequest(
                Map.copyOf(context.pathParams()), query, context.request().headers(), body, caller, memory);
    }

    private Future<ApiReply> answer(ApiRequest request, RoutingContext context) {
        return request.bytes().length <= LARGE_BODY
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
