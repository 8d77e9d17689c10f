package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportTargetTest {
    private static final Instant BEGAN = Instant.parse("2026-03-01T12:00:00Z");

    private final PrintWriter out = new PrintWriter(Writer.nullWriter());

    @TempDir
    Path folder;

    @Test
    void aFileIsReplacedOnlyByAWholeExportAndIsDatedByItsStart() throws IOException {
        Path file = Files.writeString(folder.resolve("prefs.csv"), "yesterday");
        try (ExportTarget failed = new ExportFile(file, BEGAN)) {
            failed.stream().write('x');
        }
        assertThat(file).hasContent("yesterday");

        try (ExportTarget whole = new ExportFile(file, BEGAN)) {
            whole.stream().write('y');
            whole.commit();
        }

        assertThat(folder.toFile().list()).containsExactly("prefs.csv");
        assertThat(file).hasContent("y");
        assertThat(Files.getLastModifiedTime(file).toInstant()).isEqualTo(BEGAN);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    void aClosedStandardOutputFailsTheExport() throws IOException {
        out.close();
        try (ExportTarget target = PrintedExport.ofText(out)) {
            target.stream().write('x');
            assertThatThrownBy(target::commit).hasMessageContaining("it is closed");
        }
    }

    @Test
    void aClosedStandardOutputFailsAnExportOfBytesToo() throws IOException {
        PrintStream closed = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
        closed.close();
        try (ExportTarget target = PrintedExport.ofBytes(closed)) {
            target.stream().write(0xff);
            assertThatThrownBy(target::commit).hasMessageContaining("it is closed");
        }
    }

    @Test
    void printedTextKeepsTheCharactersThatItsBuffersCutInTwo() throws IOException {
        StringWriter printed = new StringWriter();
        String text = "é🍛x".repeat(10_000);
        try (ExportTarget target = PrintedExport.ofText(new PrintWriter(printed))) {
            for (byte next : text.getBytes(UTF_8)) {
                target.stream().write(next);
            }
            target.commit();
        }
        assertThat(printed).hasToString(text);
    }

    @Test
    void aPlaceThatCannotTakeAnExportIsRefused() {
        assertThatThrownBy(() -> new ExportFile(folder, BEGAN)).hasMessageContaining("not a regular file");
        assertThatThrownBy(() -> new ExportFile(folder.resolve("no/x.csv"), BEGAN))
                .hasMessageContaining("no folder");
        assertThatThrownBy(() -> ExportFormat.choose(null, "prefs.csv.zst")).hasMessageContaining("not .zst");
        assertThatThrownBy(() -> ExportFormat.choose(null, "prefs.xlsx")).hasMessageContaining("not .xlsx");
        assertThatThrownBy(() -> ExportFormat.choose(ExportFormat.CSV, "prefs.br"))
                .hasMessageContaining("not .br");
        assertThatThrownBy(() -> ExportFormat.choose(null, "prefs.parquet.gz")).hasMessageContaining("leave .gz off");
    }
}
