package dev.tiffin.documents.write;

import dev.tiffin.documents.model.DocumentAuthor;
import dev.tiffin.documents.model.ImportContext;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.model.ImportOrder;
import dev.tiffin.documents.model.Namespace;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the rows of one call to an {@link ImportRowWriter} share.
 *
 * @param job as a {@link WriteStamp} names it
 * @param exportedAt the time of the rows that give none
 * @param undoWindow null if the job can't be undone
 */
public record ImportWrite(
        String job,
        DocumentAuthor author,
        ImportMode mode,
        Instant exportedAt,
        @Nullable Duration undoWindow) {
    ImportContext in(Namespace namespace, ImportOrder order, boolean skipsUnchanged) {
        return new ImportContext(namespace, order, author, exportedAt, undoWindow, skipsUnchanged);
    }
}
