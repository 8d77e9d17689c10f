package dev.tiffin.web;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.stream.LongStream;

/** The one meter of HTTP requests, shared by the router and the fast path. Resolve it once, not per request. */
public final class RequestTimers {
    private static final Duration[] BUCKETS = LongStream.of(1, 5, 10, 25, 50, 100, 250, 1000, 5000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private RequestTimers() {}

    public static Timer of(MeterRegistry meters, HttpMethod method, String route, int status) {
        return Timer.builder("tiffin.http.requests")
                .description("HTTP requests, from their first byte to their answer")
                .tags("method", method.name(), "route", route, "status", Integer.toString(status))
                .serviceLevelObjectives(BUCKETS)
                .register(meters);
    }
}
