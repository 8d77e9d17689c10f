package dev.tiffin.api;

import java.util.Optional;

/** One version of a document, and who wrote it. Tiffin implements this, and may add methods. */
public interface HistoryEntry extends Written {
    /** A token's name or a JWT's subject. It is empty if an older release wrote the version. */
    Optional<String> by();

    /** The import that wrote it, or whose undo did. */
    Optional<String> job();

    /** Empty if this version deleted the document. */
    Optional<Document> document();
}
