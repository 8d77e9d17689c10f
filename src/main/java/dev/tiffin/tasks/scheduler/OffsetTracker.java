package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import dev.tiffin.tasks.checkpoint.CheckpointJournal;
import dev.tiffin.tasks.checkpoint.CheckpointPointer;
import dev.tiffin.tasks.checkpoint.CommitDraft;
import dev.tiffin.tasks.checkpoint.LaneId;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.scheduler.PartitionBuffer.BufferLimits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of one partition's tasks are unfinished, for as long as this node owns it. Each that has been read is in memory
 * ({@link PartitionBuffer}), evicted from it ({@link EvictedTasks}), or left in Kafka with the rest of its key or lane
 * ({@link DeferredBacklogs}). The frontier is the first offset that no owner has read. A catch-up read fetches records
 * below it again.
 */
public final class OffsetTracker {
    /** More backlogs than this never fit a commit's metadata, so it isn't tried. */
    private static final int MAX_INLINE_BACKLOGS = OffsetCommit.MAX_METADATA / 12;

    /** A large checkpoint is written whole again only after this many commits' worth of deltas, at the least. */
    private static final int MIN_CHAIN_COMMITS = 64;

    /** After a crash, long enough to start again whatever had started since the last commit. */
    private static final long SUSPECT_AFTER_CRASH_MS = 3000;

    private final PartitionBuffer buffer;
    private final BufferLimits limits;
    private final String name;
    private final EvictedTasks evicted;
    private final LaneBacklogs laneBacklogs;
    private final DeferredBacklogs backlogs;
    private final CheckpointJournal journal;
    /** Unfinished tasks that the last owner had read, and this one hasn't yet. */
    private final NavigableMap<Long, RetryState> expected = new TreeMap<>();

    private long position;
    private long frontier;
    /** Which of the four needs for a catch-up read was asked last. */
    private int catchUpTurn;

    private boolean unwritable;
    /** As {@link NodePressure#olderNodes}: the checkpoint must fit a commit's metadata. */
    private boolean olderNodes;
    /** The last checkpoint nearly filled a commit's metadata, and may still grow as finishing tasks split its runs. */
    private boolean nearlyFull;

    private boolean changed;
    private boolean ranInNode;
    private boolean ranInNodeCommitted;
    private long suspectUntil;
    /** Tasks that are running or having an outcome stored. */
    private int busy;

    private boolean draining;
    private boolean closed;

    /** From when to when the broker vouches that the partition is this node's. */
    private long confirmedAt;

    private long confirmedUntil;
    private boolean awaitsConfirmation;

    /** {@code name} tells the partition from the queue's others, and {@code partitions} is how many the queue has. */
    public OffsetTracker(String name, Checkpoint checkpoint, int partitions) {
        this(name, checkpoint, BufferLimits.of(partitions));
    }

    OffsetTracker(String name, Checkpoint checkpoint, BufferLimits limits) {
        this.name = name;
        this.limits = limits;
        this.buffer = new PartitionBuffer(limits);
        this.journal = new CheckpointJournal((long) MIN_CHAIN_COMMITS * limits.maxMetadata());
        this.evicted = new EvictedTasks(this, buffer, journal, checkpoint.evicted());
        this.laneBacklogs = new LaneBacklogs(this, journal, checkpoint);
        this.backlogs = new DeferredBacklogs(this, buffer, evicted, laneBacklogs, journal, checkpoint);
        this.position = checkpoint.offset();
        this.frontier = checkpoint.frontier();
        this.ranInNode = checkpoint.ranInNode();
        this.suspectUntil = ranInNode ? Long.MAX_VALUE : 0;
        checkpoint.runs().forEach(run -> run.forEach(expected::put));
        if (!mayFitInline()) {
            // Opening walks the whole checkpoint, so it is done here, off the event loop, and not at the first commit.
            journal.open(checkpoint(0));
        }
    }

    /** The scheduler calls it before anything is read. */
    void joinLanes(Lanes lanes) {
        buffer.joinLanes(lanes);
        laneBacklogs.joinLanes(lanes);
    }

    /** Takes the next record in order. One that was taken before is ignored. Returns it if it is free to run. */
    @Nullable
    PendingTask read(FetchedTask record, LaneAdmission admission) {
        long offset = record.offset();
        if (offset < position) {
            return null;
        }
        position = offset + 1;
        changed = true;
        if (!expected.isEmpty()) {
            expected.headMap(offset).clear();
        }
        if (offset < frontier) {
            RetryState retryState = expected.remove(offset);
            if (retryState != null) {
                return addToBuffer(record, retryState, false);
            }
            laneBacklogs.indexKeyIfHeld(record);
            return null;
        }
        frontier = position;
        return backlogs.defer(record, admission) ? null : addToBuffer(record, RetryState.FRESH, false);
    }

