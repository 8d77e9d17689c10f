package dev.tiffin.documents.model;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the fields that a new version of a document clears. */
public final class FieldLoss {
    /** Deeper, or longer, names are more often a map's keys than fields, and count as no loss of their own. */
    private static final int MAX_DEPTH = 3;

    private static final int MAX_POINTER = 120;
    private static final int MAX_FIELDS = 200;

    private FieldLoss() {}

    /** JSON Pointers to the fields that had a value, and are now absent, null or empty. */
    public static Set<String> between(byte[] before, byte[] after) {
        Set<String> lost = new HashSet<>();
        JsonNode was = Json.parse(before);
        JsonNode is = Json.parse(after);
        if (!was.isObject() && hasValue(was) && !hasValue(is)) {
            lost.add("");
        }
        addLost(JsonPointer.empty(), was, is, 1, lost);
        return lost;
    }

    private static void addLost(JsonPointer at, JsonNode before, JsonNode after, int depth, Set<String> lost) {
        for (Map.Entry<String, JsonNode> field : before.properties()) {
            JsonNode next = after.path(field.getKey());
            boolean cleared = hasValue(field.getValue()) && !hasValue(next);
            if (cleared || field.getValue().isObject()) {
                JsonPointer pointer = at.appendProperty(field.getKey());
                if (cleared && pointer.toString().length() <= MAX_POINTER && lost.size() < MAX_FIELDS) {
                    lost.add(pointer.toString());
                }
                if (depth < MAX_DEPTH) {
                    addLost(pointer, field.getValue(), next, depth + 1, lost);
                }
            }
        }
    }

    private static boolean hasValue(JsonNode value) {
        if (value.isContainerNode()) {
            return !value.isEmpty();
        }
        return !value.isMissingNode() && !value.isNull() && !"".equals(value.textValue());
    }
}
