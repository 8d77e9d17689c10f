package dev.tiffin.imports.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.imports.files.ByteRanges;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.imports.parquet.ParquetColumn;
import dev.tiffin.imports.parquet.ParquetFile;
import dev.tiffin.imports.parquet.ParquetRow;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the rows of one Parquet file. Each becomes a line of JSON, and so has the types, limits and forms of one. */
public final class ParquetRowReader {
    private static final Pattern PANDAS_INDEX = Pattern.compile("__index_level_\\d+__");

    private final FileOptions options;
    private final JsonRowReader rows;
    private final Consumer<SourcedRow> each;
    private final List<String> notes = new ArrayList<>();

    /** The columns that are read, by the names that rows have. */
    private final Map<String, ParquetColumn> columns = new LinkedHashMap<>();

    /** Null if a folder gives the id. */
    private @Nullable String idName;

    private long number;

    // Of the row that is being read.
    private @Nullable String fault;
    private Set<JsonNode> decimals = Set.of();

    /** As {@link RowFileReader#read}. A row's line is its number in the file. */
    public static List<String> read(ByteRanges bytes, FileOptions options, JsonNode schema, Consumer<SourcedRow> each) {
        ParquetFile file = new ParquetFile(bytes);
        if (file.isEmpty()) {
            return List.of();
        }
        ParquetRowReader reader = new ParquetRowReader(options, schema, each);
        reader.choose(file.columns());
        reader.checkColumns();
        file.read(List.copyOf(reader.columns.values()), reader::readRow);
        return reader.notes;
    }

    private ParquetRowReader(FileOptions options, JsonNode schema, Consumer<SourcedRow> each) {
        this.options = options;
        this.each = each;
        CellConverter converter = new CellConverter(options, number -> decimals.contains(number));
        this.rows = new JsonRowReader(options, converter, () -> RowFileReader.types(schema), this::pass);
    }

    private void choose(List<ParquetColumn> all) {
        List<String> names = names(all);
        int id = options.idIndex(names);
        idName = id < 0 ? null : names.get(id);
        for (int i = 0; i < all.size(); i++) {
            String name = names.get(i);
            if (i != id && PANDAS_INDEX.matcher(name).matches()) {
                notes.add("The column " + name + " is pandas' index; it is left out.");
            } else if ((i == id || !options.ignores(name, names::contains)) && columns.put(name, all.get(i)) != null) {
                throw FieldNameMatcher.duplicateField(name, name);
            }
        }
        List<String> chosen = List.copyOf(columns.keySet());
        rows.decideForm(chosen);
        if (JsonRowReader.isEnveloped(chosen, options)) {
            // Most programs can write a document only as text.
            columns.computeIfPresent("data", (name, column) -> column.withTextAsJson());
        } else if (options.namespace == null) {
            throw options.needsNamespace();
        }
    }

    /** Snowflake numbers its columns unless it is asked for a header, so the sender may name them. */
    private List<String> names(List<ParquetColumn> all) {
        List<String> own = all.stream().map(ParquetColumn::name).toList();
        if (options.columns.isEmpty() || options.idIndex(own) >= 0) {
            return own;
        }
        if (options.columns.size() != own.size()) {
            throw Problems.malformed("the file has " + own.size() + " columns and "
                    + options.asWritten("columns", "has " + options.columns.size()));
        }
        return options.columns;
    }

    private void checkColumns() {
        Set<String> folders = options.folderFields.keySet();
        if (idName == null && options.idIndex(List.copyOf(folders)) < 0) {
            throw Problems.malformed("the file has no column " + Problems.quote(options.idName()) + ", only "
                    + Problems.quote(String.join(", ", columns.keySet())) + "; "
                    + options.advice("name the id's column with {id_column=NAME}, or all with {columns=A,B}"));
        }
        if (columns.size() + folders.size() == 1) {
            throw Problems.malformed("the file has no column but the id's, so every document would be empty");
        }
        columns.forEach((name, column) -> {
            if (column.hasBytes() && name.equals(idName)) {
                throw Problems.malformed("the column " + Problems.quote(name) + " holds bytes; export ids as text");
            } else if (column.hasBytes()) {
                notes.add("The column " + Problems.quote(name) + " holds bytes, which become Base64.");
            }
        });
    }

    private void readRow(ParquetRow row) {
        ObjectNode named = Json.object();
        columns.forEach((name, column) -> {
            JsonNode value = row.fields().get(column.name());
            // A null id stays, or the row would seem to have its id under another name.
            if (value != null || name.equals(idName)) {
                named.set(name, value);
            }
        });
        fault = row.fault();
        decimals = row.decimals();
        rows.readRow(new String(Json.bytes(named), UTF_8), ++number);
    }

    private void pass(SourcedRow entry) {
        each.accept(
                fault == null
                        ? entry
                        : new SourcedRow(
                                ImportRow.Invalid.of(entry.row().customerId(), fault), entry.line(), entry.source()));
    }
}
