package dev.tiffin.imports.formats;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.schema.shapes.FieldSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The columns under one CSV header: which is the id, and which field of the document each of the others fills. */
final class CsvColumns {
    private static final Pattern REWRITTEN_ID = Pattern.compile("-?\\d+([.,]0+|([.,]\\d+)?[eE][+-]\\d+|\\.\\d+E\\d+)");
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?totals?:?");
    private static final int OBJECT = -1;
    private static final CsvCell ABSENT = new CsvCell("", false, false, true);

    /** One column, or an object whose fields have columns. {@code name} is the header's. */
    private record ColumnNode(String name, int index, Map<String, ColumnNode> fields) {}

    private final List<String> names;
    private final int idIndex;

    /** Of {@link ExportedCsv#WHOLE_ROW}, or -1 if the file has none or the sender ignores it. */
    private final int wholeRowIndex;

    private final FileOptions options;

    /** What gave the names, as messages call it. */
    private final String namedBy;

    private final FieldSchema schema;
    private final CellConverter converter;
    private final ColumnNode document = new ColumnNode("", OBJECT, new LinkedHashMap<>());

    /** The values of the folders above the file, which follow each row's own cells. */
    private final List<CsvCell> folderCells = new ArrayList<>();

    /** Up to the last column that has a name. */
    private int width;

