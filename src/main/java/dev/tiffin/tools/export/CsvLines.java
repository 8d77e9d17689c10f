package dev.tiffin.tools.export;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.formats.ExportedCsv;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Spells an export's CSV: the id, a column for each of these top-level fields, and the column for whole rows. commons-csv
 * can't quote one empty cell and not another, nor leave a cell that holds quotes bare, and an import needs both.
 */
record CsvLines(List<String> fields) {
    /** Spreadsheets skip blanks before a formula, and some take the full-width signs too. */
    private static final Pattern FORMULA =
            Pattern.compile("[\\t\\r\\n]|[\\p{Z}\\p{Cc}\\p{Cf}]*+[-=+@\uFF0D\uFF1D\uFF0B\uFF20]");

    /** With every separator that a spreadsheet may guess, and the byte-order mark, which an import drops from a bare id. */
    private static final String NEED_QUOTES = "\",;\t\r\n\uFEFF";

    String header() {
        String id = fields.contains(ExportedCsv.ID) ? ExportedCsv.RENAMED_ID : ExportedCsv.ID;
        return line(id, fields.stream().map(CsvLines::text), ExportedCsv.WHOLE_ROW);
    }

    String flatRow(ExportWriter.Row row) {
        return line(row.customerId(), cells(row), "");
    }

    /** It has its flat cells too, for people and other programs. */
    String wholeRow(ExportWriter.Row row) {
        return line(row.customerId(), cells(row), quoted(ExportedCsv.wholeRowText(row.customerId(), row.data())));
    }

    private Stream<String> cells(ExportWriter.Row row) {
        return fields.stream().map(field -> cell(row.data().path(field)));
    }

    private static String line(String id, Stream<String> cells, String last) {
        return Stream.concat(Stream.of(text(id)), cells).collect(joining(",", "", "," + last + "\r\n"));
    }

    private static String cell(JsonNode value) {
        String text = ExportedCsv.cellText(value);
        if (value.isTextual()) {
            return text(text);
        }
        return text.isEmpty() ? "" : quotedIfNeeded(text);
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
