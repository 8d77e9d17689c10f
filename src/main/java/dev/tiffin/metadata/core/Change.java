package dev.tiffin.metadata.core;

import java.time.Instant;

/**
 * What the change feed says of a write. Changes may repeat and arrive out of order.
 *
 * @param at when the writing node knew it to be stored, by that node's clock
 */
public record Change(String customerId, String namespace, long incarnation, long version, Kind kind, Instant at) {
    public enum Kind {
        WRITTEN,
        DELETED,
        /** Deleted with the whole customer. There is one for each namespace, at version 0 if it held no document. */
        ERASED,
        /** Only the expiry moved, so far that copies of the document must learn of it. There is no new version. */
        RENEWED
    }

    public Change madeAt(Instant time) {
        return new Change(customerId, namespace, incarnation, version, kind, time);
    }

    public boolean deleted() {
        return kind == Kind.DELETED || kind == Kind.ERASED;
    }
}
