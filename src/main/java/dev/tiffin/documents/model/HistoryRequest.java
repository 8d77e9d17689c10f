package dev.tiffin.documents.model;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Problems;

/**
 * Which page of a document's history a caller wants.
 *
 * @param below the page has only versions below this
 */
public record HistoryRequest(DocumentKey key, long below, int limit) {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;

    public static HistoryRequest of(DocumentKey key, Page.Query page) {
        if (page.after() != null && !page.after().matches("[0-9]{1,18}")) {
            throw Problems.malformed("the cursor is not one that a document's history gave as 'next'");
        }
        return new HistoryRequest(
                key, page.after() == null ? Long.MAX_VALUE : Long.parseLong(page.after()), page.limit());
    }

    /** As {@code tiffin.metadata.history} spells it. */
    public static HistoryRequest read(JsonNode json, RequestLimits limits) {
        RequestField body = RequestField.root(json).object("customer_id", "namespace", "cursor", "limit");
        return of(
                new DocumentKey(
                        body.get("customer_id").id(limits),
                        ResourceNames.check("namespace", body.get("namespace").text())),
                Page.Query.of(
                        body.get("cursor").optional(RequestField::text).orElse(null),
                        body.get("limit")
                                .optional(limit -> (int) limit.wholeNumber(1, MAX_LIMIT))
                                .orElse(DEFAULT_LIMIT)));
    }
}
