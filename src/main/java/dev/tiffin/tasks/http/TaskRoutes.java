package dev.tiffin.tasks.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.http.WaitingEndpoint;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.TraceHeaders;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.queues.QueueAccess;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.status.TaskSignals;
import dev.tiffin.tasks.status.TrackedTasks;
import dev.tiffin.tasks.submit.TaskParser;
import dev.tiffin.tasks.submit.TaskSubmitter;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The routes that submit tasks and act on single ones. */
public record TaskRoutes(
        QueueRegistry queues,
        TaskSubmitter submitter,
        TaskParser parser,
        TrackedTasks tracked,
        TaskSignals signals,
        RequestLimits limits) {
    public static final String SUBMIT = "/v1/queues/{queue}/tasks";
    private static final String TASK = SUBMIT + "/{id}";

    /** The routes that a service calls. */
    public void mountCalls(RouteTable routes) {
        WaitingEndpoint status = this::status;
        routes.post(SUBMIT, QueueAccess.SUBMITTERS, this::submit).get(TASK + "?wait", QueueAccess.USERS, status);
    }

    public void mountManagement(RouteTable routes) {
        routes.post("/v1/queues/{queue}/running/{id}/fail?ref", QueueAccess.MANAGERS, this::fail);
    }

    private Future<ApiReply> submit(ApiRequest request) {
        Future<ApiReply> reply = Futures.attempt(() -> {
            JsonNode body = request.json();
            Map<String, String> trace = TraceHeaders.of(
                    TraceHeaders.read(name -> request.header(name).orElse(null)));
            String queue = QueueRegistry.requireUserQueue(request.path("queue"));
            Supplier<List<TaskRecord>> tasks = () ->
                    QueueAccess.requireMaySubmitNext(request.caller(), parser.parseAll(queue, RequestField.root(body)))
                            .stream()
                            .map(task -> task.withHeaders(TraceHeaders.inherit(task.headers(), trace)))
                            .toList();
            return submitter
                    .submitAs(request.caller(), queue, tasks)
                    .map(ids -> ApiReply.json(202, body.isArray() ? Map.of("ids", ids) : Map.of("id", ids.get(0))));
        });
        return reply.recover(failure -> Future.failedFuture(Problems.ofWrite(failure)));
    }

    private Future<Supplier<Future<ApiReply>>> status(ApiRequest request, Future<Void> stopWaiting) {
        Duration wait = request.duration("wait", TrackedTasks.MAX_WAIT).orElse(Duration.ZERO);
        return tracked.await(request.caller(), queue(request), request.path("id"), wait, stopWaiting)
                .map(read -> () -> read.get().map(status -> ApiReply.ok(status.json())));
    }

    private Future<ApiReply> fail(ApiRequest request) {
        String id = limits.checkId("the task id", request.path("id"));
        String ref =
                request.query("ref").map(text -> limits.checkId("?ref", text)).orElse(null);
        TaskSignals.Target target = new TaskSignals.Target(id, ref);
        return queues.require(queue(request))
                .compose(queue -> signals.fail(queue, target))
                .map(failed -> {
                    if (!failed) {
                        throw Problems.notFound("no node is running or retrying task " + Problems.quote(id)
                                + (ref == null ? "" : " with the ref " + Problems.quote(ref)));
                    }
                    return ApiReply.empty(204);
                });
    }

    private static String queue(ApiRequest request) {
        return QueueAccess.requireOpenTo(request.caller(), request.path("queue"));
    }
}
