package dev.tiffin.tasks.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.tasks.finding.TaskFinder;
import dev.tiffin.tasks.finding.TaskListRequest;
import dev.tiffin.tasks.finding.WaitingTaskActions;
import dev.tiffin.tasks.queues.QueueAccess;
import io.vertx.core.Future;

/** The routes that list waiting tasks, and cancel one or run it now. */
public record WaitingTaskRoutes(TaskFinder finder, WaitingTaskActions actions) {
    private static final String TASKS = TaskRoutes.SUBMIT;

    public void mount(RouteTable routes) {
        routes.setLoadBytes(TASKS, TaskFinder.PAGE_MEMORY);
        routes.get(TASKS + "?state&" + TaskFilterQuery.PARAMETERS + "&cursor&limit", QueueAccess.VIEWERS, this::list)
                .delete(TASKS + "/{id}?ref", QueueAccess.CANCELLERS, this::cancel)
                .post(TASKS + "/{id}/run?ref", QueueAccess.CANCELLERS, this::runNow);
    }

    private Future<ApiReply> list(ApiRequest request) {
        ObjectNode fields = TaskFilterQuery.fields(request).put("queue", queue(request));
        request.query("state").ifPresent(state -> fields.put("state", state));
        request.query("cursor").ifPresent(cursor -> fields.put("cursor", cursor));
        request.wholeNumber("limit", 1, TaskListRequest.MAX_LIMIT).ifPresent(limit -> fields.put("limit", limit));
        return finder.list(TaskListRequest.parse(RequestField.root(fields))).map(ApiReply::ok);
    }

    private Future<ApiReply> cancel(ApiRequest request) {
        return actions.cancel(
                        queue(request), request.path("id"), request.query("ref").orElse(null))
                .map(status -> ApiReply.ok(status.json()));
    }

    private Future<ApiReply> runNow(ApiRequest request) {
        return actions.runNow(
                        queue(request), request.path("id"), request.query("ref").orElse(null))
                .map(status -> ApiReply.ok(status.json()));
    }

    private static String queue(ApiRequest request) {
        return QueueAccess.requireOpenTo(request.caller(), request.path("queue"));
    }
}
