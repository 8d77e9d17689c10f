package dev.tiffin.api;

import java.util.List;
import java.util.Optional;

/** One page of waiting tasks. It may be short or empty and still have a next. Tiffin implements this, and may add methods. */
public interface TaskPage {

    List<WaitingTask> items();

    /** For {@link TaskQuery#cursor}. It is empty on the last page. */
    Optional<String> next();
}