    /** The next offset that matters. The reader may skip to it. */
    public long nextWantedOffset() {
        long next = Math.min(expected.isEmpty() ? frontier : expected.firstKey(), laneBacklogs.firstKeyed());
        return Math.max(position, next);
    }

    /** Whether it is still reading what the last owner left unfinished. */
    private boolean recovering() {
        return position < frontier && nextWantedOffset() < frontier;
    }

    /** A catch-up read counts only below this. Up to here, it is known which keys the lanes' backlogs hold. */
    private long catchUpLimit() {
        return recovering() ? position : frontier;
    }

    /**
     * Where a catch-up read should start, if one is needed. Tasks that an operator has ended go first, and the other needs
     * take turns. Each flag says whether tasks of its kind are wanted.
     */
    OptionalLong nextCatchUp(boolean ofEvicted, boolean ofKeys, boolean ofLanes, long now) {
        if (backlogs.size() + evicted.size() == 0 || draining) {
            return OptionalLong.empty();
        }
        if (recovering()) {
            return ofLanes ? backlogs.nextLaneRead(position) : OptionalLong.empty();
        }
        OptionalLong from = evicted.nextReadToEnd();
        for (int tried = 0; tried < 4 && from.isEmpty(); tried++) {
            catchUpTurn = (catchUpTurn + 1) % 4;
            from = switch (catchUpTurn) {
                case 0 -> evicted.nextInspection();
                case 1 -> ofEvicted ? evicted.nextDueRead(now) : from;
                case 2 -> ofKeys ? backlogs.nextKeyRead() : from;
                default -> ofLanes ? backlogs.nextLaneRead(frontier) : from;
            };
        }
        return from;
    }

    /** {@code free} gets each task that is free to run, or with an outcome must end without running. */
    void catchUp(
            CatchUpRead whole,
            QueueSpec queue,
            LaneAdmission admission,
            BiConsumer<PendingTask, @Nullable TaskOutcome> free) {
        if (whole.from() >= catchUpLimit()) {
            return;
        }
        CatchUpRead read = whole.below(catchUpLimit());
        changed = true;
        evicted.catchUp(read, queue, free).forEach(deleted -> backlogs.finished(deleted.keyHash()));
        backlogs.catchUp(read, frontier, admission, (record, fromKeyBacklog) -> {
            PendingTask pending = addToBuffer(record, RetryState.FRESH, fromKeyBacklog);
            if (pending != null) {
                free.accept(pending, null);
            }
        });
    }

    /** Reads every evicted task once, to end those that a purge has covered. */
    void inspectEvicted() {
        evicted.inspectAll();
    }

    /** As {@link EvictedTasks#requestEnd}, for the evicted tasks with this id and {@code ref}. Returns their offsets. */
    List<Long> endEvicted(String id, @Nullable String ref, Function<PendingTask, @Nullable TaskOutcome> end) {
        List<Long> offsets = evicted.offsetsOf(id).stream()
                .filter(offset -> matchesRef(ref, offset))
                .toList();
        offsets.forEach(offset -> evicted.requestEnd(offset, end));
        return offsets;
    }

    /**
     * For a task that is about to wait. If it is to sleep or its name is blocked, and too many such are in memory, it
     * leaves memory with all that waits behind it. Returns whether it has.
     */
    boolean evictIfCrowded(PendingTask pending, Predicate<String> blockedNames, long now) {
        // Until all that is expected has been read, a key's line may be incomplete.
        if (draining || olderNodes || pending.backFromEviction || !expected.isEmpty()) {
            return false;
        }
        boolean sleeps = pending.notBefore > now;
        boolean evict = sleeps
                ? !buffer.hasRoomToSleep()
                : buffer.nameIsFull(pending.nameHash) && blockedNames.test(pending.task.name());
        if (pending.task.key() != null && (evict || (sleeps && buffer.poolLeft() <= 0))) {
            backlogs.deferBehindFirst(pending.keyHash);
        }
        if (evict) {
            setState(pending, PendingTask.State.EVICTED);
            buffer.remove(pending);
            evicted.add(pending);
        }
        return evict;
    }

