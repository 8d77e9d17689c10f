package dev.tiffin.documents.model;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What decides the results of one job's rows in one namespace, beside their documents.
 *
 * @param exportedAt the time of the rows that give none
 * @param undoWindow how long what the rows replace is kept, or null if the job can't be undone
 * @param skipsUnchanged {@code order} has the job as a snapshot, so its unchanged rows need no stamp
 */
public record ImportContext(
        Namespace namespace,
        ImportOrder order,
        DocumentAuthor author,
        Instant exportedAt,
        @Nullable Duration undoWindow,
        boolean skipsUnchanged) {
    /** What history keeps of a version that the job, or its undo, replaces. */
    Optional<KeptVersion> keep(DocumentState replaced, Instant now) {
        // A large undo that starts at the end of the window needs its versions for a while longer.
        Duration forUndo = undoWindow == null ? null : undoWindow.plus(undoWindow.dividedBy(10));
        return Stream.of(forUndo, namespace.history())
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .flatMap(time -> KeptVersion.of(replaced, time, namespace, now));
    }
}
