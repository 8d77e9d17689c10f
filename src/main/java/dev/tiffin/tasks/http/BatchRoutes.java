package dev.tiffin.tasks.http;

import dev.tiffin.api.BatchStatus;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.batches.BatchAccess;
import dev.tiffin.tasks.batches.Batches;
import io.vertx.core.Future;
import java.util.Locale;
import java.util.stream.Stream;

/** The routes under {@code /v1/batches}. */
public record BatchRoutes(Batches batches) {
    private static final String BATCH = "/v1/batches/{id}";

    public void mount(RouteTable routes) {
        routes.get("/v1/batches?state&cursor&limit", BatchAccess.READERS, this::list)
                .put(BATCH, BatchAccess.WRITERS, this::open)
                .get(BATCH, BatchAccess.READERS, this::status)
                .delete(BATCH, BatchAccess.ABANDONERS, this::abandon)
                .post(BATCH + "/close", BatchAccess.WRITERS, this::close);
    }

    private Future<ApiReply> open(ApiRequest request) {
        return batches.open(request.caller(), request.path("id"), request.envelope("then", "timeout"))
                .map(ApiReply::ok);
    }

    private Future<ApiReply> close(ApiRequest request) {
        return batches.close(
                        request.caller(),
                        request.path("id"),
                        request.envelope("tasks").get("tasks"))
                .map(ApiReply::ok);
    }

    private Future<ApiReply> status(ApiRequest request) {
        return batches.status(request.caller(), request.path("id")).map(ApiReply::ok);
    }

    private Future<ApiReply> abandon(ApiRequest request) {
        return batches.abandon(request.caller(), request.path("id")).map(ApiReply::ok);
    }

    private Future<ApiReply> list(ApiRequest request) {
        BatchStatus.State state = request.query("state").map(BatchRoutes::state).orElse(null);
        return batches.list(request.caller(), state, request.page()).map(ApiReply::ok);
    }

    private static BatchStatus.State state(String word) {
        return Stream.of(BatchStatus.State.values())
                .filter(state -> state.name().toLowerCase(Locale.ROOT).equals(word))
                .findFirst()
                .orElseThrow(() -> Problems.malformed(
                        "?state must be open, closed, done or abandoned, not " + Problems.quote(word)));
    }
}