    /** Gives back to Kafka what waits behind the tasks that haven't finished since the last call. */
    void deferStalledLines() {
        if (expected.isEmpty() && !draining && !olderNodes) {
            buffer.stalledLines().forEach(key -> {
                backlogs.deferBehindFirst(key);
                changed = true;
            });
        }
    }

    private @Nullable PendingTask addToBuffer(FetchedTask record, RetryState retryState, boolean fromKeyBacklog) {
        PendingTask pending = new PendingTask(this, record, retryState);
        pending.fromKeyBacklog = fromKeyBacklog;
        return buffer.add(pending) ? pending : null;
    }

    /** Every change of a task's state goes through here. Returns the task that a finished one frees. */
    @Nullable
    PendingTask setState(PendingTask pending, PendingTask.State next) {
        count(pending, -1);
        pending.enter(next);
        count(pending, 1);
        changed = true;
        if (next != PendingTask.State.FINISHED) {
            return null;
        }
        PendingTask freed = buffer.remove(pending);
        backlogs.finished(pending.keyHash);
        return freed;
    }

    private void count(PendingTask pending, int sign) {
        switch (pending.state) {
            case READY -> buffer.countReady(pending, sign);
            case SLEEPING -> buffer.countAsleep(pending, sign);
            case RUNNING, STORING_OUTCOME -> busy += sign;
            default -> {}
        }
    }

    /** Notes that a task is to run in the node's own JVM. Returns whether a commit must say so before it does. */
    boolean markRunningInNode(PendingTask pending, long now) {
        suspectUntil = Math.min(suspectUntil, now + SUSPECT_AFTER_CRASH_MS);
        pending.startInNode(now < suspectUntil);
        ranInNode = true;
        return pending.crashes > 0 || !ranInNodeCommitted;
    }

    /** What to commit now, if anything has changed since the last time. */
    public Optional<CommitDraft> takeCommit(long now) {
        if (!changed) {
            return Optional.empty();
        }
        changed = false;
        nearlyFull = true;
        laneBacklogs.journalChanges();
        if (mayFitInline()) {
            OffsetCommit commit = OffsetCommit.of(checkpoint(now));
            if (commit.metadata().length() > limits.deferLinesAt()
                    && expected.isEmpty()
                    && backlogs.deferLongLines(limits.keyFloor())) {
                commit = OffsetCommit.of(checkpoint(now));
            }
            int max = limits.maxMetadata();
            nearlyFull = commit.metadata().length() > max * 3 / 4;
            if (olderNodes && commit.metadata().length() > max) {
                commit = OffsetCommit.withFewerRetries(checkpoint(now), max);
            }
            // A checkpoint that has grown large stays so until it fits with room to spare.
            if (commit.metadata().length() <= (journal.isOpen() && !olderNodes ? limits.deferLinesAt() : max)) {
                journal.close();
                unwritable = false;
                return Optional.of(commit);
            }
        }
        return Optional.of(largeCommit(now));
    }

    private boolean mayFitInline() {
        return evicted.size() == 0 && backlogs.size() <= MAX_INLINE_BACKLOGS;
    }

    private CommitDraft largeCommit(long now) {
        List<OffsetRun> runs = runs(now);
        long first = Math.min(runs.isEmpty() ? frontier : runs.get(0).start(), evicted.firstOffset());
        CheckpointPointer.Summary summary = new CheckpointPointer.Summary(
                Math.min(first, backlogs.firstStart()),
                frontier,
                backlogs.deferred(),
                unfinished(),
                mayBeRunningInNode(),
                backlogs.mayHoldFlowTasks());
        if (!journal.isOpen()) {
            // This is cheap enough for the event loop: the checkpoint still fitted the last commit's metadata.
            journal.open(checkpoint(now));
        }
        return journal.draft(summary, runs, evicted.size(), backlogs.size());
    }

    /** After a failed write the next one is whole, and until that succeeds no new task is read. */
    public void checkpointWritten(boolean succeeded) {
        unwritable = !succeeded;
        if (!succeeded) {
            journal.writeFailed();
            changed = true;
        }
    }

    public void committed(OffsetCommit commit) {
        if (ranInNode && !ranInNodeCommitted) {
            ranInNodeCommitted = commit.pointer()
                    .map(pointer -> pointer.summary().ranInNode())
                    .orElseGet(() -> commit.checkpoint().ranInNode());
        }
    }

    public void commitFailed() {
        changed = true;
    }

    Checkpoint checkpoint(long now) {
        return new Checkpoint(
                frontier,
                runs(now),
                evicted.all(),
                backlogs.starts(),
                backlogs.deferred(),
                mayBeRunningInNode(),
                backlogs.mayHoldFlowTasks());
    }

