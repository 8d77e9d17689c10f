package dev.tiffin.metadata.namespaces;

import dev.tiffin.wire.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far the removal of a deleted namespace has come, and which node has it. The lease only saves work: two nodes at
 * the same page do no harm.
 *
 * @param cursor where the scan goes on, or null at its start
 */
record Progress(
        int format, String node, Instant until, @Nullable String cursor) {
    private static final int FORMAT = 1;
    private static final Duration LEASE = Duration.ofSeconds(15);

    static Progress leased(String node, Instant now, @Nullable String cursor) {
        return new Progress(FORMAT, node, now.plus(LEASE), cursor);
    }

    static Progress read(byte[] stored) {
        return Json.read(stored, Progress.class);
    }

    boolean isFreeFor(String taker, Instant now) {
        return format <= FORMAT && (node.equals(taker) || now.isAfter(until));
    }

    boolean isAt(@Nullable String place) {
        return format <= FORMAT && Objects.equals(cursor, place);
    }
}
