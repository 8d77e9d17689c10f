package dev.tiffin.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Of a burst of tasks with this key, only the last runs: {@code quiet} after it came, or {@code maxWait} after the first.
 *
 * @param quiet is {@code wait} in JSON
 */
public record Debounce(String key, Duration quiet, @Nullable Duration maxWait) {
    /** A header with a whole number. Of two tasks in a burst that have it, the higher counts as the later. */
    public static final String RANK_HEADER = "debounce-rank";

    public Debounce {
        requireNonNull(key, "key");
        requireNonNull(quiet, "quiet");
    }

    public static Debounce of(String key, Duration quiet) {
        return new Debounce(key, quiet, null);
    }

    /** So that a burst that never pauses still runs a task this often. */
    public Debounce withMaxWait(Duration limit) {
        return new Debounce(key, quiet, requireNonNull(limit, "limit"));
    }
}
