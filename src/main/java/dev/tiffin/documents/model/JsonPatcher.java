package dev.tiffin.documents.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.schema.validate.JsonValues;
import io.fabric8.zjsonpatch.JsonPatch;
import io.fabric8.zjsonpatch.JsonPatchException;
import java.util.List;

/**
 * Applies one JSON Patch (RFC 6902) to one document. zjsonpatch gets the operations one at a time, so that each can first
 * be held to the limits, and to the RFC where the library is laxer.
 */
final class JsonPatcher {
    private static final String ROOT = "document";

    private final ObjectNode holder = new InPlaceHolder();
    private final RequestLimits limits;
    private long copiedBytes;

    private JsonPatcher(JsonNode document, RequestLimits limits) {
        this.limits = limits;
        holder.set(ROOT, document);
    }

    /**
     * Changes {@code document} in place, and returns its new root. A missing node counts as an empty object, and stays
     * missing if the patch only tests it.
     */
    static JsonNode apply(JsonNode document, JsonNode patch, RequestLimits limits) {
        JsonPatcher patcher = new JsonPatcher(document.isMissingNode() ? Json.object() : document, limits);
        List<JsonPatchOperation> operations = JsonPatchOperation.allOf(patch);
        operations.forEach(patcher::apply);
        return operations.stream().allMatch(operation -> operation.is("test")) ? document : patcher.at("");
    }

    /** The most that the patch can copy, given the bytes of it and of the document. Each copy at most doubles them. */
    static int mostCopiedBytes(JsonNode patch, int bytes, RequestLimits limits) {
        long copies = JsonPatchOperation.allOf(patch).stream()
                .filter(operation -> operation.is("copy"))
                .count();
        return (int) Math.min(limits.documentBytes(), bytes * (Math.pow(2, (double) copies) - 1));
    }

    private void apply(JsonPatchOperation operation) {
        if (operation.is("test")) {
            test(operation);
            return;
        }
        // The library would let the removal of an absent value pass.
        String source = operation.hasFrom() ? operation.from() : operation.path();
        if (!operation.is("add") && at(source).isMissingNode()) {
            throw operation.refuse(422, source, "does not exist");
        }
        if (operation.is("copy")) {
            countCopy(operation);
        }
        ObjectNode step = Json.object().put("op", operation.op()).put("path", forLibrary(operation.path()));
        if (operation.hasFrom()) {
            step.put("from", forLibrary(source));
        } else if (!operation.is("remove")) {
            step.set("value", operation.value());
        }
        try {
            JsonPatch.apply(Json.array().add(step), holder);
        } catch (JsonPatchException | IllegalStateException | NumberFormatException e) {
            // The last two are its complaints about a list's index.
            throw operation.refuse(
                    422,
                    operation.path(),
                    "is neither a field of an object that exists, nor an index of a list from 0 to its length");
        }
    }

    /** The library's own test tells 1 from 1.0, and quotes the stored value to a caller who may have no right to read. */
    private void test(JsonPatchOperation operation) {
        JsonNode found = at(operation.path());
        if (found.isMissingNode()) {
            throw operation.refuse(409, operation.path(), "does not exist");
        }
        if (isTooDeep(found) || !JsonValues.equal(found, operation.value())) {
            throw operation.refuse(409, operation.path(), "holds another value");
        }
    }

    /** Only a copy makes more than the patch holds: thirty of them would make a gigabyte of one byte. */
    private void countCopy(JsonPatchOperation operation) {
        JsonNode value = at(operation.from());
        if (isTooDeep(value)) {
            throw operation.refuse(413, operation.from(), "is nested deeper than the limit of " + limits.nesting());
        }
        copiedBytes += Json.bytes(value).length;
        if (copiedBytes > limits.documentBytes()) {
            throw operation.refuse(
                    413,
                    operation.from(),
                    "takes the patch's copies past the limit of " + limits.documentBytes() + " bytes");
        }
    }

    /** Earlier operations can nest a value deeply enough to overflow the stack of whatever walks it. */
    private boolean isTooDeep(JsonNode value) {
        return RequestLimits.deeperThan(limits.nesting(), value);
    }

    private JsonNode at(String pointer) {
        return holder.path(ROOT).at(pointer);
    }

    /** The library unescapes a pointer's last name twice, and so would take "~01" for "/". */
    private static String forLibrary(String pointer) {
        int last = pointer.lastIndexOf('/') + 1;
        return "/" + ROOT + pointer.substring(0, last) + pointer.substring(last).replace("~", "~0");
    }

    /** The library copies its input on every call, which would cost the whole document for each operation. */
    @SuppressWarnings("unchecked") // ObjectNode narrows deepCopy's generic result.
    private static final class InPlaceHolder extends ObjectNode {
        InPlaceHolder() {
            super(JsonNodeFactory.instance);
        }

        @Override
        public ObjectNode deepCopy() {
            return this;
        }
    }
}
