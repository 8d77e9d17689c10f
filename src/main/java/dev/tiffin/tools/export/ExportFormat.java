package dev.tiffin.tools.export;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.files.Compression;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The formats of an export. */
public enum ExportFormat {
    NDJSON,
    CSV,
    PARQUET;

    /** The given format, or else the one that the destination's name shows. Fails with a 400 if it can't be packed as named. */
    public static ExportFormat choose(@Nullable ExportFormat given, String name) {
        String packing = name.substring(Compression.withoutEnding(name).length());
        if (!packing.isEmpty() && !GzippedExport.isAskedFor(name)) {
            throw Problems.malformed("an export is plain or gzipped, so end its name with .gz, not " + packing);
        }
        ExportFormat format = given == null ? ofName(name) : given;
        if (format == PARQUET && !packing.isEmpty()) {
            throw Problems.malformed("Parquet compresses its own pages, so leave " + packing + " off its name");
        }
        return format;
    }

    private static ExportFormat ofName(String name) {
        String ending = name.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "").replaceFirst("(?s).*\\.", "");
        return switch (ending) {
            case "csv" -> CSV;
            case "parquet" -> PARQUET;
            case "tsv", "xlsx", "xls", "ods", "avro", "orc", "zip" ->
                throw Problems.malformed(
                        "an export is NDJSON, CSV or Parquet, so name it .ndjson, .csv or .parquet, not ." + ending);
            default -> NDJSON;
        };
    }

    /** {@code schema} is the namespace's. */
    public ExportWriter open(OutputStream out, String namespace, JsonNode schema) throws IOException {
        return switch (this) {
            case NDJSON -> new NdjsonExportWriter(out);
            case CSV -> new CsvExportWriter(out, namespace, schema);
            case PARQUET -> new ParquetExportWriter(out);
        };
    }
}
