package dev.tiffin.documents.http;

import static dev.tiffin.documents.http.DocumentReadRoutes.ONE_DOCUMENT;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.WritePrecondition;
import dev.tiffin.documents.read.CustomerAccess;
import dev.tiffin.documents.write.CustomerEraser;
import dev.tiffin.documents.write.WriterPool;
import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.auth.AccessScope;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import io.vertx.core.Future;
import java.util.Locale;

/** Direct writes, and the erasure of a customer. */
public record DocumentWriteRoutes(
        WriterPool writers, CustomerEraser erasures, CustomerAccess access, RequestLimits limits) {
    private static final AccessRule WRITERS = CustomerAccess.WRITERS.on("namespace");
    private static final String JSON_PATCH = "application/json-patch+json";

    public void mount(RouteTable routeTable) {
        routeTable
                .put(ONE_DOCUMENT, WRITERS, request -> write(request, DocumentEdit.Op.PUT))
                .patch(ONE_DOCUMENT, WRITERS, request -> write(request, kindOfPatch(request)))
                .post(ONE_DOCUMENT + "/increment", WRITERS, request -> write(request, DocumentEdit.Op.INCREMENT))
                .post(ONE_DOCUMENT + "/add", WRITERS, request -> write(request, DocumentEdit.Op.ADD))
                .post(ONE_DOCUMENT + "/remove", WRITERS, request -> write(request, DocumentEdit.Op.REMOVE))
                .delete(ONE_DOCUMENT, WRITERS, request -> write(request, DocumentEdit.Op.DELETE))
                .delete("/v1/customers/{id}", CustomerAccess.ERASERS, this::erase);
    }

    private Future<ApiReply> erase(ApiRequest request) {
        String customerId = DocumentReadRoutes.customer(request, limits);
        return erasures.erase(customerId, request.caller().authorName())
                .map(erased -> ApiReply.ok(CustomerEraser.reply(customerId)));
    }

    private static DocumentEdit.Op kindOfPatch(ApiRequest request) {
        String type = request.header("Content-Type").orElse("").toLowerCase(Locale.ROOT);
        if (type.split(";", -1)[0].strip().equals(JSON_PATCH)) {
            return DocumentEdit.Op.JSON_PATCH;
        }
        if (type.contains("json-patch")) {
            // As a merge patch, its list of operations would replace the document.
            throw new TiffinException(415, "a JSON Patch needs the one Content-Type " + JSON_PATCH);
        }
        return DocumentEdit.Op.PATCH;
    }

    private Future<ApiReply> write(ApiRequest request, DocumentEdit.Op op) {
        String customerId = DocumentReadRoutes.customer(request, limits);
        String namespace = ResourceNames.check("namespace", request.path("namespace"));
        access.require(request.caller(), AccessScope.METADATA_WRITE, customerId, namespace);
        DocumentWriteRequest write = new DocumentWriteRequest(
                customerId,
                namespace,
                op == DocumentEdit.Op.DELETE ? DocumentEdit.DELETE : DocumentEdit.of(op, request.json(), limits),
                request.header("If-Match")
                        .map(WritePrecondition::ifMatch)
                        .orElse(WritePrecondition.NONE)
                        .and(request.header("If-None-Match")
                                .map(WritePrecondition::ifNoneMatch)
                                .orElse(WritePrecondition.NONE)),
                request.header("Idempotency-Key")
                        .map(key -> limits.checkId("the Idempotency-Key", key))
                        .orElse(null),
                request.caller().authorName());
        access.requireReadIfNeeded(request.caller(), write);
        return writers.write(write).map(result -> {
            ApiReply reply = ApiReply.of(200, "application/json", result.json());
            return op == DocumentEdit.Op.DELETE ? reply : reply.withHeader("ETag", result.etag());
        });
    }
}
