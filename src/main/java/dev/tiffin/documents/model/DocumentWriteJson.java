package dev.tiffin.documents.model;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import java.util.function.BiConsumer;

/** A write as {@code tiffin.metadata.write} spells it. */
public final class DocumentWriteJson {
    private DocumentWriteJson() {}

    /** {@code checkAccess} gets the customer and the namespace before the rest is read, and may refuse by throwing. */
    public static DocumentWriteRequest read(
            JsonNode json, RequestLimits limits, String by, BiConsumer<String, String> checkAccess) {
        RequestField body = RequestField.root(json)
                .object("customer_id", "namespace", "op", "data", "if_match", "if_none_match", "idempotency_key");
        String customerId = body.get("customer_id").id(limits);
        String namespace =
                ResourceNames.check("namespace", body.get("namespace").text());
        checkAccess.accept(customerId, namespace);
        DocumentEdit.Op op = body.get("op").oneOf(DocumentEdit.Op.class);
        RequestField data = body.get("data");
        // A document may be null, so only a missing field is missing.
        if (op == DocumentEdit.Op.DELETE ? data.isPresent() : data.json().isMissingNode()) {
            throw data.refuse(op == DocumentEdit.Op.DELETE ? "has no meaning in a delete" : "is required");
        }
        return new DocumentWriteRequest(
                customerId,
                namespace,
                DocumentEdit.of(op, data.json(), limits),
                body.get("if_match")
                        .optional(DocumentWriteJson::precondition)
                        .orElse(WritePrecondition.NONE)
                        .and(body.get("if_none_match")
                                .optional(tags -> WritePrecondition.ifNoneMatch(tags.text()))
                                .orElse(WritePrecondition.NONE)),
                body.get("idempotency_key").optional(key -> key.id(limits)).orElse(null),
                by);
    }

    private static WritePrecondition precondition(RequestField ifMatch) {
        return ifMatch.json().isTextual()
                ? WritePrecondition.ifMatch(ifMatch.text())
                : WritePrecondition.version(ifMatch.wholeNumber(0, Long.MAX_VALUE));
    }
}
