package dev.tiffin.documents.model;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Problems;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One operation of a JSON Patch (RFC 6902). Members that its {@code op} doesn't use are ignored, as the RFC asks.
 *
 * @param index its place in the patch, from 0
 */
record JsonPatchOperation(int index, JsonNode json) {
    private static final int MAX_OPERATIONS = 1000;
    private static final List<String> OPS = List.of("add", "remove", "replace", "move", "copy", "test");

    /** Refuses a patch that is malformed whatever the document holds. */
    static void check(JsonNode patch, RequestLimits limits) {
        if (!patch.isArray()) {
            throw Problems.malformed("a JSON Patch must be a list of operations, like "
                    + "[{\"op\": \"add\", \"path\": \"/diet\", \"value\": \"vegan\"}]");
        }
        if (patch.size() > MAX_OPERATIONS) {
            throw Problems.tooLarge(
                    "the JSON Patch has " + patch.size() + " operations; the limit is " + MAX_OPERATIONS);
        }
        allOf(patch).forEach(operation -> operation.check(limits));
    }

    static List<JsonPatchOperation> allOf(JsonNode patch) {
        return IntStream.range(0, patch.size())
                .mapToObj(index -> new JsonPatchOperation(index, patch.get(index)))
                .toList();
    }

    private void check(RequestLimits limits) {
        if (!OPS.contains(op())) {
            throw malformed("must be an object whose 'op' is one of " + String.join(", ", OPS));
        }
        for (String member : hasFrom() ? List.of("path", "from") : List.of("path")) {
            if (!json.path(member).isTextual()) {
                throw malformed("needs a JSON Pointer in '" + member + "'");
            }
            PointerEdit.checkPointer(json.path(member).asText(), limits);
        }
        if (!hasFrom() && !is("remove") && value().isMissingNode()) {
            throw malformed("needs a 'value'");
        }
        if (is("move") && path().startsWith(from() + "/")) {
            throw malformed("would move " + Problems.quote(from()) + " into itself");
        }
        if (is("remove") && path().isEmpty()) {
            throw malformed("would remove the whole document; send a delete for that");
        }
    }

    String op() {
        return json.path("op").asText();
    }

    boolean is(String op) {
        return op().equals(op);
    }

    String path() {
        return json.path("path").asText();
    }

    boolean hasFrom() {
        return is("move") || is("copy");
    }

    String from() {
        return json.path("from").asText();
    }

    JsonNode value() {
        return json.path("value");
    }

    /** A refusal that rests on the document. {@code why} completes a sentence about the place at {@code pointer}. */
    TiffinException refuse(int status, String pointer, String why) {
        String detail = name() + " (" + op() + ") failed: " + Problems.quote(pointer) + " " + why;
        return new TiffinException(status, detail, List.of(new TiffinException.FieldError(pointer, why)), null, null);
    }

    private TiffinException malformed(String complaint) {
        return Problems.malformed(name() + " " + complaint);
    }

    private String name() {
        return "the JSON Patch's operation at index " + index;
    }
}
