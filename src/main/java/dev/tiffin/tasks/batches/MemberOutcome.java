package dev.tiffin.tasks.batches;

import java.util.Locale;

/** How a member ended. One that ends more than once counts by its highest rank. */
public enum MemberOutcome {
    CANCELLED(1),
    EXPIRED(2),
    DEAD(3),
    DONE(4);

    private static final MemberOutcome[] BY_RANK = values();

    /** It is stored. */
    final int rank;

    MemberOutcome(int rank) {
        this.rank = rank;
    }

    static MemberOutcome ofRank(int rank) {
        if (rank < 1 || rank > BY_RANK.length) {
            throw new IllegalArgumentException("no outcome has the rank " + rank);
        }
        return BY_RANK[rank - 1];
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
