package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.formats.FileOptions;
import dev.tiffin.imports.formats.RowFileReader;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.platform.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads flat rows of CSV as an import would, to find those that come back changed. CSV has no types, so that depends on
 * the schema, and only the import's own reader can tell.
 */
final class CsvReadBackCheck {
    /** A document, and its line of flat cells. */
    record FlatRow(ExportWriter.Row row, String line) {}

    private final String header;
    private final JsonNode schema;
    private final FileOptions options;

    CsvReadBackCheck(String header, String namespace, JsonNode schema) {
        this.header = header;
        this.schema = schema;
        options = new FileOptions(
                FileOptions.Format.CSV,
                FileOptions.Source.COMMAND,
                name -> name.equals("namespace") ? Optional.of(namespace) : Optional.empty());
    }

    /** For each row, whether it comes back exactly. */
    List<Boolean> check(List<FlatRow> rows) throws IOException {
        List<ImportRow> read = read(rows);
        List<Boolean> exact = new ArrayList<>();
        if (read.size() == rows.size()) {
            for (int i = 0; i < rows.size(); i++) {
                exact.add(isSame(rows.get(i).row(), read.get(i)));
            }
        } else if (rows.size() == 1) {
            exact.add(false);
        } else {
            // Some row passed for a blank line or a header, or had the file refused. Halving finds it.
            exact.addAll(check(rows.subList(0, rows.size() / 2)));
            exact.addAll(check(rows.subList(rows.size() / 2, rows.size())));
        }
        return exact;
    }

    /** Empty if an import would refuse the file. */
    private List<ImportRow> read(List<FlatRow> rows) throws IOException {
        StringBuilder csv = new StringBuilder(header);
        rows.forEach(row -> csv.append(row.line()));
        List<ImportRow> read = new ArrayList<>();
        try {
            RowFileReader.read(
                    new ByteArrayInputStream(csv.toString().getBytes(UTF_8)),
                    options,
                    schema,
                    entry -> read.add(entry.row()));
            return read;
        } catch (TiffinException refused) {
            return List.of();
        }
    }

    private static boolean isSame(ExportWriter.Row row, ImportRow read) {
        return read instanceof ImportRow.Change change
                && change.customerId().equals(row.customerId())
                && change.data() != null
                && Json.sorted(change.data()).equals(Json.sorted(row.data()));
    }
}
