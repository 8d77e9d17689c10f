package dev.tiffin.documents.model;

import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.math.BigDecimal;
import java.util.Map;

/** Exact decimal additions at JSON Pointers. */
final class JsonIncrement {
    private JsonIncrement() {}

    /** Refuses with a 400 what isn't like <code>{"/orders": 1}</code>. */
    static void check(JsonNode amounts, RequestLimits limits) {
        if (!amounts.isObject() || amounts.isEmpty()) {
            throw Problems.malformed(
                    "an increment must be an object of JSON Pointers and amounts, like {\"/orders\": 1}");
        }
        amounts.forEachEntry((pointer, amount) -> {
            PointerEdit.checkPointer(pointer, limits);
            if (!amount.isNumber()) {
                throw Problems.malformed("the amount for " + Problems.quote(pointer)
                        + " must be a number, but is a JSON " + PointerEdit.type(amount));
            }
        });
    }

    /** Changes {@code document}, which may be a missing node, in place, and returns its new root. */
    static JsonNode apply(JsonNode document, JsonNode amounts) {
        JsonNode root = document;
        for (Map.Entry<String, JsonNode> amount : amounts.properties()) {
            PointerEdit edit = new PointerEdit("increment", amount.getKey());
            root = edit.apply(root, node -> sum(node, amount.getValue().decimalValue(), edit));
        }
        return root;
    }

    private static JsonNode sum(JsonNode node, BigDecimal amount, PointerEdit edit) {
        if (!node.isNumber() && !node.isMissingNode()) {
            throw edit.refuse("it holds a JSON " + PointerEdit.type(node) + ", not a number");
        }
        if (node.isNumber() && amount.signum() == 0) {
            return node;
        }
        String digits = node.decimalValue().add(amount).toPlainString();
        if (digits.length() > StreamReadConstraints.DEFAULT_MAX_NUM_LEN) {
            throw edit.refuse("the sum would have more than " + StreamReadConstraints.DEFAULT_MAX_NUM_LEN + " digits");
        }
        return Json.parse(digits);
    }
}
