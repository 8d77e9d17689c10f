package dev.tiffin.client;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.ClientObserver;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.platform.json.Problems;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes a span of each call and each run of a handler, and carries W3C trace context from a submit to its handler. The application
 * supplies {@code opentelemetry-api}.
 */
public final class OpenTelemetryObserver implements ClientObserver {
    private static final W3CTraceContextPropagator W3C = W3CTraceContextPropagator.getInstance();

    private static final TextMapGetter<Map<String, String>> HEADERS = new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // The releases that Spring Boot manages require it.
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String name) {
            return headers == null ? null : headers.get(name);
        }
    };

    private final Tracer tracer;

    public OpenTelemetryObserver(OpenTelemetry openTelemetry) {
        this.tracer = openTelemetry.getTracer("dev.tiffin.client");
    }

    @Override
    public Consumer<@Nullable Throwable> callStarted(
            String operation, @Nullable String queue, Map<String, String> traceHeaders) {
        String spanName =
                operation.endsWith("_batch") ? operation : operation + " " + requireNonNullElse(queue, "metadata");
        Span span = tracer.spanBuilder(spanName)
                .setSpanKind(operation.equals("submit") ? SpanKind.PRODUCER : SpanKind.CLIENT)
                .startSpan();
        if (queue != null) {
            describe(span, operation, queue);
        }
        W3C.inject(Context.current().with(span), traceHeaders, (same, name, value) -> traceHeaders.put(name, value));
        return failure -> end(span, failure);
    }

    @Override
    public CompletionStage<Outcome> aroundHandler(Delivery<?> delivery, Callable<CompletionStage<Outcome>> handler)
            throws Exception {
        Context parent = W3C.extract(Context.root(), delivery.headers(), HEADERS);
        Span span = tracer.spanBuilder("process " + delivery.type().queue())
                .setParent(parent)
                .setSpanKind(SpanKind.CONSUMER)
                .setAttribute("messaging.message.id", delivery.id())
                .setAttribute("tiffin.task.name", delivery.type().name())
                .setAttribute("tiffin.task.attempt", delivery.attempt())
                .startSpan();
        describe(span, "process", delivery.type().queue());
        try {
            return parent.with(span).wrap(handler).call().whenComplete((outcome, failure) -> {
                Optional.ofNullable(outcome)
                        .flatMap(Outcome::error)
                        .ifPresent(error -> span.setStatus(StatusCode.ERROR, error));
                end(span, failure);
            });
        } catch (Throwable e) {
            end(span, e);
            throw e;
        }
    }

    private static void describe(Span span, String operation, String queue) {
        span.setAttribute("messaging.system", "tiffin")
                .setAttribute("messaging.operation.name", operation)
                .setAttribute("messaging.destination.name", queue);
    }

    private static void end(Span span, @Nullable Throwable failure) {
        if (failure != null) {
            span.recordException(Problems.unwrap(failure)).setStatus(StatusCode.ERROR, Problems.describe(failure));
        }
        span.end();
    }
}
