package dev.tiffin.imports.sources;

import static dev.tiffin.imports.sources.SampleSources.check;
import static dev.tiffin.imports.sources.SampleSources.paths;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.ToolsFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads what pyarrow, pandas and DuckDB write in src/test/parquet/write_exports.py. */
class ParquetExportsIT {
    @TempDir
    static Path folder;

    @BeforeAll
    static void write() {
        Path programs = ToolsFolder.conda("parquet", Path.of("src/test/parquet/environment.yml"));
        run(programs.resolve("python").toString(), "src/test/parquet/write_exports.py", folder.toString());
    }

    @Test
    void numbersKeepEveryDigit() {
        assertThat(rows("numbers"))
                .containsExactly(
                        "9223372036854775807 {'i8':-128,'u32':4294967295,'u64':18446744073709551615,'f16':1.5,'f32':0.1,"
                                + "'f32_whole':123456792.0,'f64':12345678.9,'huge':2.0E23,'price':-19.90,'zero':0.000000000,'wide':"
                                + "1".repeat(40) + ".05}",
                        "2 {}");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 9})
    void aWholeDecimalOfAnySizeFillsAnIntegerField(int scale) {
        assertThat(rows("scale-" + scale))
                .containsExactly(
                        "a {'orders':9007199254740993}", "b {'orders':-10000000000000000000000001}", "c {'orders':3}");
    }

    @Test
    void timesAreExactAndNoZoneIsGuessed() {
        assertThat(rows("times"))
                .containsExactly(
                        "a {'day':'1969-12-31','clock':'09:30:00','ms':'1969-12-31T23:59:59.999Z',"
                                + "'us':'2026-01-31T09:30:00.123456Z','ns':'2026-01-31T09:30:00.123456789Z',"
                                + "'local':'2026-01-31T09:30:00'}",
                        "b {}");
        assertThat(rows("int96")).containsExactly("a {'seen':'2026-01-31T09:30:00.123456789Z'}");
    }

    @Test
    void textsStayAsTheyAreAndBytesBecomeBase64() {
        assertThat(rows("texts"))
                .containsExactly(
                        "007 {'name':'Zoë \\\\\\\\n 🍛','diet':'vegan','photo':'/wA=',"
                                + "'key':'00000000-0000-0000-0000-000000000001','extra':{'a':1.50}}",
                        "b {}");
        assertThat(check(paths(file("texts"))).notes())
                .containsExactly("The column 'photo' holds bytes, which become Base64.");
    }

    @Test
    void nestedValuesTellEmptyFromNull() {
        assertThat(rows("nested"))
                .containsExactly(
                        "a {'tags':['x',null],'grid':[[1],[],null],'items':[{'sku':'s','sizes':[1,2]},{}],"
                                + "'home':{'floor':3},'stars':{'7':5,'8':null}}",
                        "b {'tags':[],'home':{},'stars':{}}",
                        "c {}");
    }

    @Test
    void duckDbsTypes() {
        assertThat(rows("duckdb-types"))
                .containsExactly("42 {'d4':1.50,'d18':1.500,'seen':'2026-01-31T04:00:00.5Z',"
                        + "'ns':'2026-01-31T09:30:00.000000001','clock':'09:30:00.25','wait':'P14M3DT4H5M6S','spice':'hot',"
                        + "'key':'00000000-0000-0000-0000-000000000001','extra':[1,{'a':null}],"
                        + "'home':{'floor':3,'tags':['a']},'flags':{'k':[true]}}");
    }

    @Test
    void everyCodecEncodingAndPageVersionGivesTheSameRows() throws IOException {
        List<String> tags = List.of("[]", "['t']", "['t','t']");
        List<String> expected = IntStream.range(0, 3000)
                .mapToObj(
                        n -> "c" + n + " {" + (n % 7 == 0 ? "" : "'n':" + n + ",") + "'tags':" + tags.get(n % 3) + "}")
                .toList();
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.filter(file -> file.toString().matches(".*/(pyarrow|duckdb)-(?!types).*\\.parquet")))
                    .hasSize(21)
                    .allSatisfy(file -> assertThat(SampleSources.rows(file)).isEqualTo(expected));
        }
    }

    @Test
    void foldersGiveBackTheirColumns() {
        for (String export : List.of("pyarrow-folders", "duckdb-parquet-folders", "duckdb-csv-folders")) {
            assertThat(SampleSources.rows(folder.resolve(export), "ignore_columns", "n"))
                    .as(export)
                    .containsExactly("a {'orders':1,'name':'x/y z+'}", "b {'orders':2}", "c {'orders':3,'name':'é'}");
        }
    }

    @Test
    void pandasIndexAndIntegersWithGaps() {
        assertThat(rows("pandas"))
                .containsExactly(
                        "a {'orders':3}",
                        "b {}",
                        "! orders is '9007199254740992.0', which may have lost digits; export the column as text, or with all its digits");
        assertThat(rows("no-rows")).isEmpty();
    }

    @Test
    void compressedText() {
        assertThat(SampleSources.rows(folder.resolve("pandas-packed")))
                .containsExactlyElementsOf(Stream.of("br", "bz2", "gz", "lz4", "xz", "zst")
                        .map(id -> id + " {'orders':1}")
                        .toList());
    }

    @Test
    void envelopedRowsMayHoldTheirDocumentAsText() {
        assertThat(rows("enveloped"))
                .satisfiesExactly(
                        row -> assertThat(row).isEqualTo("a {'spent':1.50,'gone':null} at 2026-01-31T00:00:00Z"),
                        row -> assertThat(row).isEqualTo("b deleted"),
                        row -> assertThat(row).startsWith("! data can't be read: invalid JSON"));
    }

    @Test
    void aValueWithNoJsonFormCostsOnlyItsRow() {
        assertThat(rows("bad-values"))
                .containsExactly(
                        "! spent is NaN, which JSON can't hold; export a null if there is no value",
                        "! name is not valid UTF-8",
                        "! stars has the key 'k' twice",
                        "! customer_id must be a string or an integer, not 'null'",
                        "e {'spent':1.0}");
        assertThat(rows("infinity"))
                .containsExactly("! day is outside the years 0000 to 9999; export a null if there is no time");
    }

    @Test
    void columnsThatCannotBeReadAreNamed() {
        assertThatThrownBy(() -> rows("variant")).hasMessageContainingAll("'v'", "VARIANT", "--ignore-columns");
        assertThat(rows("variant", "ignore_columns", "v")).containsExactly("a {'n':1}");
        assertThatThrownBy(() -> rows("unnamed")).hasMessageContainingAll("'_COL_0, _COL_1'", "--columns");
        assertThat(rows("unnamed", "columns", "customer_id,orders")).containsExactly("a {'orders':1}");
        assertThatThrownBy(() -> rows("unnamed", "columns", "a,b,c"))
                .hasMessageContaining("2 columns and --columns has 3");
        assertThatThrownBy(() -> rows("byte-ids")).hasMessageContaining("export ids as text");
    }

    @Test
    void aFileThatIsNotWholeIsRefused() throws IOException {
        byte[] whole = Files.readAllBytes(file("pyarrow-checksums"));
        assertThat(SampleSources.rows(Files.write(folder.resolve("000000000000"), whole)))
                .hasSize(3000);

        assertRefused(new byte[0], "has no bytes");
        assertRefused("customer_id,n\n".getBytes(ISO_8859_1), "is not Parquet");
        assertRefused(Arrays.copyOf(whole, whole.length - 1), "cut short");
        assertRefused(ArrayUtils.addAll(whole, whole), "were joined");
        whole[new String(whole, ISO_8859_1).indexOf("c1500")] = 'x';
        assertRefused(whole, "a page of customer_id fails its checksum");
    }

    @Test
    void damageAnywhereIsNeverACrash() throws IOException {
        Random random = new Random(1);
        byte[] whole = Files.readAllBytes(file("nested"));
        for (int attempt = 0; attempt < 300; attempt++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(whole.length)] ^= (byte) (1 << random.nextInt(8));
            Files.write(file("damaged"), damaged);
            try {
                assertThat(rows("damaged")).hasSize(3);
            } catch (TiffinException refused) {
                assertThat(refused.status()).as(refused.getMessage()).isEqualTo(400);
            }
        }
    }

    @Test
    void aRowGroupMayBeLargerThanTheHeap() throws IOException {
        assertThat(Files.size(file("large"))).isGreaterThan(80_000_000);
        String out = run(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                // The launcher's collector. G1 gives each page whole regions, which a heap this small lacks.
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                SampleSources.class.getName(),
                file("large").toString());
        assertThat(out).contains("20000 rows");
    }

    private static void assertRefused(byte[] bytes, String cause) throws IOException {
        Files.write(file("broken"), bytes);
        assertThatThrownBy(() -> rows("broken")).hasMessageContaining(cause);
    }

    private static String run(String... command) {
        ChildProcess program = ChildProcess.start(Map.of(), List.of(command)).finish();
        assertThat(program.exitCode()).as(program.err()).isZero();
        return program.out();
    }

    private static Path file(String name) {
        return folder.resolve(name + ".parquet");
    }

    private static List<String> rows(String name, String... pairs) {
        return SampleSources.rows(file(name), pairs);
    }
}
