package dev.tiffin.documents.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tiffin.documents.listing.DocumentLister;
import dev.tiffin.documents.store.NamespaceScan;
import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.auth.AccessScope;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.json.Json;
import io.vertx.core.Future;

/** The list of a namespace's documents. */
public record DocumentListRoutes(DocumentLister lister) {
    private static final String DOCUMENTS = "/v1/namespaces/{namespace}/documents";

    /** Never {@code self}, since a page has other customers. */
    private static final AccessRule LISTERS =
            AccessRule.anyOf(AccessScope.METADATA_LIST).on("namespace");

    /** A page and a step of the scan, each as it arrives and as it is sent. */
    private static final long LOAD_BYTES = 4L * NamespaceScan.MAX_BYTES;

    public void mount(RouteTable routeTable) {
        routeTable.get(DOCUMENTS + "?cursor&limit", LISTERS, this::list);
        routeTable.setLoadBytes(DOCUMENTS, LOAD_BYTES);
    }

    private Future<ApiReply> list(ApiRequest request) {
        return lister.page(request.path("namespace"), request.query("cursor").orElse(null), request.pageLimit())
                .map(page -> ApiReply.ok(page.map(DocumentListRoutes::item)));
    }

    private static JsonNode item(NamespaceScan.Found found) {
        return Json.object()
                .put("customer_id", found.customerId())
                .putRawValue("data", new RawValue(new String(found.document().data(), UTF_8)))
                .put("version", found.document().version())
                .put("updated_at", found.document().updatedAt().toString());
    }
}
