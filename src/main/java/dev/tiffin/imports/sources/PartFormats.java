package dev.tiffin.imports.sources;

import dev.tiffin.imports.files.Compression;
import dev.tiffin.imports.formats.FileOptions.Format;
import dev.tiffin.imports.parquet.ParquetFile;
import dev.tiffin.platform.json.Problems;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds each part's format.
 *
 * @param given the sender's word for the format of all parts
 * @param describesCsv the sender gave a dialect or columns. Databases give their files any name, such as 0000_part_00.
 */
public record PartFormats(@Nullable String given, boolean describesCsv) {
    private static final String CHOICES = "csv, json, ndjson or parquet";
    private static final Set<String> OTHER_ENDINGS = Set.of("xlsx", "xls", "ods", "avro", "orc", "zip");

    static Optional<Format> byName(String name) {
        return byWord(ending(name));
    }

    /** @param start the file's first bytes */
    Format of(SourceFile file, byte[] start) {
        if (given != null) {
            return byWord(given.toLowerCase(Locale.ROOT))
                    .orElseThrow(
                            () -> Problems.malformed("--format must be " + CHOICES + ", not " + Problems.quote(given)));
        }
        Optional<Format> named = byName(file.name());
        if (named.isPresent()) {
            return named.get();
        }
        if (OTHER_ENDINGS.contains(ending(file.name()))) {
            throw Problems.malformed(
                    "only CSV, JSON, NDJSON and Parquet can be imported; save " + file.name() + " as one of them");
        }
        if (ParquetFile.isParquet(start)) {
            return Format.PARQUET;
        }
        if (describesCsv) {
            return Format.CSV;
        }
        boolean inFolder = !file.below().isEmpty();
        if (inFolder && start.length == 0) {
            // It has no rows in any format of text.
            return Format.NDJSON;
        }
        throw Problems.malformed("the name " + file.name() + " doesn't show its format; give --format " + CHOICES
                + (inFolder ? ", or leave it out with --exclude" : ""));
    }

    private static String ending(String name) {
        return StringUtils.substringAfterLast("." + Compression.withoutEnding(name), '.')
                .toLowerCase(Locale.ROOT);
    }

    private static Optional<Format> byWord(String word) {
        return switch (word) {
            case "csv", "tsv" -> Optional.of(Format.CSV);
            // Spark and BigQuery name their lines of JSON .json, and this format also takes an array.
            case "json", "ndjson", "jsonl" -> Optional.of(Format.NDJSON);
            case "parquet" -> Optional.of(Format.PARQUET);
            default -> Optional.empty();
        };
    }
}
