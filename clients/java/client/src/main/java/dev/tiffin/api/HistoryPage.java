package dev.tiffin.api;

import java.util.List;
import java.util.Optional;

/** Up to 100 versions of a document, newest first. Tiffin implements this, and may add methods. */
public interface HistoryPage {
    List<HistoryEntry> items();

    /** The cursor of the page with the older versions. It is empty on the last page. */
    Optional<String> next();
}
