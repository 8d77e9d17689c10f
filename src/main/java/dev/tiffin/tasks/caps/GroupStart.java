package dev.tiffin.tasks.caps;

import dev.tiffin.tasks.checkpoint.Checkpoint;
import org.jspecify.annotations.Nullable;

/**
 * A group's last start.
 *
 * @param group its {@link #hash}
 * @param at the task reached its worker no later than this. 0 takes back a start that never did.
 */
public record GroupStart(long group, long at) {
    /** No group is named by the empty text, so that stands for the common one. */
    public static long hash(@Nullable String group) {
        return Checkpoint.hash(group == null ? "" : group);
    }
}
