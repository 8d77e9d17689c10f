package dev.tiffin.tools.export;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes documents to a stream in one format, in level memory. Closing it leaves the stream open. */
public interface ExportWriter extends Closeable {

    record Row(String customerId, JsonNode data, String updatedAt) {}

    /**
     * How the output imports back.
     *
     * @param options what {@code tiffin import} needs, beside the namespace
     * @param inexact how many documents it would change or reject
     * @param example what would become of one of those
     */
    record ReadBack(
            List<String> options, long inexact, @Nullable String example) {}

    void write(Row row) throws IOException;

    /** Completes the output. */
    ReadBack finish() throws IOException;

    @Override
    default void close() throws IOException {}
}
