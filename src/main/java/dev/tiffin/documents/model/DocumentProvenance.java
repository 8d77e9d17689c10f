package dev.tiffin.documents.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What history and undo need to know of a document's present version.
 *
 * @param erasedBelow the versions below this were erased, so none of them may be kept or shown
 * @param stampBeforeImport the newest stamp before that of the last import, which counts again if that is undone
 * @param origin null unless an import that can be undone gave the document its content
 */
public record DocumentProvenance(
        DocumentAuthor author,
        long erasedBelow,
        @Nullable WriteStamp stampBeforeImport,
        @Nullable ImportOrigin origin) {
    public static final DocumentProvenance NONE = new DocumentProvenance(DocumentAuthor.UNKNOWN, 0, null, null);

    /**
     * An import, and what the document was before it.
     *
     * @param job as a {@link WriteStamp} names it
     * @param replacedVersion null if nothing was known of the document
     * @param replacedExpiry when the replaced version would have expired
     */
    public record ImportOrigin(
            String job,
            @Nullable Long replacedVersion,
            @Nullable Instant replacedExpiry) {}

    /** After a direct write, which no undo may take back. */
    DocumentProvenance writtenBy(DocumentAuthor writer) {
        return new DocumentProvenance(writer, erasedBelow, null, null);
    }

    DocumentProvenance erasedAt(long version) {
        return new DocumentProvenance(author, version, null, null);
    }

    DocumentProvenance withErasedBelow(long version) {
        return new DocumentProvenance(author, version, stampBeforeImport, origin);
    }

    DocumentProvenance withStampBeforeImport(@Nullable WriteStamp stamp) {
        return new DocumentProvenance(author, erasedBelow, stamp, origin);
    }

    public boolean isFrom(String job) {
        return origin != null && origin.job.equals(job);
    }
}
