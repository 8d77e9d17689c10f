package dev.tiffin.tools.export;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Gzips an export on its way to another target. */
public final class GzippedExport implements ExportTarget {
    private static final int BUFFER_BYTES = 64 << 10;

    private final ExportTarget target;
    private final OutputStream stream;

    public static boolean isAskedFor(String name) {
        return name.toLowerCase(Locale.ROOT).endsWith(".gz");
    }

    public GzippedExport(ExportTarget target) throws IOException {
        this.target = target;
        stream = new BufferedOutputStream(
                new GZIPOutputStream(CloseShieldOutputStream.wrap(target.stream()), BUFFER_BYTES), BUFFER_BYTES);
    }

    @Override
    public OutputStream stream() {
        return stream;
    }

    @Override
    public void commit() throws IOException {
        stream.close();
        target.commit();
    }

    /** It leaves the stream alone, which would write more to a target that has failed. */
    @Override
    public void close() throws IOException {
        target.close();
    }
}
