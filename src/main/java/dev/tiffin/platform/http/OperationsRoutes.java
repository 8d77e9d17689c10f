package dev.tiffin.platform.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.telemetry.HealthStatus;
import dev.tiffin.platform.telemetry.NodeHealth;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** The routes that describe the node itself: health, metrics and the API's reference. */
public final class OperationsRoutes {

    private OperationsRoutes() {}

    public static void mount(RouteTable routeTable, Vertx vertx, NodeHealth health, PrometheusMeterRegistry meters) {
        ApiReply reference = ApiReply.of(200, "application/json", Json.bytes(openApi()));
        routeTable
                .get(
                        "/health/live",
                        AccessRule.ANYONE,
                        request -> Future.succeededFuture(ApiReply.ok(Map.of("status", "live"))))
                .get("/health/ready", AccessRule.ANYONE, request -> Future.succeededFuture(readiness(health)))
                .getMetrics(
                        "/metrics",
                        request -> vertx.executeBlocking(
                                () -> ApiReply.of(
                                        200,
                                        "text/plain; version=0.0.4; charset=utf-8",
                                        meters.scrape().getBytes(UTF_8)),
                                false))
                .get("/openapi.json", AccessRule.ANYONE, request -> Future.succeededFuture(reference));
    }

    /** An outage is shared by every node, so taking this one out of the pool would only stop the reads it can serve. */
    private static ApiReply readiness(NodeHealth health) {
        Map<String, HealthStatus> parts = health.parts();
        String summary = health.summary(parts);
        ObjectNode body = Json.object().put("status", summary);
        ObjectNode checks = body.putObject("checks");
        parts.forEach((part, status) -> {
            ObjectNode check = checks.putObject(part).put("status", status.up() ? "up" : "down");
            if (status.detail() != null) {
                check.put("detail", status.detail());
            }
        });
        return ApiReply.json(summary.equals("ready") || summary.equals("degraded") ? 200 : 503, body);
    }

    /** The reference is kept as YAML, for people, and served as JSON. */
    public static JsonNode openApi() {
        JsonNode whole = Json.object();
        for (String part : List.of("", "-namespaces", "-metadata", "-imports", "-tasks", "-batches")) {
            try (InputStream yaml =
                    OperationsRoutes.class.getResourceAsStream("/dev/tiffin/openapi" + part + ".yaml")) {
                if (yaml != null) {
                    whole = Json.mergeKeepingUnusedNulls(whole, new YAMLMapper().readTree(yaml));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return whole;
    }
}
