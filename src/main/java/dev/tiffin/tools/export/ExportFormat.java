package dev.tiffin.tools.export;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.files.Compression;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;

/** The formats of an export. */
public enum ExportFormat {
    NDJSON,
    CSV;

    /** The format that a destination's name shows, or else NDJSON. */
    public static ExportFormat ofName(String name) {
        String packing = name.substring(Compression.withoutEnding(name).length());
        if (!packing.isEmpty() && !packing.equalsIgnoreCase(".gz")) {
            throw Problems.malformed("an export is plain or gzipped, so end its name with .gz, not " + packing);
        }
        String ending = name.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "").replaceFirst("(?s).*\\.", "");
        return switch (ending) {
            case "csv" -> CSV;
            case "tsv", "xlsx", "xls", "ods", "parquet", "avro", "orc", "zip" ->
                throw Problems.malformed("an export is NDJSON or CSV, so name it .ndjson or .csv, not ." + ending);
            default -> NDJSON;
        };
    }

    /** {@code schema} is the namespace's. */
    public ExportWriter open(OutputStream out, String namespace, JsonNode schema) throws IOException {
        return switch (this) {
            case NDJSON -> new NdjsonExportWriter(out);
            case CSV -> new CsvExportWriter(out, namespace, schema);
        };
    }
}