    private List<OffsetRun> runs(long now) {
        List<OffsetRun> runs = new ArrayList<>();
        // All that is in memory lies below all that is expected.
        buffer.tasks().forEach(pending -> OffsetRun.extend(runs, pending.offset, pending.retryState(now)));
        expected.forEach((offset, retryState) -> OffsetRun.extend(runs, offset, retryState));
        return runs;
    }

    private boolean mayBeRunningInNode() {
        boolean handedOver = draining && idle();
        return ranInNode && !handedOver;
    }

    /** What keeps it from reading new tasks, if anything does. */
    @Nullable
    FetchPauseReason readLimit(int maxWeight) {
        if (recovering()) {
            return null;
        }
        if (unwritable) {
            return FetchPauseReason.CHECKPOINT;
        }
        if (olderNodes && (nearlyFull || backlogs.isFull())) {
            return FetchPauseReason.OLDER_NODES;
        }
        if (backlogs.areLanesFull()) {
            return FetchPauseReason.LANES;
        }
        return backlogs.isFull()
                ? FetchPauseReason.STUCK_KEYS
                : buffer.weight() >= maxWeight ? FetchPauseReason.MEMORY : null;
    }

    /** Its keys' backlogs and evicted tasks, each of which takes a little memory. */
    int stuckEntries() {
        return backlogs.stuckEntries();
    }

    int laneBacklogWeight() {
        return (int) (laneBacklogs.bytes() >> 10);
    }

    int lanePool() {
        return limits.lanePool();
    }

    /** For the bounds on what each key and name holds. */
    PartitionBuffer buffer() {
        return buffer;
    }

    Map<LaneId, Long> inKeyBacklogs() {
        return backlogs.behindKeys();
    }

    /** Whether every record below this offset has been read. */
    boolean hasRead(long end) {
        return frontier >= end && !recovering();
    }

    int weight() {
        return buffer.weight();
    }

    int returnedWeight() {
        return buffer.returnedWeight();
    }

    int blockedWeight(List<String> blockedNames) {
        return buffer.blockedWeight(blockedNames);
    }

    boolean hasEvicted() {
        return evicted.size() > 0;
    }

    Collection<SchedulerView.RunningTask> oldestEvicted() {
        return evicted.oldestRetrying();
    }

    void setPressure(NodePressure pressure) {
        // The last commit may be a pointer that it can do without, or lack retries that it can now hold.
        changed |= olderNodes != pressure.olderNodes();
        olderNodes = pressure.olderNodes();
        buffer.setNodeIsFull(pressure.memoryFull());
        backlogs.setPressure(pressure);
    }

    /** Returns whether a task may start now. If not, the tracker waits for the broker to confirm its owner. */
    boolean mayStart(long now) {
        // A clock that was set back must not lengthen a confirmation.
        boolean confirmed = confirmedAt <= now && now < confirmedUntil;
        awaitsConfirmation |= !confirmed;
        return confirmed;
    }

    void confirm(long at, long until) {
        confirmedAt = at;
        confirmedUntil = until;
        awaitsConfirmation = false;
    }

    /** Whether a task would start if the broker confirmed that the partition is still this node's. */
    public boolean awaitsConfirmation() {
        return awaitsConfirmation && !draining;
    }

    /** Names the task at this offset, and no other of the queue. */
    public String ref(long offset) {
        return name + ":" + offset;
    }

    /** With no {@code ref}, every offset does. */
    boolean matchesRef(@Nullable String ref, long offset) {
        return ref == null || ref.equals(ref(offset));
    }

    /** For a task that has been in memory. */
    public boolean hasFinished(long offset) {
        return !buffer.has(offset) && !evicted.has(offset);
    }

    void drain() {
        if (!draining) {
            changed = true;
            draining = true;
            buffer.leaveLanes();
            laneBacklogs.leaveLanes();
        }
    }

    void close() {
        draining = true;
        closed = true;
    }

    /** No more of its tasks will start here. */
    boolean draining() {
        return draining;
    }

    /** It is no longer this node's. */
    public boolean closed() {
        return closed;
    }

    public boolean idle() {
        return busy == 0;
    }

    public boolean changed() {
        return changed;
    }

    /** The unfinished tasks that have been read, in memory or not. */
    long unfinished() {
        return buffer.tasks().size() + expected.size() + evicted.size() + backlogs.deferred();
    }
}
