package dev.tiffin.tools.export;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/** Where an export goes. Closing it before {@link #commit} takes back what it can. */
public interface ExportTarget extends Closeable {
    OutputStream stream();

    /** Makes the export appear whole. */
    void commit() throws IOException;
}
