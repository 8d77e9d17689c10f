package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.output.ProxyOutputStream;
import org.apache.commons.io.output.WriterOutputStream;

/** An export to the command's standard output. */
public final class PrintedExport implements ExportTarget {
    private final OutputStream stream;

    public static PrintedExport ofText(PrintWriter out) throws IOException {
        OutputStream decoded = WriterOutputStream.builder()
                .setWriter(out)
                .setCharset(UTF_8)
                .setWriteImmediately(true)
                .get();
        return new PrintedExport(decoded, out::checkError);
    }

    public static PrintedExport ofBytes(PrintStream out) {
        return new PrintedExport(out, out::checkError);
    }

    private PrintedExport(OutputStream printed, BooleanSupplier hasFailed) {
        // Printing hides its failures, so a full disk would pass for a whole export.
        stream = new BufferedOutputStream(new ProxyOutputStream(printed) {
            @Override
            protected void afterWrite(int bytes) throws IOException {
                if (hasFailed.getAsBoolean()) {
                    throw new IOException("it is closed, or its disk is full");
                }
            }
        });
    }

    @Override
    public OutputStream stream() {
        return stream;
    }

    @Override
    public void commit() throws IOException {
        stream.flush();
    }

    @Override
    public void close() {}
}
