package dev.tiffin.imports.formats;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.schema.shapes.FieldSchema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the JSON rows of one file. An enveloped row has its document under {@code data}; a flat row is the document, with the id as one more field. */
final class JsonRowReader {
    private static final Set<String> ENVELOPE = Set.of("customer_id", "namespace", "data", "deleted", "updated_at");

    /** A folder never adds to an enveloped document, but may say where and when it belongs. */
    private static final Set<String> FOLDER_ENVELOPE = Set.of("namespace", "updated_at");

    private static final String PANDAS = "; pandas needs orient=\"records\"";

    private final FileOptions options;
    private final Supplier<FieldSchema> types;
    private final CellConverter converter;
    private final TimeCellParser times;
    private final DoubledBackslashes backslashes;
    private final Consumer<SourcedRow> each;

    /** Null until a row of the command's file shows which form it has. A request's rows are flat only if it says so. */
    private @Nullable Boolean flat;

    /** Null until the first flat row, since enveloped ones don't need it. */
    private @Nullable FieldSchema schema;

    JsonRowReader(
            FileOptions options, CellConverter converter, Supplier<FieldSchema> types, Consumer<SourcedRow> each) {
        this.options = options;
        this.types = types;
        this.converter = converter;
        this.times = new TimeCellParser(options);
        this.backslashes = new DoubledBackslashes(options);
        this.each = each;
        if (options.idColumn != null || options.source == FileOptions.Source.QUERY) {
            flat = options.idColumn != null;
        }
    }

    /** For a file that names its columns, which show the form of all its rows. */
    void decideForm(List<String> columns) {
        flat = !isEnveloped(columns, options);
    }

    static boolean isEnveloped(List<String> columns, FileOptions options) {
        return options.idColumn == null && (columns.contains("data") || columns.contains("deleted"));
    }

    void readRow(String text, long line) {
        if (text.length() > RowFileReader.MAX_ROW_CHARS) {
            ImportRow bad = ImportRow.Invalid.of(
                    null,
                    "the row is longer than " + RowFileReader.MAX_ROW_CHARS + " characters"
                            + (options.format == FileOptions.Format.PARQUET ? "" : PANDAS));
            each.accept(new SourcedRow(bad, line, () -> Problems.quote(text)));
        } else if (!text.isBlank()) {
            each.accept(new SourcedRow(row(backslashes.undo(text, line)), line, () -> text));
        }
    }

    /** Fails with a 400 for a fault that only the whole file shows. */
    void finish() {
        backslashes.finish();
    }

    private ImportRow row(String text) {
        String id = null;
        try {
            RowFileReader.requireTreeFits(text);
            if (!(Json.parse(text) instanceof ObjectNode row)) {
                throw Problems.malformed("a row must be a JSON object");
            }
            // The import command sends a row that it rejected in this form.
            String cause = row.path("rejected").textValue();
            if (Boolean.FALSE.equals(flat) && row.size() <= 2 && cause != null) {
                return ImportRow.Invalid.of(row.path("customer_id").textValue(), cause);
            }
            addFolderFields(row, name -> FOLDER_ENVELOPE.contains(name) || options.idIndex(List.of(name)) == 0);
            String idName = idName(row);
            id = id(row, idName);
            if (flat == null && (row.has("data") || row.has("deleted") || !fitsEnvelope(row))) {
                flat = !row.has("data") && !row.has("deleted");
            }
            return Boolean.TRUE.equals(flat) ? flat(id, idName, row) : enveloped(id, row);
        } catch (TiffinException e) {
            return ImportRow.Invalid.of(id, e.getMessage().replace(" at line 1, column", " at column"));
        }
    }

    private void addFolderFields(ObjectNode row, Predicate<String> wanted) {
        options.folderFields.forEach((name, value) -> {
            if (wanted.test(name) && FieldNameMatcher.indexOf(name, names(row)) < 0) {
                row.put(name, value);
            }
        });
    }

    private static List<String> names(ObjectNode row) {
        return row.propertyStream().map(Map.Entry::getKey).toList();
    }

    private String idName(ObjectNode row) {
        if (row.has(options.idName())) {
            return options.idName();
        }
        List<String> names = names(row);
        int index = options.idIndex(names);
        return index < 0 ? options.idName() : names.get(index);
    }

    private String id(ObjectNode row, String name) {
        JsonNode id = row.path(name);
        if (id.isTextual() || id.isIntegralNumber()) {
            return id.asText();
        }
        if (id.isMissingNode()) {
            throw Problems.malformed("the row has no " + Problems.quote(name) + "; if the id has another name, give "
                    + options.asWritten("id_column", "NAME"));
        }
        throw Problems.malformed(name + " must be a string or an integer, not " + Problems.quote(id.toString())
                + (id.isObject() ? PANDAS : id.isNumber() ? "; export ids as text" : ""));
    }

    private ImportRow flat(String id, String idName, ObjectNode row) {
        if (options.idColumn == null && fitsEnvelope(row) && (row.has("data") || row.has("deleted"))) {
            throw Problems.malformed("the row looks enveloped, but the file began with flat rows; if it is flat, give "
                    + options.asWritten("id_column", "customer_id"));
        }
        if (options.namespace == null) {
            throw options.needsNamespace();
        }
        addFolderFields(row, name -> true);
        row.remove(idName);
        if (schema == null) {
            schema = types.get();
        }
        if (options.ignoresAny()) {
            row.remove(ignoredFields(row, schema));
        }
        return new ImportRow.Change(id, options.namespace, converter.convertJson("", row, schema), null);
    }

    /** A row may lack the ignored field, so one that the schema names goes only by its exact name. */
    private List<String> ignoredFields(ObjectNode row, FieldSchema rules) {
        return row.propertyStream()
                .map(Map.Entry::getKey)
                .filter(name -> options.ignores(
                        name, given -> row.has(given) || rules.properties().contains(name)))
                .toList();
    }

    private ImportRow enveloped(String id, ObjectNode row) {
        row.fieldNames().forEachRemaining(name -> {
            if (!ENVELOPE.contains(name)) {
                throw Problems.malformed(Problems.quote(name) + " is not a field of a row; put the document under "
                        + "'data', or give " + options.asWritten("id_column", "customer_id") + " for flat rows");
            }
        });
        RequestField fields = RequestField.root(row);
        boolean deleted = fields.get("deleted").optional(RequestField::bool).orElse(false);
        if (deleted ? row.hasNonNull("data") : !row.has("data")) {
            throw Problems.malformed("a row needs either 'data' or \"deleted\": true");
        }
        String namespace = fields.get("namespace").optional(RequestField::text).orElse(options.namespace);
        if (namespace == null) {
            throw Problems.malformed(
                    "the row names no namespace, and " + options.asWritten("namespace", "NAME") + " was not given");
        }
        ResourceNames.check("namespace", namespace);
        FieldText time = new FieldText("updated_at", row.path("updated_at").asText());
        Instant updatedAt =
                row.hasNonNull("updated_at") ? times.offsetDateTime(time).toInstant() : null;
        return new ImportRow.Change(id, namespace, deleted ? null : row.get("data"), updatedAt);
    }

    private static boolean fitsEnvelope(ObjectNode row) {
        return row.propertyStream().allMatch(field -> ENVELOPE.contains(field.getKey()));
    }
}
