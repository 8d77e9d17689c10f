package dev.tiffin.api;

import org.jspecify.annotations.Nullable;

/**
 * How far a batch has come. Each member that has ended is in one of the four counts.
 *
 * @param tasks how many members it was closed with, or null if it has not been closed
 * @param reason why it was abandoned, if it was
 */
public record BatchStatus(
        String id,
        State state,
        @Nullable Long tasks,
        long done,
        long dead,
        long cancelled,
        long expired,
        @Nullable String reason) {

    public enum State {
        OPEN,
        CLOSED,
        /** Its callback is stored, and its counts are final. */
        DONE,
        /** It will have no callback. */
        ABANDONED
    }

    /** How many members have ended. */
    public long ended() {
        return done + dead + cancelled + expired;
    }
}
