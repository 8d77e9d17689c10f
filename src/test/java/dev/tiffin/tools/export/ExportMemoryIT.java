package dev.tiffin.tools.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.ChildProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.output.CountingOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExportMemoryIT {
    @ParameterizedTest
    @EnumSource
    void anExportMayBeLargerThanTheHeap(ExportFormat format) {
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ExportMemoryIT.class.getName(),
                format.name());

        ChildProcess export = ChildProcess.start(Map.of(), command).finish();

        assertThat(export.exitCode()).as(export.err()).isZero();
        assertThat(Long.parseLong(export.out().strip())).isGreaterThan(80_000_000);
    }

    /** Exports documents that no codec can shrink, and prints how many bytes they came to. */
    public static void main(String[] arguments) throws IOException {
        CountingOutputStream out = new CountingOutputStream(OutputStream.nullOutputStream());
        Random random = new Random(1);
        byte[] noise = new byte[1500];
        try (ExportWriter writer = ExportFormat.valueOf(arguments[0]).open(out, "prefs", Json.object())) {
            for (int i = 0; i < 40_000; i++) {
                random.nextBytes(noise);
                String text = "x" + Base64.getEncoder().encodeToString(noise);
                writer.write(new ExportWriter.Row("c" + i, Json.object().put("s", text), "2026-03-01T12:00:00Z"));
            }
            writer.finish();
        }
        System.out.println(out.getByteCount());
    }
}
