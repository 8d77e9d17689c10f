package dev.tiffin.tools.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.imports.files.ByteRanges;
import dev.tiffin.imports.formats.FileOptions;
import dev.tiffin.imports.formats.ParquetRowReader;
import dev.tiffin.imports.formats.RowFileReader;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.platform.json.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Exports rows, and reads them as an import does that is given only a namespace. */
final class ExportRoundTrip {
    private ExportRoundTrip() {}

    /** Returns the export, after checking that each row came back exactly. */
    @CanIgnoreReturnValue
    static byte[] check(ExportFormat format, JsonNode schema, List<ExportWriter.Row> rows) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (ExportWriter writer = format.open(out, "prefs", schema)) {
            for (ExportWriter.Row row : rows) {
                writer.write(row);
            }
            writer.finish();
        }
        byte[] file = out.toByteArray();
        assertThat(read(format, schema, file).stream().map(ExportRoundTrip::show))
                .containsExactlyElementsOf(rows.stream()
                        .map(row ->
                                show(row.customerId(), row.data(), format == ExportFormat.CSV ? null : row.updatedAt()))
                        .toList());
        return file;
    }

    private static List<ImportRow> read(ExportFormat format, JsonNode schema, byte[] file) throws IOException {
        FileOptions options = new FileOptions(
                FileOptions.Format.valueOf(format.name()),
                FileOptions.Source.COMMAND,
                name -> name.equals("namespace") ? Optional.of("copy") : Optional.empty());
        List<ImportRow> read = new ArrayList<>();
        if (options.format() == FileOptions.Format.PARQUET) {
            ParquetRowReader.read(ranges(file), options, schema, entry -> read.add(entry.row()));
        } else {
            RowFileReader.read(new ByteArrayInputStream(file), options, schema, entry -> read.add(entry.row()));
        }
        return read;
    }

    /** Through the line that the command sends. */
    private static String show(ImportRow row) {
        return ImportRow.of(row.line()) instanceof ImportRow.Change change && change.data() != null
                ? show(change.customerId(), change.data(), change.updatedAt())
                : row.toString();
    }

    private static String show(String id, JsonNode data, Object time) {
        return Json.sorted(Json.array().add(id).add(data).add(String.valueOf(time)));
    }

    private static ByteRanges ranges(byte[] file) {
        return new ByteRanges() {
            @Override
            public long size() {
                return file.length;
            }

            @Override
            public byte[] read(long offset, int length) {
                return Arrays.copyOfRange(file, (int) offset, (int) offset + length);
            }
        };
    }
}
