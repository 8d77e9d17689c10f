package dev.tiffin.metadata.imports.files;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.metadata.imports.core.Row;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** Reads the rows of one CSV file. */
final class CsvRows {
    private static final int HEADER_WITHIN_CHARS = 64 << 10;
    private static final Pattern REWRITTEN_ID = Pattern.compile("-?\\d+([.,]0+|([.,]\\d+)?[eE][+-]\\d+|\\.\\d+E\\d+)");
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?totals?:?");

    private final Dialect dialect;
    private final List<String> names;
    private final int id;
    private final List<Column> columns = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final Values values;

    /** Up to the last column that has a name. */
    private int width;

    static List<String> read(BufferedReader text, Dialect dialect, Shape shape, Consumer<Entry> each)
            throws IOException {
        Header header = Header.find(RowFile.peek(text, HEADER_WITHIN_CHARS), dialect, shape);
        IOUtils.skipFully(text, header.offset());
        CsvRows rows = new CsvRows(header, dialect, shape);
        CsvText records = new CsvText(dialect.backslashes ? new BackslashQuotes(text) : text, header.separator());
        try (records) {
            records.next();
            for (List<String> next = records.next(); next != null; next = records.next()) {
                List<String> cells = next;
                // Joined part files repeat their header.
                if (!cells.stream().allMatch(String::isBlank) && !cells.equals(header.names())) {
                    each.accept(
                            new Entry(rows.row(cells), header.line() - 1 + records.line(), () -> rows.named(cells)));
                }
            }
        } catch (JsonProcessingException e) {
            throw Problems.malformed("invalid CSV in the row at line " + (header.line() - 1 + records.line()) + ": "
                    + e.getOriginalMessage() + ". A quote within quotes is written twice; for Spark's \\\" give "
                    + dialect.option("escape", "backslash"));
        }
        rows.values.numbers.finish(header.separator());
        return rows.notes;
    }

    private CsvRows(Header header, Dialect dialect, Shape shape) {
        this.dialect = dialect;
        this.values = new Values(dialect);
        this.names = header.names();
        this.id = names.indexOf(Header.match(dialect.idName(), names).orElseThrow());
        if (names.lastIndexOf(names.get(id)) != id) {
            throw Problems.malformed("the header has " + Problems.quote(names.get(id)) + " twice; remove one");
        }
        if (header.line() > 1) {
            notes.add("The header is on line " + header.line() + "; what is above it is left out.");
        }
        if (names.get(0).isBlank()) {
            notes.add("The first column has no name, as pandas writes its index; it is left out.");
        }
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i).strip();
            width = name.isEmpty() ? width : i + 1;
            if (i != id
                    && !name.isEmpty()
                    && Header.match(name, dialect.ignored).isEmpty()) {
                columns.add(Column.of(i, name, shape));
            }
        }
        if (columns.isEmpty()) {
            throw Problems.malformed("the header has no column but the id's, so every document would be empty");
        }
        Column.requireDistinct(columns);
    }

    private Row row(List<String> cells) {
        String customer = id < cells.size() && !cells.get(id).isEmpty() ? cells.get(id) : null;
        try {
            requireFit(cells);
            StringBuilder nested = new StringBuilder();
            for (String cell : cells) {
                nested.append(cell.contains("[") || cell.contains("{") ? cell : "");
            }
            RowFile.requireRoom(nested.toString());
            String checked = id(cells.get(id));
            ObjectNode document = Json.object();
            for (Column column : columns) {
                String cell = cells.get(column.index());
                if (!cell.isEmpty()) {
                    column.put(document, values.cell(column.name(), cell, column.shape()));
                }
            }
            return new Row.Change(checked, requireNonNull(dialect.namespace), document, null);
        } catch (TiffinException e) {
            return Row.Bad.of(customer, e.getMessage());
        }
    }

    private void requireFit(List<String> cells) {
        if (cells.size() < width || cells.size() > names.size()) {
            throw Problems.malformed("the row has " + cells.size() + " cells and the header has " + width
                    + "; a cell that holds the separator needs quotes");
        }
        for (int i = 0; i < Math.min(cells.size(), names.size()); i++) {
            if (names.get(i).isBlank() && !cells.get(i).matches(i == 0 ? "\\d*" : "")) {
                throw Values.refuse("cell " + (i + 1), cells.get(i), "is under no column name");
            }
        }
    }

    private String id(String cell) {
        if (cell.isEmpty()) {
            throw Problems.malformed(names.get(id) + " is empty");
        }
        if (REWRITTEN_ID.matcher(cell).matches()) {
            throw Values.refuse(names.get(id), cell, "is an id that was turned into a decimal; export ids as text");
        }
        if (TOTAL.matcher(cell).matches()) {
            throw Values.refuse(names.get(id), cell, "looks like a row of totals; remove it");
        }
        return cell;
    }

    private Map<String, String> named(List<String> cells) {
        Map<String, String> named = new LinkedHashMap<>();
        for (int i = 0; i < cells.size(); i++) {
            named.put(i < names.size() && !names.get(i).isBlank() ? names.get(i) : "cell " + (i + 1), cells.get(i));
        }
        return named;
    }
}
