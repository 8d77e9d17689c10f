package dev.tiffin.documents.http;

import dev.tiffin.documents.history.HistoryReader;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.HistoryRequest;
import dev.tiffin.documents.read.CustomerAccess;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import io.vertx.core.Future;

/** The versions of one document. */
public record DocumentHistoryRoutes(HistoryReader history, RequestLimits limits) {
    private static final String HISTORY = DocumentReadRoutes.ONE_DOCUMENT + "/history";

    public void mount(RouteTable routeTable) {
        routeTable.get(HISTORY + "?cursor&limit", CustomerAccess.HISTORY_READERS, this::page);
        // The reader bounds its own loads, which the bridge shares.
        routeTable.setLoadBytes(HISTORY, 0);
    }

    private Future<ApiReply> page(ApiRequest request) {
        DocumentKey key = new DocumentKey(
                DocumentReadRoutes.customer(request, limits),
                ResourceNames.check("namespace", request.path("namespace")));
        return history.page(HistoryRequest.of(key, request.page()))
                .map(json -> ApiReply.of(200, "application/json", json));
    }
}
