package dev.tiffin.tools.export;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.Closeable;
import java.io.IOException;

/**
 * Writes documents to a stream in one format, in level memory, so that an import with no options reads them back exactly.
 * Closing it leaves the stream open.
 */
public interface ExportWriter extends Closeable {

    record Row(String customerId, JsonNode data, String updatedAt) {}

    void write(Row row) throws IOException;

    /** Completes the output. */
    default void finish() throws IOException {}

    @Override
    default void close() throws IOException {}
}
