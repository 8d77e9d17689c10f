package dev.tiffin.tools.export;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.formats.FileOptions;
import dev.tiffin.imports.formats.RowFileReader;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads an export's CSV as an import would, and counts the documents that come back changed. CSV has no types, so that
 * depends on the schema, and only the import's own reader can tell.
 */
final class CsvReadBackCheck {
    private static final String DIALECT = "excel";

    private final String idColumn;
    private final JsonNode schema;
    private final FileOptions options;
    private long inexact;
    private @Nullable String example;

    CsvReadBackCheck(String idColumn, String namespace, JsonNode schema) {
        this.idColumn = idColumn;
        this.schema = schema;
        Map<String, String> given = Map.of("namespace", namespace, "dialect", DIALECT, "id_column", idColumn);
        options = new FileOptions(
                FileOptions.Format.CSV, FileOptions.Source.COMMAND, name -> Optional.ofNullable(given.get(name)));
    }

    /** {@code csv} is the header and these rows. */
    void check(byte[] csv, List<ExportWriter.Row> rows) throws IOException {
        Map<@Nullable String, ImportRow> read = new HashMap<>();
        try {
            RowFileReader.read(
                    new ByteArrayInputStream(csv), options, schema, entry -> read.put(idOf(entry.row()), entry.row()));
        } catch (TiffinException e) {
            count(rows.size(), "an import would refuse the file: " + e.getMessage());
            return;
        }
        for (ExportWriter.Row row : rows) {
            difference(row.data(), read.get(row.customerId()))
                    .ifPresent(what -> count(1, "for " + Problems.quote(row.customerId()) + ", " + what));
        }
    }

    ExportWriter.ReadBack result() {
        return new ExportWriter.ReadBack(
                idColumn.equals("customer_id")
                        ? List.of("--dialect", DIALECT)
                        : List.of("--dialect", DIALECT, "--id-column", idColumn),
                inexact,
                example);
    }

    private void count(int documents, String what) {
        inexact += documents;
        example = example == null ? what : example;
    }

    private static @Nullable String idOf(ImportRow row) {
        return row instanceof ImportRow.Change change ? change.customerId() : ((ImportRow.Invalid) row).customerId();
    }

    private static Optional<String> difference(JsonNode document, @Nullable ImportRow read) {
        if (read instanceof ImportRow.Invalid invalid) {
            return Optional.of("the row would be rejected: " + invalid.cause());
        }
        JsonNode back = read instanceof ImportRow.Change change ? change.data() : null;
        if (back == null) {
            return Optional.of("the row would not be read under that id");
        }
        if (Json.sorted(document).equals(Json.sorted(back))) {
            return Optional.empty();
        }
        return document.propertyStream()
                .filter(field -> !show(field.getValue()).equals(show(back.path(field.getKey()))))
                .map(field -> Problems.quote(field.getKey()) + " would come back as "
                        + Problems.shorten(show(back.path(field.getKey())), 80))
                .findFirst()
                .or(() -> Optional.of("the document would gain a field"));
    }

    private static String show(JsonNode value) {
        return value.isMissingNode() ? "absent" : Json.sorted(value);
    }
}
