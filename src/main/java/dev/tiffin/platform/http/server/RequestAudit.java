package dev.tiffin.platform.http.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.auth.AuditLog;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.AsyncResult;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Chooses the requests that go in the {@link AuditLog}, and what it shows of each. Each route has one. Safe on any thread. */
final class RequestAudit {
    private static final String CUSTOMER = "/v1/customers/{id}";
    private static final String IMPORTS = "/v1/imports";
    private static final int MAX_JOBS = 10_000;
    private static final Duration JOB_IDLE_TIME = Duration.ofHours(1);
    private static final int MAX_PARSED = 64 << 10;
    private static final int MAX_FIELDS = 20;

    private static final int MAX_TEXT = 100;

    /** They say which tasks a purge, a redrive or a discard took. */
    private static final Set<String> PLAIN_TEXTS = Set.of("before", "died_before", "name");

    private record JobSender(String job, String caller) {}

    private final RouteTable.Route route;
    private final boolean audited;

    /** A job has thousands of batches, and any of them may be the first that this node gets. */
    private final Map<JobSender, Boolean> loggedJobs = Caffeine.newBuilder()
            .maximumSize(MAX_JOBS)
            .expireAfterAccess(JOB_IDLE_TIME)
            .<JobSender, Boolean>build()
            .asMap();

    RequestAudit(RouteTable.Route route) {
        this.route = route;
        this.audited = !route.readOnly()
                && (route.access().changesSettings()
                        || route.path().equals(CUSTOMER)
                        || route.path().startsWith(IMPORTS));
    }

    void record(HttpServerRequest http, CallerIdentity caller, byte[] body, AsyncResult<ApiReply> answer) {
        if (!audited) {
            return;
        }
        int status = answer.succeeded() ? answer.result().status() : Problems.statusOf(answer.cause());
        if (!AuditLog.mayHaveChanged(status)) {
            return;
        }
        // The body of a batch is its rows, which are documents.
        Optional<String> details =
                route.path().equals(IMPORTS) ? newJob(http, caller, answer) : Optional.of(outline(body));
        details.ifPresent(text -> AuditLog.record(
                caller,
                http.remoteAddress().hostAddress(),
                route.method() + " " + http.uri().replaceAll("\\P{Graph}", "?") + text,
                status));
    }

    /** Empty for a dry run, and for a job whose batch from this caller has been logged. */
    private Optional<String> newJob(HttpServerRequest http, CallerIdentity caller, AsyncResult<ApiReply> answer) {
        Map<String, List<String>> query = new QueryStringDecoder(http.uri(), UTF_8, true, 64, true).parameters();
        if (query.getOrDefault("dry_run", List.of()).contains("true")) {
            return Optional.empty();
        }
        List<String> named = query.getOrDefault("job", List.of());
        if (!named.isEmpty()) {
            boolean first = loggedJobs.putIfAbsent(new JobSender(named.get(0), caller.name()), true) == null;
            return first ? Optional.of("") : Optional.empty();
        }
        // The node named the job.
        String location = answer.succeeded() ? answer.result().headers().get("Location") : null;
        return Optional.of(location == null ? "" : " {job=" + location.substring(location.lastIndexOf('/') + 1) + "}");
    }

    /** The fields that were sent, with the values that can hold no secret and no payload. */
    private static String outline(byte[] body) {
        if (body.length == 0 || body.length > MAX_PARSED) {
            return "";
        }
        try {
            return Json.parse(body)
                    .propertyStream()
                    .limit(MAX_FIELDS)
                    .map(field -> field.getKey().replaceAll("\\W", "?") + shown(field.getKey(), field.getValue()))
                    .collect(Collectors.joining(", ", " {", "}"));
        } catch (TiffinException ignoredByTheRoute) {
            return "";
        }
    }

    private static String shown(String field, JsonNode value) {
        if (value.isTextual() && PLAIN_TEXTS.contains(field)) {
            return "=" + StringUtils.abbreviate(value.textValue(), MAX_TEXT).replaceAll("\\P{Graph}", "?");
        }
        return value.isNumber() || value.isBoolean() ? "=" + value : "";
    }
}
