package dev.tiffin.platform.input;

import dev.tiffin.platform.json.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The rules for {@code wait} and {@code max_wait}, in a task's {@code debounce} and in a subscription's. */
public final class DebounceTimes {
    private static final Duration MIN = Duration.ofMillis(1);
    private static final Duration MAX = Duration.ofDays(30);

    private DebounceTimes() {}

    /** A refusal points at a field below {@code debounce}. */
    public static void check(Duration quiet, @Nullable Duration maxWait, RequestField debounce) {
        debounce.get("wait").checkRange(quiet, MIN, MAX);
        if (maxWait != null) {
            debounce.get("max_wait").checkRange(maxWait, MIN, MAX);
            if (maxWait.compareTo(quiet) < 0) {
                throw debounce.get("max_wait").refuse("is below the wait of " + Durations.format(quiet));
            }
        }
    }
}
