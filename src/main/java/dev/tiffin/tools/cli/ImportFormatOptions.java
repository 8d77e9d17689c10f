package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.imports.sources.ImportPart;
import dev.tiffin.imports.sources.PartFormats;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how each part is to be read. */
final class ImportFormatOptions {
    @Option(names = "--namespace", paramLabel = "NS", description = "The namespace of the rows that name none.")
    @Nullable
    String namespace;

    @Option(
            names = "--id-column",
            paramLabel = "NAME",
            description = "Rows are flat, with the id in this field. Default in CSV: customer_id.")
    @Nullable
    String idColumn;

    @Option(names = "--ignore-columns", paramLabel = "A,B", description = "Fields of flat rows to leave out.")
    @Nullable
    String ignoreColumns;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, json, ndjson or parquet. Default: from each file's name.")
    @Nullable
    String format;

    @Option(
            names = "--encoding",
            paramLabel = "CHARSET",
            description = "Such as windows-1252 or utf-16. Default: utf-8.")
    @Nullable
    String encoding;

    @Option(names = "--decimal", paramLabel = "MARK", description = "point for 1,234.5 or comma for 1.234,5.")
    @Nullable
    String decimal;

    @Option(
            names = "--date-format",
            paramLabel = "PATTERN",
            description = "The form of dates that don't start with the year, such as d/M/yyyy.")
    @Nullable
    String dateFormat;

    @Option(
            names = "--timezone",
            paramLabel = "ZONE",
            description = "The zone of times that give none, such as UTC or Europe/Paris.")
    @Nullable
    String timeZone;

    @Option(
            names = "--dialect",
            paramLabel = "NAME",
            description = "What wrote the file: postgres-text, postgres-csv, mysql, mysql-batch, redshift, snowflake, "
                    + "bigquery, spark, excel, or csv for RFC 4180 alone.")
    @Nullable
    String dialect;

    @Option(names = "--columns", paramLabel = "A,B", description = "The column names of CSV that has no header.")
    @Nullable
    String columns;

    @Option(names = "--null", paramLabel = "TEXT", description = "How CSV spells a null, such as NULL.")
    @Nullable
    String nullText;

    @Option(
            names = "--quote",
            paramLabel = "STYLE",
            description = "The quotes that enclose cells: double, single or none.")
    @Nullable
    String quote;

    @Option(
            names = "--escape",
            paramLabel = "STYLE",
            description = "backslash if backslashes are escapes; none or quote if they are text.")
    @Nullable
    String escape;

    ImportPart.Settings settings(JsonNode schema, ImportMode mode) {
        Map<String, @Nullable String> given = new HashMap<>();
        given.put("namespace", namespace);
        given.put("mode", mode.word());
        given.put("id_column", idColumn);
        given.put("ignore_columns", ignoreColumns);
        given.put("encoding", encoding);
        given.put("decimal", decimal);
        given.put("date_format", dateFormat);
        given.put("timezone", timeZone);
        given.put("dialect", dialect);
        given.put("columns", columns);
        given.put("null", nullText);
        given.put("quote", quote);
        given.put("escape", escape);
        return new ImportPart.Settings(
                new PartFormats(format, dialect != null || columns != null),
                name -> Optional.ofNullable(given.get(name)),
                schema);
    }
}
