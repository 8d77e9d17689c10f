package dev.tiffin.documents.model;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * A change to the value at one JSON Pointer, which creates the objects on its path as it needs them.
 *
 * @param verb completes "cannot ... '/pointer'" in a refusal
 */
record PointerEdit(String verb, String pointer) {
    private static final Pattern BAD_ESCAPE = Pattern.compile("~(?![01])");

    /** Refuses what is no JSON Pointer, or points deeper than a document can be. */
    static void checkPointer(String pointer, RequestLimits limits) {
        if (!(pointer.isEmpty() || pointer.startsWith("/"))
                || BAD_ESCAPE.matcher(pointer).find()) {
            throw Problems.malformed(Problems.quote(pointer)
                    + " is not a JSON Pointer: start it with '/', and write '~' as ~0 and a name's '/' as ~1");
        }
        if (pointer.chars().filter(c -> c == '/').count() > limits.nesting()) {
            throw Problems.tooLarge(
                    Problems.quote(pointer) + " is nested deeper than the limit of " + limits.nesting());
        }
    }

    /**
     * Changes {@code root} in place, and returns the new root. {@code change} gets a missing node for an absent value,
     * and may give that back to leave the value and its path absent.
     */
    JsonNode apply(JsonNode root, UnaryOperator<JsonNode> change) {
        return apply(root, JsonPointer.compile(pointer), change);
    }

    private JsonNode apply(JsonNode node, JsonPointer rest, UnaryOperator<JsonNode> change) {
        if (rest.matches()) {
            return change.apply(node);
        }
        if (!node.isContainerNode() && !node.isMissingNode()) {
            throw refuse("its path crosses a JSON " + type(node));
        }
        String name = rest.getMatchingProperty();
        int index = rest.getMatchingIndex();
        JsonNode child = apply(node.isArray() ? node.path(index) : node.path(name), rest.tail(), change);
        if (child.isMissingNode()) {
            return node;
        }
        if (node instanceof ArrayNode array) {
            if (!array.has(index)) {
                throw refuse("the array on its path has no element " + Problems.quote(name));
            }
            array.set(index, child);
            return array;
        }
        return (node instanceof ObjectNode existing ? existing : Json.object()).set(name, child);
    }

    TiffinException refuse(String why) {
        String detail = "cannot " + verb + " " + Problems.quote(pointer) + ": " + why;
        return new TiffinException(422, detail, List.of(new TiffinException.FieldError(pointer, why)), null, null);
    }

    static String type(JsonNode node) {
        return node.getNodeType().name().toLowerCase(Locale.ROOT);
    }
}
