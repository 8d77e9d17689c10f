package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.ToolsFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** pyarrow and DuckDB read the exports, in src/test/parquet/read_export.py. */
class ParquetExportWriterIT {
    @TempDir
    Path folder;

    @Test
    void anyDocumentsOverManyPagesAndRowGroups() throws IOException {
        Random random = new Random(1);
        List<ExportWriter.Row> rows = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            byte[] noise = new byte[150_000];
            random.nextBytes(noise);
            rows.addAll(new RandomDocuments(random).rows(100));
            rows.add(new ExportWriter.Row(
                    "large" + i, TextNode.valueOf(Base64.getEncoder().encodeToString(noise)), "2026-03-01T12:00:00Z"));
        }

        assertThat(rowGroupsAfterCheck(rows)).isEqualTo(2);
    }

    @Test
    void anEmptyNamespace() throws IOException {
        assertThat(rowGroupsAfterCheck(List.of())).isZero();
    }

    private int rowGroupsAfterCheck(List<ExportWriter.Row> rows) throws IOException {
        Path file = Files.write(
                folder.resolve("prefs.parquet"), ExportRoundTrip.check(ExportFormat.PARQUET, Json.object(), rows));
        Path python = ToolsFolder.conda("parquet", Path.of("src/test/parquet/environment.yml"))
                .resolve("python");
        ChildProcess reader = ChildProcess.start(
                        Map.of(), List.of(python.toString(), "src/test/parquet/read_export.py", file.toString()))
                .finish();
        assertThat(reader.exitCode()).as(reader.err()).isZero();

        JsonNode read = Json.parse(reader.out());
        assertThat(read.get("rows"))
                .containsExactlyElementsOf(rows.stream()
                        .map(row -> Json.array()
                                .add(row.customerId())
                                .add(new String(Json.bytes(row.data()), UTF_8))
                                .add(row.updatedAt()))
                        .toList());
        return read.get("row_groups").asInt();
    }
}
