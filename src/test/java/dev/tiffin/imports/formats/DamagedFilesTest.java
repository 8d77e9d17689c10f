package dev.tiffin.imports.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.InputMutator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Seeded damage to files of each format. */
class DamagedFilesTest {
    private static final String CSV = """
            customer_id,name,orders,spent,is_vegan,spice,joined,seen,tags,home.floor
            42,"Rao, ""A""\",3,"1,234.50",yes,none,2026-01-31,2026-01-31T09:30:00Z,"[""a""]",2
            7,Bo,1e2,-0.5,FALSE,1,,2026-01-31 09:30:00+01:00,['b'],
            """;
    private static final String ENVELOPED = """
            {"customer_id":42,"namespace":"prefs","data":{"name":"a\\"]}"},"updated_at":"2026-01-31T09:30:00Z"}""";
    private static final String FLAT = """
            {"customer_id":"7","orders":3.0,"spent":"1.50","seen":1769851800000,"joined":"2026-01-31","tags":["a"]}""";

    @Property(seed = "1", tries = 2000)
    void aDamagedFileGivesRowsThatCanBeStoredOrAReason(@ForAll long seed) {
        Random random = new Random(seed);
        FileOptions.Format format = InputMutator.pick(
                random, List.of(FileOptions.Format.JSON_ARRAY, FileOptions.Format.NDJSON, FileOptions.Format.CSV));
        String row = InputMutator.pick(random, List.of(ENVELOPED, FLAT));
        String odd = new String(Json.bytes(InputMutator.json(random, Json.parse(row))), UTF_8);
        String file = InputMutator.text(
                random,
                switch (format) {
                    case CSV -> CSV;
                    case NDJSON -> row + "\n" + odd + "\n";
                    default -> "[" + row + ",\n" + odd + "]";
                });
        List<SourcedRow> entries;
        try {
            entries = SampleFiles.entries(file.getBytes(UTF_8), format);
        } catch (TiffinException refusal) {
            assertThat(refusal.status()).as(file).isEqualTo(400);
            assertThat(refusal.getMessage()).as(file).isNotBlank().doesNotContain("Exception");
            return;
        }
        for (SourcedRow entry : entries) {
            byte[] line = entry.row().line();
            assertThat(line).as(file).doesNotContain('\n');
            assertThat(ImportRow.of(line).line()).as(file).isEqualTo(line);
            if (entry.row() instanceof ImportRow.Invalid bad) {
                assertThat(bad.cause()).as(file).isNotBlank().doesNotContain("Exception");
            }
        }
    }

    @Property(seed = "2", tries = 500)
    void aDamagedLineCostsItsNeighboursNothing(@ForAll long seed) {
        String damaged = InputMutator.text(new Random(seed), ENVELOPED);

        List<String> rows =
                SampleFiles.json("{\"customer_id\":1,\"data\":1}\n" + damaged + "\n{\"customer_id\":2,\"data\":2}");

        assertThat(rows).as(damaged).startsWith("1 1").endsWith("2 2").hasSizeGreaterThan(2);
    }

    @Test
    void aRowWhoseTreeWouldFillTheHeapIsRejectedUnread() {
        String bushy = "[" + "{},".repeat(600_000) + "{}]";

        assertThat(List.of(
                        SampleFiles.json("{\"customer_id\":1,\"data\":" + bushy + "}"),
                        SampleFiles.csv("customer_id,tags\n1,\"" + bushy + "\"")))
                .allSatisfy(rows -> assertThat(rows).singleElement().asString().startsWith("! the row would take"));
    }

    @Property(seed = "3", tries = 500)
    void anyQuotedCellComesBackAsItWas(@ForAll long seed) {
        String name = new String(("<" + InputMutator.text(new Random(seed), "Rao, A") + ">").getBytes(UTF_8), UTF_8);
        String file = "customer_id,name\n1,\"" + name.replace("\"", "\"\"") + "\"\n";

        assertThat(SampleFiles.entries(file.getBytes(UTF_8), FileOptions.Format.CSV))
                .extracting(SourcedRow::row)
                .containsExactly(
                        new ImportRow.Change("1", "prefs", Json.object().put("name", name), null));
    }
}
