package dev.tiffin.metadata.core;

import dev.tiffin.wire.Problems;
import java.time.Instant;

/** One item of the store. */
public record Slot(String customerId, String namespace, Entry entry, Trail trail) {
    /** The version of an item's layout. */
    public static final int FORMAT = 1;

    public static Slot empty(String customerId, String namespace) {
        return new Slot(customerId, namespace, Entry.NONE, Trail.NONE);
    }

    /** The item that would replace this one. {@code writeId} is random. */
    public Slot then(Entry next, long writeId, Instant now) {
        return new Slot(customerId, namespace, next, trail.then(writeId, now));
    }

    /** Refuses an item that a newer release wrote, which this one could only misread or damage. */
    public static void checkFormat(long format) {
        if (format > FORMAT) {
            throw Problems.unavailable(
                    "the document was stored by a newer release of Tiffin, in format " + format, null);
        }
    }
}
