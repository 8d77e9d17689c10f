package dev.tiffin.tools.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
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
        try (ExportTarget failed = ExportTarget.open(file.toString(), out)) {
            failed.stream().write('x');
        }
        assertThat(file).hasContent("yesterday");

        try (ExportTarget whole = ExportTarget.open(file.toString(), out)) {
            whole.stream().write('y');
            whole.commit(BEGAN);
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
        try (ExportTarget target = ExportTarget.open("-", out)) {
            target.stream().write('x');
            assertThatThrownBy(() -> target.commit(BEGAN)).hasMessageContaining("it is closed");
        }
    }

    @Test
    void aPlaceThatCannotTakeAnExportIsRefused() {
        assertThatThrownBy(() -> ExportTarget.open("s3://bucket/prefs", out)).hasMessageContaining("not a URL");
        assertThatThrownBy(() -> ExportTarget.open(folder.toString(), out)).hasMessageContaining("not a regular file");
        assertThatThrownBy(() -> ExportTarget.open(folder + "/no/x.csv", out)).hasMessageContaining("no folder");
        assertThatThrownBy(() -> ExportFormat.ofName("prefs.csv.zst")).hasMessageContaining("not .zst");
        assertThatThrownBy(() -> ExportFormat.ofName("prefs.xlsx")).hasMessageContaining("not .xlsx");
    }
}
