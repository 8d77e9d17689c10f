package dev.tiffin.imports.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.schema.shapes.FieldSchema;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Predicate;

/**
 * What {@code tiffin export} and an import agree on in CSV. A row that flat cells can't carry is also written whole, as
 * JSON, in the column {@link #WHOLE_ROW}. That column is always there, so it also shows which program wrote the file.
 */
public final class ExportedCsv {
    public static final String WHOLE_ROW = "tiffin_row";
    public static final String ID = "customer_id";

    /** The id's column, where a field of the documents has the usual name. */
    public static final String RENAMED_ID = "tiffin_customer_id";

    private static final int MAX_NUMBER_CHARS = 1000;

    record WholeRow(String customerId, JsonNode data) {}

    private ExportedCsv() {}

    /** Tests whether an import would put a column into the field of that very name. One thread may use it. */
    public static Predicate<String> columnNames(JsonNode schema) {
        FieldSchema types = RowFileReader.types(schema);
        FieldNameMatcher matcher = new FieldNameMatcher();
        return name -> !name.isEmpty()
                && name.equals(name.strip())
                && name.chars().noneMatch(Character::isISOControl)
                && name.equals(asWritten(name))
                && !name.equals(WHOLE_ROW)
                && !name.equals(RENAMED_ID)
                && matcher.path(name, types).equals(List.of(name));
    }

    /** A field's cell, before any quoting. */
    public static String cellText(JsonNode value) {
        if (value.isMissingNode() || value.isNull()) {
            return "";
        }
        return value.isTextual() ? value.textValue() : new String(Json.bytes(value), UTF_8);
    }

    /** The cell of {@link #WHOLE_ROW}, before any quoting. */
    public static String wholeRowText(String customerId, JsonNode data) {
        return cellText(Json.object().put(ID, customerId).set("data", data));
    }

    /** Fails with a 400 unless {@link #wholeRowText} could have written the text. */
    static WholeRow parseWholeRow(String text) {
        RowFileReader.requireTreeFits(text);
        JsonNode row;
        try {
            row = Json.parse(text);
        } catch (TiffinException e) {
            throw Problems.malformed(WHOLE_ROW + " can't be read: " + e.getMessage());
        }
        if (row.size() != 2 || !row.path(ID).isTextual() || !row.has("data")) {
            throw new FieldText(WHOLE_ROW, text).refuse("is not like {\"customer_id\": \"42\", \"data\": {}}");
        }
        return new WholeRow(row.path(ID).textValue(), row.path("data"));
    }

    /** Fails with a 400 if a cell beside a whole row was edited, since the edit would otherwise be lost unseen. */
    static void requireUnedited(FieldText cell, JsonNode value) {
        String text = cell.text();
        // A spreadsheet saves true as TRUE, and 1.50 as 1.5.
        boolean same = text.equals(asWritten(cellText(value)))
                || (value.isBoolean() && text.equalsIgnoreCase(value.asText()))
                || (value.isNumber() && spells(text, value.decimalValue()));
        if (!same) {
            throw cell.refuse("differs from " + WHOLE_ROW + "; change both, or empty " + WHOLE_ROW);
        }
    }

    private static boolean spells(String text, BigDecimal number) {
        try {
            return text.length() <= MAX_NUMBER_CHARS && new BigDecimal(text).compareTo(number) == 0;
        } catch (NumberFormatException notANumber) {
            return false;
        }
    }

    /** UTF-8 has a question mark for half of a surrogate pair. */
    private static String asWritten(String text) {
        return new String(text.getBytes(UTF_8), UTF_8);
    }
}
