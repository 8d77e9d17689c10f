package dev.tiffin.imports.formats;

import static dev.tiffin.schema.shapes.JsonKind.ARRAY;
import static dev.tiffin.schema.shapes.JsonKind.BOOLEAN;
import static dev.tiffin.schema.shapes.JsonKind.FRACTION;
import static dev.tiffin.schema.shapes.JsonKind.INTEGER;
import static dev.tiffin.schema.shapes.JsonKind.NULL;
import static dev.tiffin.schema.shapes.JsonKind.OBJECT;
import static dev.tiffin.schema.shapes.JsonKind.STRING;
import static java.util.Objects.requireNonNullElse;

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
import dev.tiffin.platform.json.ExactJsonReader;
import dev.tiffin.platform.json.Json;
import dev.tiffin.schema.shapes.FieldSchema;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives the values of flat rows the types that the schema names. What it can't read is a 400 that names the cell. */
final class CellConverter {
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][+-]?[0-9]+)?");
    private static final String NULL_WORD = "NULL";

    /** pandas writes a list of texts with single quotes. */
    private static final JsonFactory IN_A_CELL = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(300).build())
            .build();

    private final NumberCellParser numbers;
    private final TimeCellParser times;
    private final FieldNameMatcher names = new FieldNameMatcher();
    private final FileOptions options;
    private final Predicate<JsonNode> isParquetDecimal;

    CellConverter(FileOptions options) {
        this(options, number -> false);
    }

    /** @param isParquetDecimal whether a number of the current row came from a decimal column, and so has lost no digit */
    CellConverter(FileOptions options, Predicate<JsonNode> isParquetDecimal) {
        this.options = options;
        this.isParquetDecimal = isParquetDecimal;
        numbers = new NumberCellParser(options);
        times = new TimeCellParser(options);
    }

    /** The property that a column fills, after those of the objects that hold it. */
    List<String> path(String column, FieldSchema document) {
        return names.path(column, document);
    }

    /** Fails with a 400 if only the whole of a CSV file shows that its numbers are ambiguous. */
    void finish(char separator) {
        numbers.finish(separator);
    }

    /** Whether it is the word that many database clients write for a null, and no option says what it means. */
    boolean mayBeNull(CsvCell cell) {
        return cell.text().equals(NULL_WORD)
                && !cell.literal()
                && options.csv == CsvDialect.UNNAMED
                && options.nullText == null;
    }

    TiffinException nullOrText(String name) {
        return new FieldText(name, NULL_WORD)
                .refuse(options.advice(
                        "may be a null or a text; give {null=NULL} for a null or {dialect=csv} for a text"));
    }

    /** A CSV cell, or null if it has no value. Where the schema takes its text, it stays text. */
    @Nullable
    JsonNode convertCell(String name, CsvCell cell, FieldSchema field) {
        String text = cell.text();
        if (cell.isNull() || (text.isEmpty() && !field.acceptsSample(""))) {
            return null;
        }
        JsonNode choice = field.enumValue(text);
        if (choice != null) {
            return choice;
        }
        if (mayBeNull(cell)) {
            if (field.acceptsSample(NULL_WORD)) {
                throw nullOrText(name);
            }
            return null;
        }
        String bare = text.strip();
        if (isDecimal(field) && NumberCellParser.looksNumeric(bare)) {
            return decimal(name, bare, field);
        }
        if (staysText(text, field)) {
            return text(name, text, field);
        }
        JsonNode other = booleanOrNested(name, bare, field);
        if (other != null) {
            return other;
        }
        if (field.declaresNumber() && (!field.allows(STRING) || NumberCellParser.looksNumeric(bare))) {
            return numbers.read(new FieldText(name, bare), !field.declares(FRACTION));
        }
        if (field.allows(STRING)) {
            return text(name, text, field);
        }
        if (field.declares(ARRAY) || field.declares(OBJECT)) {
            throw new FieldText(name, text)
                    .refuse("is not JSON; write a list or an object as JSON, like [\"a\",\"b\"]");
        }
        throw new FieldText(name, text)
                .refuse(field.declares(BOOLEAN) ? "is neither true nor false" : "should be empty");
    }

    /**
     * A value of a flat JSON row, or JSON in a cell. Only forms that the schema would refuse are changed: BigQuery
     * writes integers as text and times with a space, MySQL writes true as 1, and pandas writes null for what is missing.
     */
    JsonNode convertJson(String name, JsonNode value, FieldSchema field) {
        return convertJson(name, value, field, options.merges);
    }

    /** A merge patch replaces a list whole, so what is inside one is no patch. */
    private JsonNode convertJson(String name, JsonNode value, FieldSchema field, boolean patch) {
        if (value instanceof ObjectNode object) {
            return convertObject(withSchemaNames(object, field), field, patch);
        }
        if (value instanceof ArrayNode array) {
            for (int i = 0; i < array.size(); i++) {
                array.set(i, convertJson(name, array.get(i), field.item(i), false));
            }
        } else if (value.isTextual()) {
            return convertJsonText(name, value.textValue(), field);
        } else if (value.isNumber() && !field.allows(INTEGER) && !field.allows(FRACTION)) {
            if (field.format().startsWith("date")) {
                return text(name, value.asText(), field);
            }
            if (isDecimal(field)) {
                return TextNode.valueOf(value.decimalValue().toPlainString());
            }
            return requireNonNullElse(asBoolean(value.asText(), field), value);
        } else if (options.format == FileOptions.Format.PARQUET
                && value.isFloatingPointNumber()
                && !field.allows(FRACTION)) {
            return isParquetDecimal.test(value)
                    ? NumberCellParser.withoutZeroFraction(value)
                    : NumberCellParser.floatAsInteger(new FieldText(name, value.asText()), value);
        }
        return value;
    }

    private JsonNode convertJsonText(String name, String text, FieldSchema field) {
        if (staysText(text, field)) {
            return text(name, text, field);
        }
        if (field.declaresNumber() && JSON_NUMBER.matcher(text).matches()) {
            return Json.parse(text);
        }
        RowFileReader.requireTreeFits(text);
        JsonNode other = booleanOrNested(name, text, field);
        return other != null ? other : text(name, text, field);
    }

    /** Spark, BigQuery and Snowflake leave a null out, so a field that must be there and may be null is null. */
    private JsonNode convertObject(ObjectNode object, FieldSchema union, boolean patch) {
        FieldSchema rules = union.branch(tag -> object.path(tag).asText());
        object.properties()
                .removeIf(field -> !patch
                        && field.getValue().isNull()
                        && !rules.property(field.getKey()).allows(NULL));
        object.properties()
                .forEach(field -> field.setValue(
                        convertJson(field.getKey(), field.getValue(), rules.property(field.getKey()), patch)));
        if (!patch) {
            rules.requiredNulls().forEach(name -> object.putIfAbsent(name, object.nullNode()));
        }
        return object;
    }

    private ObjectNode withSchemaNames(ObjectNode object, FieldSchema rules) {
        if (rules.properties().isEmpty() || hasOnly(object, rules.properties())) {
            return object;
        }
        ObjectNode renamed = Json.object();
        Map<List<String>, String> written = new HashMap<>();
        object.forEachEntry((name, value) -> {
            List<String> path = names.path(name, rules);
            if (value.isNull()) {
                putNull(renamed, path);
                return;
            }
            ObjectNode holder = renamed;
            for (String step : path.subList(0, path.size() - 1)) {
                if (holder.hasNonNull(step) && !holder.get(step).isObject()) {
                    throw FieldNameMatcher.duplicateField(name, step);
                }
                holder = holder.withObjectProperty(step);
            }
            JsonNode earlier = holder.replace(path.get(path.size() - 1), value);
            if (earlier != null && !earlier.isNull()) {
                throw FieldNameMatcher.duplicateField(written.getOrDefault(path, String.join(".", path)), name);
            }
            written.put(path, name);
        });
        // The object of a nested null may have come after it.
        object.forEachEntry((name, value) -> {
            if (value.isNull()) {
                putNull(renamed, names.path(name, rules));
            }
        });
        return renamed;
    }

    private static boolean hasOnly(ObjectNode object, Set<String> properties) {
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            if (!properties.contains(field.getKey())) {
                return false;
            }
        }
        return true;
    }

    /** It creates no object and replaces no value, since pandas gives each row both "home" and "home.floor". */
    private static void putNull(ObjectNode object, List<String> path) {
        if (path.size() == 1) {
            object.putIfAbsent(path.get(0), object.nullNode());
        } else if (object.get(path.get(0)) instanceof ObjectNode inner) {
            putNull(inner, path.subList(1, path.size()));
        }
    }

    private static boolean staysText(String text, FieldSchema field) {
        return field.isOnlyText() || (field.allows(STRING) && field.accepts(TextNode.valueOf(text)));
    }

    /** Whether it takes a number with a fraction as text: beside numbers, or by a pattern that takes only numbers. */
    private static boolean isDecimal(FieldSchema field) {
        return field.declares(STRING)
                && field.acceptsSample("1.5")
                && (field.declares(FRACTION)
                        || (field.acceptsSample("1") && !field.acceptsSample("1,5") && !field.acceptsSample("1.1.1")));
    }

    private JsonNode decimal(String name, String text, FieldSchema field) {
        JsonNode number = numbers.read(new FieldText(name, text), false);
        TextNode asItIs = TextNode.valueOf(text);
        if (numbers.isPlain(text) && field.accepts(asItIs)) {
            return asItIs;
        }
        return field.declaresNumber()
                ? number
                : TextNode.valueOf(number.decimalValue().toPlainString());
    }

    private JsonNode text(String name, String text, FieldSchema field) {
        boolean formatted = !field.format().isEmpty() && field.enumValue(text) == null;
        return TextNode.valueOf(formatted ? times.convert(new FieldText(name, text), field) : text);
    }

    private @Nullable JsonNode booleanOrNested(String name, String text, FieldSchema field) {
        if (!text.startsWith("[") && !text.startsWith("{")) {
            return asBoolean(text, field);
        }
        JsonNode nested = field.declares(OBJECT) || (field.declares(ARRAY) && text.startsWith("[")) ? json(text) : null;
        if (nested == null && field.declares(ARRAY)) {
            nested = PostgresArrayParser.parse(text).orElse(null);
        }
        return nested == null ? null : convertJson(name, nested, field);
    }

    private static @Nullable JsonNode asBoolean(String text, FieldSchema field) {
        if (!field.declares(BOOLEAN)) {
            return null;
        }
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y" -> BooleanNode.TRUE;
            case "false", "f", "no", "n" -> BooleanNode.FALSE;
            case "1", "0" -> field.declaresNumber() ? null : BooleanNode.valueOf(text.equals("1"));
            default -> null;
        };
    }

    private static @Nullable JsonNode json(String text) {
        try (JsonParser parser = IN_A_CELL.createParser(text)) {
            parser.nextToken();
            JsonNode value = ExactJsonReader.read(parser);
            return parser.nextToken() == null ? value : null;
        } catch (IOException notJson) {
            return null;
        }
    }
}
