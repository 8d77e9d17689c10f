package dev.tiffin.imports.sources;

import static dev.tiffin.imports.sources.SampleSources.check;
import static dev.tiffin.imports.sources.SampleSources.paths;
import static dev.tiffin.imports.sources.SampleSources.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.imports.model.SourceDigest;
import dev.tiffin.platform.json.Problems;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.snappy.SnappyHadoopStreams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportSourceTest {
    private static final String ONE_ROW = "customer_id,orders\na,1\n";

    @TempDir
    Path folder;

    @Test
    void eachPartHasItsOwnHeaderAndFormatAndRowsAreNumberedInOrder() throws IOException {
        file("part-2.json", "{\"customer_id\":\"d\",\"orders\":4}");
        file("part-0.csv", "customer_id,orders\na,1\nb,2\n");
        file("part-1/deep.csv", "name;Customer ID\nx;c\n");

        assertThat(rows(folder))
                .containsExactly("a {'orders':1}", "b {'orders':2}", "c {'name':'x'}", "d {'orders':4}");
        assertThat(check(paths(folder)).parts())
                .extracting(part -> part.firstRow() + "-" + part.lastRow())
                .containsExactly("1-2", "3-3", "4-4");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "_SUCCESS",
                "._SUCCESS.crc",
                ".part-0.csv.crc",
                "_common_metadata",
                "_committed_7",
                ".DS_Store",
                ".ipynb_checkpoints/part-0.csv",
                "_logs/history.json",
                "part-0.csv.md5",
                "SHA256SUMS",
                "manifest",
                "manifest.json",
                "day_$folder$",
                "nightly.rejects.ndjson"
            })
    void markersAreLeftOutAndNamed(String marker) throws IOException {
        file("part-0.csv", ONE_ROW);
        Path other = file(marker, "customer_id,orders\nz,9\n");

        assertThat(rows(folder)).containsExactly("a {'orders':1}");
        assertThat(paths(folder).list().notes()).containsExactly("Left out: " + other + ".");
    }

    @Test
    void aShellsStarMayNameMarkersButANamedFileOfRowsIsRead() throws IOException {
        assertThat(rows(paths(file("_SUCCESS", ""), file("_late.csv", ONE_ROW))))
                .containsExactly("a {'orders':1}");
        assertThat(rows(file("manifest.json", "{\"customer_id\":1,\"n\":1}"))).containsExactly("1 {'n':1}");
        assertThat(rows(file("000", "PAR1,1\n"), "columns", "customer_id,orders"))
                .containsExactly("PAR1 {'orders':1}");
    }

    @Test
    void aStrayFileIsRefusedUntilItIsExcluded() throws IOException {
        file("part-0.csv", ONE_ROW);
        file("about/README.md", "# Export");

        assertThatThrownBy(() -> rows(folder)).hasMessageContainingAll("README.md", "--exclude");
        assertThat(rows(paths(List.of("README.*"), folder))).hasSize(1);
        assertThat(rows(paths(List.of("about/*"), folder))).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "_temporary/0/part-1.csv,      still being written",
        "_started_8,                   still being written",
        "_delta_log/0.json,            deleted and replaced rows",
        "metadata/v1.metadata.json,    deleted and replaced rows"
    })
    void anUnfinishedExportOrATableIsRefused(String sign, String cause) throws IOException {
        file("part-0.csv", ONE_ROW);
        file("_started_7", "");
        file("_committed_7", "");
        assertThat(rows(folder)).hasSize(1);

        file(sign, "");
        assertThatThrownBy(() -> rows(folder)).hasMessageContainingAll(sign, cause);
        assertThatThrownBy(() -> rows(paths(folder.resolve(sign.split("/", -1)[0]), folder)))
                .hasMessageContaining(cause);
    }

    @Test
    void redshiftsManifestMustMatchTheParts() throws IOException {
        file("venue_manifest", """
                {"entries": [{"url": "s3://b/out/venue_0000_part_00", "meta": {"content_length": 4}},
                             {"url": "s3://b/out/venue_0001_part_00"}]}""");
        file("venue_0000_part_00", "a|1\n");
        String[] options = {"dialect", "redshift", "columns", "customer_id,orders"};
        assertThatThrownBy(() -> rows(folder, options)).hasMessageContaining("venue_0001_part_00, which is missing");

        file("venue_0001_part_00", "");
        assertThat(rows(folder, options)).containsExactly("a {'orders':1}");

        file("venue_0002_part_00", "old|1\n");
        assertThatThrownBy(() -> rows(folder, options)).hasMessageContaining("venue_0002_part_00 is not in");
        file("venue_0000_part_00", "a|");
        assertThatThrownBy(() -> rows(folder, options)).hasMessageContaining("has 2 bytes");
    }

    @Test
    void keyedFoldersAreTypedFieldsOfFlatRows() throws IOException {
        file("is_vegan=true/name=5%25+%zz/a.csv", "customer_id,orders,\na,1\n");
        file("name=__HIVE_DEFAULT_PARTITION__/orders=2/b.json", "{\"customer_id\":\"b\",\"n\":1}");
        file("orders=9/c.csv", "customer_id,Orders,n\nc,3,\n");
        file("orders=9/d.json", "{\"customer_id\":\"d\",\"Orders\":4}");
        file("orders=9/namespace=other/e.json", "{\"customer_id\":\"e\",\"data\":{}}");

        assertThat(rows(folder))
                .containsExactly(
                        "a {'orders':1,'is_vegan':true,'name':'5%+%zz'}",
                        "b {'n':1,'orders':2}", "c {'orders':3}", "d {'orders':4}", "e {} in other");
        assertThat(rows(folder, "ignore_columns", "name,orders")).startsWith("a {'is_vegan':true}", "b {'n':1}");
    }

    @Test
    void aKeyedFolderThatIsNamedItselfGivesNoField() throws IOException {
        Path day = file("day=1/a.csv", ONE_ROW).getParent();

        assertThat(rows(day)).containsExactly("a {'orders':1}");
        assertThat(paths(day).list().notes()).singleElement().asString().contains("day=1 gives its rows no field");
    }

    @Test
    void emptyPartsTakeNoNumbers() throws IOException {
        file("000000_0", "");
        file("a.csv", "");
        file("b.csv", "customer_id,orders\n");
        Files.write(folder.resolve("c.csv.gz"), packed("gz", ""));
        file("d.json", "\n");
        file("e.csv", ONE_ROW);

        ImportSource source = check(paths(folder));
        assertThat(source.parts()).extracting(NumberedPart::firstRow).containsExactly(1L);
        assertThat(source.notes()).containsExactly(folder.resolve("000000_0") + " (and 4 more): It has no rows.");
    }

    @ParameterizedTest
    @CsvSource({
        "gz,gz",
        "bz2,bzip2",
        "zst,zstd",
        "xz,xz",
        "lz4,lz4-framed",
        "deflate,deflate",
        "snappy,hadoop-snappy",
        "lz4,hadoop-lz4"
    })
    void aCompressedPartIsReadWholeOrRefused(String ending, String kind) throws IOException {
        byte[] whole = packed(kind, ONE_ROW);
        Path part = folder.resolve("part.csv." + ending);
        assertThat(rows(Files.write(part, whole))).containsExactly("a {'orders':1}");

        if (!kind.equals("deflate")) {
            Files.write(part, ArrayUtils.addAll(whole, packed(kind, "b,2\n")));
            assertThat(rows(part)).containsExactly("a {'orders':1}", "b {'orders':2}");
        }
        for (int length = 10; length < whole.length; length++) {
            Files.write(part, Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> rows(part)).as("%d bytes", length).hasMessageStartingWith("cannot read " + part);
        }
    }

    @Test
    void aFaultOfAWholePartNamesIt() throws IOException {
        file("a.csv", ONE_ROW);
        Path bad = file("b.csv", "customer_id,name\nb,\"open\n");

        assertThatThrownBy(() -> rows(folder)).hasMessageStartingWith(bad + ": invalid CSV in the row at line 2");
    }

    @Test
    void aPartIsReadOnlyOnceAndABrokenLinkIsNoticed() throws IOException {
        Path part = file("a.csv", ONE_ROW);
        assertThatThrownBy(() -> rows(paths(folder, part))).hasMessageContaining("a.csv would be read twice");

        Files.createSymbolicLink(folder.resolve("b.csv"), folder.resolve("gone.csv"));
        assertThatThrownBy(() -> rows(folder)).hasMessageContainingAll("b.csv", "broken link");
        assertThat(rows(paths(List.of("b.csv"), folder))).hasSize(1);
    }

    @Test
    void theDigestFollowsTheRowsAndNotTheFiles() throws IOException {
        SourceDigest first = check(paths(file("a.csv", ONE_ROW))).digest();

        Files.move(folder.resolve("a.csv"), folder.resolve("copy.csv"));
        file("empty.csv", "");
        assertThat(check(paths(folder)).digest()).isEqualTo(first);
        file("more.csv", ONE_ROW);
        assertThat(check(paths(folder)).digest()).isNotEqualTo(first);
    }

    @Test
    void aChangeAfterTheListingIsNoticed() throws IOException {
        file("a.csv", ONE_ROW);
        Path last = file("b.csv", ONE_ROW);
        SourcePaths paths = paths(folder);
        SourcePaths.Listing listing = paths.list();
        ImportSource source = check(paths);
        file("_SUCCESS", "");
        paths.requireUnchanged(listing);

        Path added = file("c.csv", ONE_ROW);
        assertThatThrownBy(() -> paths.requireUnchanged(listing)).hasMessageStartingWith(added + " appeared");
        Files.delete(added);
        file("b.csv", ONE_ROW + "b,2\n");
        assertThatThrownBy(() -> source.parts().get(1).read((entry, number) -> {}))
                .hasMessageStartingWith(last + " changed");
        Files.delete(last);
        assertThatThrownBy(() -> paths.requireUnchanged(listing)).hasMessageStartingWith(last + " changed");
    }

    @Test
    void partsRunSideBySideAndAFailureStopsTheOthers() {
        CountDownLatch started = new CountDownLatch(2);
        CountDownLatch stopped = new CountDownLatch(1);
        Function<Boolean, Boolean> step = Failable.asFunction(fails -> {
            started.countDown();
            if (fails) {
                assertThat(started.await(1, TimeUnit.MINUTES)).isTrue();
                throw Problems.malformed("the second part failed");
            }
            try {
                return new CountDownLatch(1).await(1, TimeUnit.MINUTES);
            } finally {
                stopped.countDown();
            }
        });

        assertThatThrownBy(() -> PartThreads.map(List.of(false, true), 2, step)).hasMessage("the second part failed");
        assertThat(stopped.getCount()).isZero();
    }

    private static byte[] packed(String kind, String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = switch (kind) {
            case "hadoop-snappy" -> new SnappyHadoopStreams().createOutputStream(bytes);
            case "hadoop-lz4" -> new Lz4HadoopStreams().createOutputStream(bytes);
            default -> new CompressorStreamFactory().createCompressorOutputStream(kind, bytes);
        }) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    @CanIgnoreReturnValue
    private Path file(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
