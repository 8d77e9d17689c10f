package dev.tiffin.tasks.batches;

import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskStatus;
import java.util.Locale;
import java.util.Optional;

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

    /** Empty for a resend, whose member ends when its first copy does. */
    public static Optional<MemberOutcome> of(TaskOutcome outcome) {
        if (outcome instanceof TaskOutcome.Dropped dropped) {
            return dropped.equals(TaskOutcome.Dropped.RESENT)
                    ? Optional.empty()
                    : Optional.of(dropped.state() == TaskStatus.State.EXPIRED ? EXPIRED : CANCELLED);
        }
        return Optional.of(outcome instanceof TaskOutcome.Done ? DONE : DEAD);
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
