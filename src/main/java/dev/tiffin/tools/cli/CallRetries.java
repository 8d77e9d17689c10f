package dev.tiffin.tools.cli;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.async.Deadline;
import dev.tiffin.platform.json.Durations;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;

/** Tries a call that may be repeated again while the node is away or full, for up to {@code retryFor}. */
record CallRetries(Duration retryFor, PrintWriter err) {
    private static final Set<Integer> RETRYABLE_STATUSES = Set.of(408, 429, 502, 503, 504);
    private static final long FIRST_PAUSE_MS = 100;
    private static final long LONGEST_PAUSE_MS = 2000;

    <T> T run(Supplier<T> call) {
        Deadline deadline = Deadline.after(retryFor);
        for (long pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
            try {
                return call.get();
            } catch (TiffinException e) {
                if (!RETRYABLE_STATUSES.contains(e.status()) || deadline.hasPassed()) {
                    throw e;
                }
                if (pause == FIRST_PAUSE_MS) {
                    err.println("Trying again for up to " + Durations.format(retryFor) + ": "
                            + TerminalText.plain(e.getMessage()));
                }
                ImportJobClient.sleep(pause);
            }
        }
    }
}
