package dev.tiffin.metadata.imports.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.wire.ExactTree;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import java.io.IOException;
import java.util.regex.Pattern;

/** Gives the values of flat rows the types that the schema names. What it can't read is a 400 that names the cell. */
final class Values {
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?");

    /** pandas writes a list of texts with single quotes. */
    private static final JsonFactory IN_A_CELL = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(300).build())
            .build();

    final Numbers numbers;
    final Times times;

    Values(Dialect dialect) {
        numbers = new Numbers(dialect);
        times = new Times(dialect);
    }

    static TiffinException refuse(String name, String text, String complaint) {
        return Problems.malformed(name + " is " + Problems.quote(text) + ", which " + complaint);
    }

    /** A CSV cell that isn't empty. Where the schema allows text, it stays text. */
    JsonNode cell(String name, String text, Shape shape) {
        for (JsonNode choice : shape.choices()) {
            if (choice.isValueNode() && choice.asText().equals(text)) {
                return choice;
            }
        }
        if (shape.allows("string")) {
            return text(name, text, shape);
        }
        String bare = text.strip();
        boolean numeric = shape.names("number") || shape.names("integer");
        if (shape.names("boolean")
                && (numeric ? bare.matches("(?i)true|false") : bare.matches("(?i)true|false|[01]"))) {
            return BooleanNode.valueOf(bare.equalsIgnoreCase("true") || bare.equals("1"));
        }
        if ((shape.names("array") || shape.names("object"))
                && (!numeric || bare.startsWith("[") || bare.startsWith("{"))) {
            return nested(name, bare);
        }
        if (numeric) {
            return numbers.read(name, bare, !shape.names("number"));
        }
        throw refuse(name, text, shape.names("boolean") ? "is neither true nor false" : "should be empty");
    }

    /**
     * A value of a flat JSON row. Only forms that the schema would refuse are changed: BigQuery writes integers as text
     * and times with a space, and pandas writes null for what is missing.
     */
    JsonNode mend(String name, JsonNode value, Shape shape) {
        if (value instanceof ObjectNode object) {
            object.properties()
                    .removeIf(field -> field.getValue().isNull()
                            && !shape.property(field.getKey()).allows("null"));
            object.properties()
                    .forEach(field ->
                            field.setValue(mend(field.getKey(), field.getValue(), shape.property(field.getKey()))));
        } else if (value instanceof ArrayNode array) {
            for (int i = 0; i < array.size(); i++) {
                array.set(i, mend(name, array.get(i), shape.items()));
            }
        } else if (value.isTextual() && shape.allows("string")) {
            return text(name, value.asText(), shape);
        } else if (value.isTextual() && (shape.names("number") || shape.names("integer"))) {
            return JSON_NUMBER.matcher(value.asText()).matches() ? Json.parse(value.asText()) : value;
        } else if (value.isNumber() && shape.names("string") && !shape.names("number") && !shape.names("integer")) {
            return shape.format().startsWith("date") ? text(name, value.asText(), shape) : value;
        }
        return value;
    }

    private JsonNode text(String name, String text, Shape shape) {
        return TextNode.valueOf(
                switch (shape.format()) {
                    case "date" -> times.date(name, text);
                    case "date-time" -> times.dateTime(name, text);
                    default -> text;
                });
    }

    private static JsonNode nested(String name, String text) {
        try (JsonParser parser = IN_A_CELL.createParser(text)) {
            if (parser.nextToken() != null) {
                JsonNode value = ExactTree.read(parser);
                if (parser.nextToken() == null) {
                    return value;
                }
            }
        } catch (IOException e) {
            // The same fault as below.
        }
        throw refuse(name, text, "is not JSON; write a list or an object as JSON, like [\"a\",\"b\"]");
    }
}
