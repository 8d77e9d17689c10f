package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.json.Json;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExportRoundTripTest {
    @Property(seed = "1", tries = 600)
    void anyDocumentsImportBackExactly(@ForAll ExportFormat format, @ForAll long seed) throws IOException {
        Random random = new Random(seed);
        RandomDocuments documents = new RandomDocuments(random);

        ExportRoundTrip.check(format, documents.schema(), documents.rows(1 + random.nextInt(12)));
    }

    @Property(seed = "1", tries = 100)
    void aCellThatStartsLikeAFormulaIsOnlyANumberOrAText(@ForAll long seed) throws IOException {
        RandomDocuments documents = new RandomDocuments(new Random(seed));
        byte[] csv = ExportRoundTrip.check(ExportFormat.CSV, documents.schema(), documents.rows(10));

        try (CSVParser records = CSVParser.parse(new String(csv, UTF_8), CSVFormat.RFC4180)) {
            assertThat(records.stream().flatMap(record -> record.stream()))
                    .filteredOn(cell -> cell.matches("(?s)(\\s*[-=+@]|[\\t\\r\\n]).*"))
                    .allMatch(cell -> cell.matches("=\"([^\"]|\"\")*\"|-[0-9.]+"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void anEmptyNamespaceGivesAFileWithNoRows(ExportFormat format) throws IOException {
        ExportRoundTrip.check(format, Json.object(), List.of());
    }
}
