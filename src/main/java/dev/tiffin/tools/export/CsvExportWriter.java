package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** An import's flat rows. The header names every document's fields, so the rows wait in a temporary file until the end. */
final class CsvExportWriter implements ExportWriter {
    private static final int MAX_FIELDS = 1000;
    private static final int BATCH_BYTES = 256 << 10;

    private final OutputStream out;
    private final String namespace;
    private final JsonNode schema;
    private final Set<String> fields = new LinkedHashSet<>();
    private final Path spoolFile;
    private final OutputStream spool;

    CsvExportWriter(OutputStream out, String namespace, JsonNode schema) throws IOException {
        this.out = out;
        this.namespace = namespace;
        this.schema = schema;
        spoolFile = Files.createTempFile("tiffin-export-", null);
        spoolFile.toFile().deleteOnExit();
        spool = new BufferedOutputStream(Files.newOutputStream(spoolFile));
    }

    @Override
    public void write(Row row) throws IOException {
        if (!row.data().isObject()) {
            throw Problems.malformed("the document of " + Problems.quote(row.customerId())
                    + " is not an object, so it has no columns; use --format ndjson");
        }
        row.data().fieldNames().forEachRemaining(fields::add);
        if (fields.size() > MAX_FIELDS) {
            throw Problems.malformed(
                    "the documents have over " + MAX_FIELDS + " different fields, each a column; use --format ndjson");
        }
        spool.write(
                Json.bytes(Json.array().add(row.customerId()).add(row.data()).add(row.updatedAt())));
        spool.write('\n');
    }

    @Override
    public ReadBack finish() throws IOException {
        spool.close();
        CsvLines lines = CsvLines.of(List.copyOf(fields));
        CsvReadBackCheck check = new CsvReadBackCheck(lines.idColumn(), namespace, schema);
        out.write(lines.header().getBytes(UTF_8));
        try (BufferedReader spooled = Files.newBufferedReader(spoolFile)) {
            for (boolean more = true; more; ) {
                more = writeBatch(spooled, lines, check);
            }
        }
        return check.result();
    }

    /** False if no row was left. */
    private boolean writeBatch(BufferedReader spooled, CsvLines lines, CsvReadBackCheck check) throws IOException {
        ByteArrayOutputStream csv = new ByteArrayOutputStream();
        csv.writeBytes(lines.header().getBytes(UTF_8));
        int full = csv.size() + BATCH_BYTES;
        List<Row> rows = new ArrayList<>();
        for (String line; csv.size() < full && (line = spooled.readLine()) != null; ) {
            JsonNode parts = Json.parse(line);
            Row row =
                    new Row(parts.path(0).asText(), parts.path(1), parts.path(2).asText());
            byte[] bytes = lines.row(row).getBytes(UTF_8);
            out.write(bytes);
            csv.writeBytes(bytes);
            rows.add(row);
        }
        if (!rows.isEmpty()) {
            check.check(csv.toByteArray(), rows);
        }
        return !rows.isEmpty();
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
