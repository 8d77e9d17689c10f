package dev.tiffin.tools.export;

import dev.tiffin.platform.json.Problems;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;

/** Where an export goes. Closing it before {@link #commit} takes back what it can. */
public interface ExportTarget extends Closeable {
    String STANDARD_OUTPUT = "-";

    static ExportTarget open(String name, PrintWriter standardOutput) throws IOException {
        if (name.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+://.*")) {
            throw Problems.malformed("--out takes a file, or - for standard output, not a URL");
        }
        return name.equals(STANDARD_OUTPUT) ? new PrintedExport(standardOutput) : new ExportFile(Path.of(name));
    }

    OutputStream stream();

    /** Makes the export appear whole. {@code began} is the time before its first document was read. */
    void commit(Instant began) throws IOException;
}
