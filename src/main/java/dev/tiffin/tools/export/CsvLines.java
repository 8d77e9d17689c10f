package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Spells an export's CSV: the id, and a column for each top-level field. commons-csv can't quote one empty cell and not
 * another, nor leave a cell that holds quotes bare, and an import needs both.
 */
record CsvLines(String idColumn, List<String> fields) {
    /** Spreadsheets skip blanks before a formula, and some take the full-width signs too. */
    private static final Pattern FORMULA =
            Pattern.compile("[\\t\\r\\n]|[\\p{Z}\\p{Cc}\\p{Cf}]*+[-=+@\uFF0D\uFF1D\uFF0B\uFF20]");

    /** With every separator that a spreadsheet may guess. */
    private static final String NEED_QUOTES = "\",;\t\r\n";

    /** The id's column takes another name if a field has the usual one. */
    static CsvLines of(List<String> fields) {
        String idColumn = "customer_id";
        while (fields.contains(idColumn)) {
            idColumn = "tiffin_" + idColumn;
        }
        return new CsvLines(idColumn, fields);
    }

    String header() {
        return line(idColumn, fields.stream().map(CsvLines::text));
    }

    String row(ExportWriter.Row row) {
        return line(
                row.customerId(), fields.stream().map(field -> cell(row.data().path(field))));
    }

    private static String line(String first, Stream<String> cells) {
        return Stream.concat(Stream.of(text(first)), cells).collect(joining(",", "", "\r\n"));
    }

    private static String cell(JsonNode value) {
        if (value.isMissingNode() || value.isNull()) {
            return "";
        }
        return value.isTextual() ? text(value.textValue()) : quotedIfNeeded(new String(Json.bytes(value), UTF_8));
    }

    /** A spreadsheet shows <code>="=1+1"</code> as the text =1+1, and so does an import. It would keep an apostrophe. */
    private static String text(String text) {
        if (!FORMULA.matcher(text).lookingAt()) {
            return quotedIfNeeded(text);
        }
        String constant = "=" + quoted(text);
        return StringUtils.containsAny(text, NEED_QUOTES) ? quoted(constant) : constant;
    }

    /** An import reads a bare empty cell as absent, and trims a bare cell. */
    private static String quotedIfNeeded(String text) {
        boolean bare =
                !text.isEmpty() && text.equals(text.trim().strip()) && StringUtils.containsNone(text, NEED_QUOTES);
        return bare ? text : quoted(text);
    }

    private static String quoted(String text) {
        return '"' + text.replace("\"", "\"\"") + '"';
    }
}