    /** Fails with a 400 for names that give no document, or of which one would overwrite another. */
    CsvColumns(List<String> names, FileOptions options, FieldSchema schema, CellConverter converter) {
        this.names = names;
        this.options = options;
        this.schema = schema;
        this.converter = converter;
        namedBy =
                names.equals(options.columns) ? options.asWritten("columns", "").strip() : "the header";
        idIndex = options.idIndex(names);
        if (names.lastIndexOf(names.get(idIndex)) != idIndex) {
            throw Problems.malformed(namedBy + " has " + Problems.quote(names.get(idIndex)) + " twice; remove one");
        }
        wholeRowIndex = isIgnored(ExportedCsv.WHOLE_ROW) ? -1 : names.indexOf(ExportedCsv.WHOLE_ROW);
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i).strip();
            width = name.isEmpty() ? width : i + 1;
            if (i != idIndex && i != wholeRowIndex && !name.isEmpty() && !isIgnored(name)) {
                add(name, i);
            }
        }
        options.folderFields.forEach((name, value) -> {
            if (FieldNameMatcher.indexOf(name, names) < 0 && !isIgnored(name)) {
                add(name, names.size() + folderCells.size());
                folderCells.add(new CsvCell(value, false, true, false));
            }
        });
        if (document.fields.isEmpty() && wholeRowIndex < 0) {
            throw Problems.malformed(namedBy + " has no column but the id's, so every document would be empty");
        }
    }

    /** Whether the cell has a digit or an at sign, as most ids and few names of columns do. */
    static boolean looksLikeId(String cell) {
        return StringUtils.containsAny(cell, "0123456789@");
    }

    private boolean isIgnored(String name) {
        return options.ignores(name, names::contains);
    }

    private void add(String name, int index) {
        List<String> path = converter.path(name, schema);
        ColumnNode holder = document;
        for (int depth = 0; depth < path.size(); depth++) {
            ColumnNode field = new ColumnNode(name, depth == path.size() - 1 ? index : OBJECT, new LinkedHashMap<>());
            ColumnNode earlier = holder.fields.putIfAbsent(path.get(depth), field);
            if (earlier != null && (earlier.index != OBJECT || field.index != OBJECT)) {
                throw FieldNameMatcher.duplicateField(earlier.name, name);
            }
            holder = earlier == null ? field : earlier;
        }
    }

    void requireCellsMatchHeader(List<CsvCell> cells) {
        if (cells.size() < width || cells.size() > names.size()) {
            throw Problems.malformed("the row has " + cells.size() + " cells and " + namedBy + " has " + width
                    + "; a cell that holds the separator needs quotes");
        }
        for (int i = 0; i < cells.size(); i++) {
            if (names.get(i).isBlank() && !cells.get(i).text().matches(i == 0 ? "\\d*" : "")) {
                throw new FieldText("cell " + (i + 1), cells.get(i).text()).refuse("is under no column name");
            }
        }
    }

    String idName() {
        return names.get(idIndex);
    }

    /** The cell in the id's column, or an empty one if the row is too short. */
    CsvCell idCell(List<CsvCell> cells) {
        return idIndex < cells.size() ? cells.get(idIndex) : ABSENT;
    }

    /** Null unless a rejected row surely is that customer's, since a snapshot would otherwise delete the real one. */
    @Nullable
    String idOfRejected(List<CsvCell> cells) {
        CsvCell cell = idCell(cells);
        boolean shifted = idIndex > 0 && (cells.size() < width || cells.size() > names.size());
        boolean unsure = shifted
                || cell.isNull()
                || cell.text().isEmpty()
                || converter.mayBeNull(cell)
                || REWRITTEN_ID.matcher(cell.text()).matches();
        return unsure ? null : cell.text();
    }

    String customerId(List<CsvCell> cells) {
        CsvCell cell = cells.get(idIndex);
        FieldText id = new FieldText(names.get(idIndex), cell.text());
        if (cell.isNull() || cell.text().isEmpty()) {
            throw Problems.malformed(id.name() + " is empty");
        }
        if (converter.mayBeNull(cell)) {
            throw converter.nullOrText(id.name());
        }
        if (REWRITTEN_ID.matcher(cell.text()).matches()) {
            throw id.refuse("is an id that was turned into a decimal; export ids as text");
        }
        if (TOTAL.matcher(cell.text()).matches()) {
            throw id.refuse("looks like a row of totals; remove it");
        }
        return cell.text();
    }

    /** The text in the column for whole rows, which is empty in a flat row. */
    String wholeRowText(List<CsvCell> cells) {
        CsvCell cell = wholeRowIndex >= 0 && wholeRowIndex < cells.size() ? cells.get(wholeRowIndex) : ABSENT;
        return cell.isNull() ? "" : cell.text().strip();
    }

    /** As a flat row does, it loses the ignored fields and gains those of the folders. */
    ExportedCsv.WholeRow wholeRow(List<CsvCell> cells) {
        ExportedCsv.WholeRow row = ExportedCsv.parseWholeRow(wholeRowText(cells));
        ExportedCsv.requireUnedited(new FieldText(idName(), idCell(cells).text()), TextNode.valueOf(row.customerId()));
        for (int i = 0; i < cells.size(); i++) {
            String name = names.get(i).strip();
            if (i != idIndex && i != wholeRowIndex && !name.isEmpty() && !isIgnored(name)) {
                ExportedCsv.requireUnedited(
                        new FieldText(name, cells.get(i).text()), row.data().path(name));
            }
        }
        if (row.data() instanceof ObjectNode fields) {
            if (options.ignoresAny()) {
                fields.properties().removeIf(field -> isIgnored(field.getKey()));
            }
            if (!folderCells.isEmpty()) {
                object(document, schema, withFolderCells(List.of()), () -> {}, false)
                        .forEachEntry(fields::putIfAbsent);
            }
        }
        return row;
    }

    /** @param emptyAsNull told of an empty cell that became null, though its field takes an empty text too */
    ObjectNode document(List<CsvCell> cells, Runnable emptyAsNull) {
        return object(document, schema, folderCells.isEmpty() ? cells : withFolderCells(cells), emptyAsNull, true);
    }

    private List<CsvCell> withFolderCells(List<CsvCell> cells) {
        List<CsvCell> all = new ArrayList<>(cells);
        all.addAll(Collections.nCopies(names.size() - cells.size(), ABSENT));
        all.addAll(folderCells);
        return all;
    }

    /** A field with no value is absent, unless it is required and may be null. So is an object with no values. */
    private ObjectNode object(
            ColumnNode object, FieldSchema union, List<CsvCell> cells, Runnable emptyAsNull, boolean whole) {
        FieldSchema rules = union.branch(name -> {
            ColumnNode tag = object.fields.get(name);
            return tag == null || tag.index == OBJECT
                    ? ""
                    : cells.get(tag.index).text();
        });
        ObjectNode result = Json.object();
        object.fields.forEach((property, field) -> {
            JsonNode value = field.index == OBJECT
                    ? object(field, rules.property(property), cells, emptyAsNull, false)
                    : converter.convertCell(field.name, cells.get(field.index), rules.property(property));
            if (value != null && (field.index != OBJECT || !value.isEmpty())) {
                result.set(property, value);
            }
        });
        if (!options.merges && (whole || !result.isEmpty())) {
            for (String property : rules.requiredNulls()) {
                ColumnNode field = object.fields.get(property);
                if (field != null && !result.has(property)) {
                    result.putNull(property);
                    if (field.index != OBJECT
                            && cells.get(field.index).text().isEmpty()
                            && rules.property(property).acceptsSample("")) {
                        emptyAsNull.run();
                    }
                }
            }
        }
        return result;
    }

    Map<String, String> cellsByName(List<CsvCell> cells) {
        Map<String, String> named = new LinkedHashMap<>();
        for (int i = 0; i < cells.size(); i++) {
            String name = i < names.size() && !names.get(i).isBlank() ? names.get(i) : "cell " + (i + 1);
            named.put(name, cells.get(i).text());
        }
        return named;
    }
}
