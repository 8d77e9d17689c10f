package dev.tiffin.tasks.checkpoint;

import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogId;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.Checkpoint.EvictedTask;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A change to a large checkpoint. What it removes goes before what it adds or replaces. Tasks are listed by offset.
 * docs/formats.md gives the layout.
 */
public record CheckpointDelta(
        List<Long> removedTasks,
        List<BacklogStart> endedBacklogs,
        List<OffsetRun> runs,
        List<EvictedTask> evicted,
        List<BacklogStart> backlogs) {
    private static final int VERSION = 1;

    static CheckpointDelta whole(Checkpoint checkpoint) {
        return new CheckpointDelta(
                List.of(), List.of(), checkpoint.runs(), checkpoint.evicted(), checkpoint.backlogs());
    }

    long roughBytes() {
        return roughBytes(removedTasks.size() + runs.size(), evicted.size(), endedBacklogs.size() + backlogs.size());
    }

    static long roughBytes(int tasks, int evictedTasks, int backlogs) {
        return 3L * tasks + 24L * evictedTasks + 12L * backlogs;
    }

    byte[] encode() {
        BinaryWriter out = new BinaryWriter();
        out.varint(VERSION);
        out.varint(removedTasks.size());
        long position = 0;
        for (long offset : removedTasks) {
            out.varint(offset - position);
            position = offset;
        }
        write(endedBacklogs, out);
        out.varint(runs.size());
        position = 0;
        for (OffsetRun run : runs) {
            CheckpointFieldCodec.write(run, position, out);
            position = run.end();
        }
        out.varint(evicted.size());
        position = 0;
        for (EvictedTask task : evicted) {
            out.varint(task.offset() - position);
            CheckpointFieldCodec.write(task.retryState(), out);
            out.fixedLong(task.keyHash());
            out.fixedLong(task.idHash());
            position = task.offset();
        }
        write(backlogs, out);
        return out.bytes();
    }

    private static void write(List<BacklogStart> backlogs, BinaryWriter out) {
        out.varint(backlogs.size());
        backlogs.forEach(backlog -> CheckpointFieldCodec.write(backlog, 0, out));
    }

    /**
     * The checkpoint that a chain's deltas, one after another, add up to. There is none if they are damaged, of a later
     * version, or don't agree with the commit's summary.
     */
    public static Optional<Checkpoint> replay(byte[] deltas, CheckpointPointer.Summary summary) {
        try {
            CheckpointDelta all = sum(deltas);
            Checkpoint checkpoint = new Checkpoint(
                    summary.frontier(),
                    all.runs,
                    all.evicted,
                    all.backlogs,
                    summary.deferred(),
                    summary.ranInNode(),
                    summary.defersFlowTasks());
            boolean agrees = checkpoint.offset() == summary.offset()
                    && checkpoint.unfinished(summary.frontier()) == summary.unfinished();
            return agrees ? Optional.of(checkpoint) : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** The one delta that does to an empty checkpoint what these do, one after another. */
    static CheckpointDelta sum(byte[] deltas) {
        Map<Long, RetryState> tasks = new TreeMap<>();
        Map<Long, EvictedTask> evicted = new TreeMap<>();
        Map<BacklogId, BacklogStart> backlogs = new HashMap<>();
        for (BinaryReader in = new BinaryReader(deltas); in.remaining() > 0; ) {
            if (in.varintAsInt() != VERSION) {
                throw new IllegalArgumentException("it is of a later version");
            }
            long position = 0;
            for (int count = in.varintAsInt(); count > 0; count--) {
                position += in.varintAsLong();
                tasks.remove(position);
                evicted.remove(position);
            }
            for (int count = in.varintAsInt(); count > 0; count--) {
                backlogs.remove(CheckpointFieldCodec.readBacklog(0, in).id());
            }
            position = 0;
            for (int count = in.varintAsInt(); count > 0; count--) {
                OffsetRun run = CheckpointFieldCodec.readRun(position, in);
                if ((long) tasks.size() + run.length() > OffsetCommit.MAX_TASKS) {
                    throw new IllegalArgumentException("the runs are out of range");
                }
                run.forEach(tasks::put);
                position = run.end();
            }
            position = 0;
            for (int count = in.varintAsInt(); count > 0; count--) {
                position += in.varintAsLong();
                RetryState retryState = CheckpointFieldCodec.readRetryState(in);
                evicted.put(position, new EvictedTask(position, retryState, in.fixedLong(), in.fixedLong()));
            }
            for (int count = in.varintAsInt(); count > 0; count--) {
                BacklogStart backlog = CheckpointFieldCodec.readBacklog(0, in);
                backlogs.put(backlog.id(), backlog);
            }
        }
        List<OffsetRun> runs = new ArrayList<>();
        tasks.forEach((offset, retryState) -> OffsetRun.extend(runs, offset, retryState));
        return new CheckpointDelta(
                List.of(), List.of(), runs, List.copyOf(evicted.values()), List.copyOf(backlogs.values()));
    }
}
