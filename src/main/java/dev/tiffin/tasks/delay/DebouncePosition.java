package dev.tiffin.tasks.delay;

import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.model.BinaryWriter;
import org.jspecify.annotations.Nullable;

/**
 * What a commit of the debounce topic says of the records past its offset, so that the next owner repeats little.
 *
 * @param frontier how far the partition was read
 * @param finishedThrough each task below the frontier that was due by this time is finished
 */
record DebouncePosition(long frontier, long finishedThrough) {
    private static final String VERSION = "b1:";
    private static final DebouncePosition NONE = new DebouncePosition(0, 0);

    static DebouncePosition in(@Nullable OffsetCommit commit) {
        return commit == null
                ? NONE
                : commit.decode(
                                VERSION,
                                in -> new DebouncePosition(commit.offset() + in.varintAsLong(), in.varintAsLong()))
                        .orElse(NONE);
    }

    OffsetCommit commit(long offset) {
        if (offset == frontier) {
            return new OffsetCommit(offset, "");
        }
        BinaryWriter out = new BinaryWriter();
        out.varint(frontier - offset);
        out.varint(Math.max(0, finishedThrough));
        return OffsetCommit.encode(VERSION, offset, out);
    }

    /** {@code latestDueAt} must be the same for every owner, and no sooner than any of them had the task due. */
    boolean finished(long offset, long latestDueAt) {
        return offset < frontier && latestDueAt <= finishedThrough;
    }
}
