package dev.tiffin.tasks.checkpoint;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogKind;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.Checkpoint.LaneContents;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import java.util.List;
import java.util.Optional;

/** The parts that a commit's metadata and a {@link CheckpointDelta} write alike. Offsets count from a {@code base}. */
final class CheckpointFieldCodec {
    private static final int HAS_LENGTH = 1;
    private static final int HAS_RETRY_STATE = 2;
    /** A kind or a priority is stored as its place in its list. */
    private static final List<BacklogKind> KINDS =
            List.of(BacklogKind.KEY, BacklogKind.NAME, BacklogKind.KEYED_NAME, BacklogKind.LANE);

    private static final List<Priority> PRIORITIES = List.of(Priority.NORMAL, Priority.HIGH, Priority.LOW);
    private static final int HAS_KEYS = 1;
    private static final int HAS_GROUP = 2;

    private CheckpointFieldCodec() {}

    static void write(OffsetRun run, long base, BinaryWriter out) {
        boolean retried = !run.retryState().equals(RetryState.FRESH);
        out.varint((run.start() - base) << 2 | (run.length() > 1 ? HAS_LENGTH : 0) | (retried ? HAS_RETRY_STATE : 0));
        if (run.length() > 1) {
            out.varint(run.length());
        }
        if (retried) {
            write(run.retryState(), out);
        }
    }

    static OffsetRun readRun(long base, BinaryReader in) {
        long head = in.varintAsLong();
        int length = (head & HAS_LENGTH) == 0 ? 1 : in.varintAsInt();
        return new OffsetRun(
                base + (head >> 2), length, (head & HAS_RETRY_STATE) == 0 ? RetryState.FRESH : readRetryState(in));
    }

    static void write(RetryState retryState, BinaryWriter out) {
        out.varint((long) retryState.failures() << 4
                | (long) retryState.crashes() << 2
                | (retryState.running() ? 2 : 0)
                | (retryState.notBefore() > 0 ? 1 : 0));
        if (retryState.notBefore() > 0) {
            out.varint((retryState.notBefore() + 999) / 1000);
        }
    }

    static RetryState readRetryState(BinaryReader in) {
        int bits = in.varintAsInt();
        return new RetryState(
                bits >> 4, bits >> 2 & 3, (bits & 2) != 0, (bits & 1) == 0 ? 0 : in.varint(1L << 40) * 1000);
    }

    static void write(BacklogStart backlog, long base, BinaryWriter out) {
        out.varint((backlog.start() - base) << 2 | KINDS.indexOf(backlog.kind()));
        LaneContents contents = backlog.contents();
        if (contents == null) {
            out.fixedLong(backlog.hash());
            return;
        }
        LaneId lane = contents.lane();
        out.varint(PRIORITIES.indexOf(lane.priority()) << 2
                | (lane.group() == null ? 0 : HAS_GROUP)
                | (contents.keyed() ? HAS_KEYS : 0));
        Optional.ofNullable(lane.group()).ifPresent(out::text);
        out.text(lane.name());
        out.varint(contents.tasks());
        out.varint(contents.last() - backlog.start());
    }

    static BacklogStart readBacklog(long base, BinaryReader in) {
        long head = in.varintAsLong();
        BacklogKind kind = KINDS.get((int) (head & 3));
        long start = base + (head >> 2);
        if (kind != BacklogKind.LANE) {
            return new BacklogStart(kind, in.fixedLong(), start);
        }
        int flags = (int) in.varint(4L * PRIORITIES.size() - 1);
        LaneId lane = new LaneId(PRIORITIES.get(flags >> 2), (flags & HAS_GROUP) == 0 ? null : in.text(), in.text());
        return BacklogStart.of(
                start, new LaneContents(lane, (flags & HAS_KEYS) != 0, in.varintAsLong(), start + in.varintAsLong()));
    }
}
