package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Instant;
import org.apache.commons.io.output.ProxyWriter;
import org.apache.commons.io.output.WriterOutputStream;

/** An export of text to the command's standard output. */
final class PrintedExport implements ExportTarget {
    private final OutputStream stream;

    PrintedExport(PrintWriter out) throws IOException {
        // A PrintWriter hides its failures, so a full disk would pass for a whole export.
        ProxyWriter checked = new ProxyWriter(out) {
            @Override
            protected void afterWrite(int chars) throws IOException {
                if (((PrintWriter) out).checkError()) {
                    throw new IOException("it is closed, or its disk is full");
                }
            }
        };
        stream = new BufferedOutputStream(WriterOutputStream.builder()
                .setWriter(checked)
                .setCharset(UTF_8)
                .get());
    }

    @Override
    public OutputStream stream() {
        return stream;
    }

    @Override
    public void commit(Instant began) throws IOException {
        stream.flush();
    }

    @Override
    public void close() {}
}
