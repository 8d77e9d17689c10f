package dev.tiffin.documents.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.schema.validate.JsonValues;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** Adds values to the lists at JSON Pointers, or removes them. Values are equal as a schema's uniqueItems sees them. */
final class JsonListEdit {
    private JsonListEdit() {}

    /** Refuses with a 400 what isn't like <code>{"/tags": ["a", "b"]}</code>. */
    static void check(JsonNode lists, RequestLimits limits) {
        if (!lists.isObject() || lists.isEmpty()) {
            throw Problems.malformed(
                    "an add or a remove must be an object of JSON Pointers and lists, like {\"/tags\": [\"a\"]}");
        }
        lists.forEachEntry((pointer, values) -> {
            PointerEdit.checkPointer(pointer, limits);
            if (!values.isArray()) {
                throw Problems.malformed("the values for " + Problems.quote(pointer)
                        + " must be in a list, but are a JSON " + PointerEdit.type(values));
            }
        });
        refuseNested(lists);
    }

    /** The same whatever order the values were given in. Each value becomes its JSON text. */
    static JsonNode withSortedValues(JsonNode lists) {
        ObjectNode sorted = Json.object();
        lists.forEachEntry((pointer, values) ->
                values.valueStream().map(Json::sorted).sorted().forEach(sorted.putArray(pointer)::add));
        return sorted;
    }

    /** The result would depend on the order of the fields, which JSON doesn't keep and an idempotency key ignores. */
    private static void refuseNested(JsonNode lists) {
        List<String> prefixes =
                lists.propertyStream().map(list -> list.getKey() + "/").sorted().toList();
        for (int i = 1; i < prefixes.size(); i++) {
            String outer = prefixes.get(i - 1);
            if (prefixes.get(i).startsWith(outer)) {
                throw Problems.malformed("another pointer leads into the list at "
                        + Problems.quote(outer.substring(0, outer.length() - 1)) + "; send them as two writes");
            }
        }
    }

    /** Changes {@code document}, which may be a missing node, in place, and returns its new root. */
    static JsonNode add(JsonNode document, JsonNode lists) {
        return apply(document, lists, "add to", JsonListEdit::with);
    }

    /** As {@link #add}. */
    static JsonNode remove(JsonNode document, JsonNode lists) {
        return apply(document, lists, "remove from", JsonListEdit::without);
    }

    private static JsonNode apply(JsonNode document, JsonNode lists, String verb, BinaryOperator<JsonNode> change) {
        JsonNode root = document;
        for (Map.Entry<String, JsonNode> values : lists.properties()) {
            PointerEdit edit = new PointerEdit(verb, values.getKey());
            root = edit.apply(root, list -> {
                if (!list.isArray() && !list.isMissingNode()) {
                    throw edit.refuse("it holds a JSON " + PointerEdit.type(list) + ", not a list");
                }
                return change.apply(list, values.getValue());
            });
        }
        return root;
    }

    private static JsonNode with(JsonNode list, JsonNode values) {
        if (values.isEmpty()) {
            return list;
        }
        ArrayNode longer = list instanceof ArrayNode existing ? existing : Json.array();
        Set<String> present = canonical(list);
        for (JsonNode value : values) {
            if (present.add(JsonValues.canonical(value))) {
                longer.add(value);
            }
        }
        return longer;
    }

    private static JsonNode without(JsonNode list, JsonNode values) {
        if (list.isMissingNode()) {
            return list;
        }
        Set<String> unwanted = canonical(values);
        return Json.array()
                .addAll(list.valueStream()
                        .filter(value -> !unwanted.contains(JsonValues.canonical(value)))
                        .toList());
    }

    private static Set<String> canonical(JsonNode list) {
        return list.valueStream().map(JsonValues::canonical).collect(Collectors.toCollection(HashSet::new));
    }
}
