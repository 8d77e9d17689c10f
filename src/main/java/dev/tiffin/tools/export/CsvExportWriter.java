package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.formats.ExportedCsv;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tools.export.CsvReadBackCheck.FlatRow;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** An import's flat rows. The header names the documents' fields, so the rows wait in a temporary file until the end. */
final class CsvExportWriter implements ExportWriter {
    private static final int MAX_FIELDS = 1000;

    /** Of all the fields' names. With every quote in them escaped, the header is still within what an import searches. */
    private static final int MAX_NAME_CHARS = 14_000;

    private static final int BATCH_CHARS = 256 << 10;

    private final OutputStream out;
    private final String namespace;
    private final JsonNode schema;
    private final Predicate<String> canNameColumn;
    private final Set<String> fields = new LinkedHashSet<>();
    private final Path spoolFile;
    private final OutputStream spool;
    private int nameChars;

    CsvExportWriter(OutputStream out, String namespace, JsonNode schema) throws IOException {
        this.out = out;
        this.namespace = namespace;
        this.schema = schema;
        canNameColumn = ExportedCsv.columnNames(schema);
        spoolFile = Files.createTempFile("tiffin-export-", null);
        spoolFile.toFile().deleteOnExit();
        spool = new BufferedOutputStream(Files.newOutputStream(spoolFile));
    }

    @Override
    public void write(Row row) throws IOException {
        row.data().fieldNames().forEachRemaining(this::offerColumn);
        spool.write(
                Json.bytes(Json.array().add(row.customerId()).add(row.data()).add(row.updatedAt())));
        spool.write('\n');
    }

    /** A field that gets no column travels only in whole rows. */
    private void offerColumn(String field) {
        if (fields.size() < MAX_FIELDS
                && nameChars + field.length() <= MAX_NAME_CHARS
                && !fields.contains(field)
                && canNameColumn.test(field)) {
            fields.add(field);
            nameChars += field.length();
        }
    }

    @Override
    public void finish() throws IOException {
        spool.close();
        CsvLines lines = new CsvLines(List.copyOf(fields));
        CsvReadBackCheck check = new CsvReadBackCheck(lines.header(), namespace, schema);
        out.write(lines.header().getBytes(UTF_8));
        try (BufferedReader spooled = Files.newBufferedReader(spoolFile)) {
            for (List<FlatRow> rows = nextBatch(spooled, lines); !rows.isEmpty(); rows = nextBatch(spooled, lines)) {
                List<Boolean> exact = check.check(rows);
                for (int i = 0; i < rows.size(); i++) {
                    FlatRow flat = rows.get(i);
                    out.write((exact.get(i) ? flat.line() : lines.wholeRow(flat.row())).getBytes(UTF_8));
                }
            }
        }
    }

    private static List<FlatRow> nextBatch(BufferedReader spooled, CsvLines lines) throws IOException {
        List<FlatRow> rows = new ArrayList<>();
        int chars = 0;
        for (String json; chars < BATCH_CHARS && (json = spooled.readLine()) != null; ) {
            JsonNode parts = Json.parse(json);
            Row row =
                    new Row(parts.path(0).asText(), parts.path(1), parts.path(2).asText());
            String line = lines.flatRow(row);
            rows.add(new FlatRow(row, line));
            chars += json.length() + line.length();
        }
        return rows;
    }

    @Override
    public void close() throws IOException {
        try {
            spool.close();
        } finally {
            Files.deleteIfExists(spoolFile);
        }
    }
}
