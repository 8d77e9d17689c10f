package dev.tiffin.tasks.checkpoint;

import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogId;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.Checkpoint.EvictedTask;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Gathers what has changed since a large checkpoint was last written, so that a commit costs what changed and not what
 * is stuck. Evicted tasks and backlogs report their changes. The rest is small, and is compared.
 */
public final class CheckpointJournal {
    /** What a record costs beside its delta. */
    private static final int RECORD_BYTES = 100;

    private final long minChainBytes;
    private final NavigableMap<Long, Optional<EvictedTask>> changedTasks = new TreeMap<>();
    private final Map<BacklogId, BacklogStart> movedBacklogs = new HashMap<>();
    private final Map<BacklogId, BacklogStart> endedBacklogs = new HashMap<>();
    private Map<Long, RetryState> writtenTasks = Map.of();
    private long deltaBytes;
    private boolean open;
    private boolean needsNewChain;
    private EncodedCheckpoint encoded = new EncodedCheckpoint();

    public CheckpointJournal(long minChainBytes) {
        this.minChainBytes = minChainBytes;
    }

    public void evicted(EvictedTask task) {
        if (open) {
            changedTasks.put(task.offset(), Optional.of(task));
        }
    }

    public void noLongerEvicted(long offset) {
        if (open) {
            changedTasks.put(offset, Optional.empty());
        }
    }

    public void backlogMoved(BacklogStart backlog) {
        if (open) {
            movedBacklogs.put(backlog.id(), backlog);
        }
    }

    public void backlogEnded(BacklogStart backlog) {
        if (open) {
            movedBacklogs.remove(backlog.id());
            endedBacklogs.put(backlog.id(), backlog);
        }
    }

    public boolean isOpen() {
        return open;
    }

    /** For a closed journal: gathers changes to this checkpoint from now on. */
    public void open(Checkpoint checkpoint) {
        open = true;
        needsNewChain = true;
        takeDelta(checkpoint.runs());
        encoded.add(CheckpointDelta.whole(checkpoint).encode());
    }

    public void close() {
        if (open) {
            open = false;
            encoded = new EncodedCheckpoint();
            writtenTasks = Map.of();
            forgetChanges();
        }
    }

    /** The chain may lack the last delta, so the next write is whole. */
    public void writeFailed() {
        needsNewChain = true;
    }

    /**
     * The next write, given the tasks in memory, and how many evicted tasks and backlogs there are.
     * Once the deltas outweigh the checkpoint it is written whole, which at most doubles what is written.
     */
    public CommitDraft.AfterWrite draft(
            CheckpointPointer.Summary summary, List<OffsetRun> runs, int evicted, int backlogs) {
        long wholeBytes = CheckpointDelta.roughBytes(runs.size(), evicted, backlogs);
        CheckpointDelta delta = takeDelta(runs);
        byte[] bytes = delta.roughBytes() == 0 ? new byte[0] : delta.encode();
        encoded.add(bytes);
        if (needsNewChain || deltaBytes > Math.max(minChainBytes, wholeBytes)) {
            needsNewChain = false;
            deltaBytes = 0;
            return new CommitDraft.AfterWrite(summary, encoded::merge, true);
        }
        return new CommitDraft.AfterWrite(summary, () -> bytes, false);
    }

    private CheckpointDelta takeDelta(List<OffsetRun> runs) {
        Map<Long, RetryState> tasks = new HashMap<>();
        List<OffsetRun> changedRuns = new ArrayList<>();
        for (OffsetRun run : runs) {
            run.forEach((offset, retryState) -> {
                tasks.put(offset, retryState);
                if (!retryState.equals(writtenTasks.get(offset))) {
                    OffsetRun.extend(changedRuns, offset, retryState);
                }
            });
        }
        NavigableSet<Long> removed = new TreeSet<>();
        writtenTasks.keySet().stream()
                .filter(offset -> !tasks.containsKey(offset))
                .forEach(removed::add);
        List<EvictedTask> evicted = new ArrayList<>();
        changedTasks.forEach((offset, task) -> {
            if (task.isPresent()) {
                evicted.add(task.get());
            } else if (!tasks.containsKey(offset) || !writtenTasks.containsKey(offset)) {
                // One that was evicted and came back between two writes stays as it was written.
                removed.add(offset);
            }
        });

        CheckpointDelta delta = new CheckpointDelta(
                List.copyOf(removed),
                List.copyOf(endedBacklogs.values()),
                changedRuns,
                evicted,
                List.copyOf(movedBacklogs.values()));
        deltaBytes += delta.roughBytes() == 0 ? 0 : delta.roughBytes() + RECORD_BYTES;
        writtenTasks = tasks;
        forgetChanges();
        return delta;
    }

    private void forgetChanges() {
        changedTasks.clear();
        movedBacklogs.clear();
        endedBacklogs.clear();
    }
}
