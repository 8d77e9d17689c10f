package dev.tiffin.tasks.scheduler;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogKind;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.CheckpointJournal;
import dev.tiffin.tasks.checkpoint.LaneId;
import dev.tiffin.tasks.model.FetchedTask;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The backlogs of a partition's lanes, of which there may be very many, and the keys that they hold. */
final class LaneBacklogs {
    /** About what a backlog takes, with its cursor and its part of its lane. */
    private static final int BACKLOG_BYTES = 400;
    /** Up to this many, each read looks for those that have run out. */
    private static final int FEW = 256;

    private final OffsetTracker tracker;
    private final CheckpointJournal journal;
    private final Map<Long, LaneBacklog> byHash = new LinkedHashMap<>();
    private final LaneCursors cursors = new LaneCursors();
    private final LaneKeyIndex keys = new LaneKeyIndex();
    private final Set<LaneBacklog> changed = new LinkedHashSet<>();
    /** During a read: the weight that each backlog has brought into memory. */
    private final Map<LaneBacklog, Integer> taken = new HashMap<>();

    private final long firstKeyed;
    /** Null until the partition is assigned. */
    private @Nullable Lanes lanes;

    private boolean olderNodes;

    LaneBacklogs(OffsetTracker tracker, CheckpointJournal journal, Checkpoint checkpoint) {
        this.tracker = tracker;
        this.journal = journal;
        List<BacklogStart> stored = checkpoint.backlogs().stream()
                .filter(backlog -> backlog.kind() != BacklogKind.KEY)
                .toList();
        stored.forEach(
                start -> byHash.put(start.hash(), new LaneBacklog(tracker, cursors, start, checkpoint.frontier())));
        this.firstKeyed = stored.stream()
                .filter(BacklogStart::hasKeys)
                .mapToLong(BacklogStart::start)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    void joinLanes(Lanes ofQueue) {
        lanes = ofQueue;
        for (LaneBacklog backlog : byHash.values()) {
            if (backlog.id != null) {
                backlog.lane = ofQueue.add(backlog, backlog.id);
            } else {
                // Only its first record can say which lane it is.
                backlog.setQuota(1);
            }
        }
    }

    /** As {@link NodePressure#olderNodes}. */
    void setOlderNodes(boolean any) {
        olderNodes = any;
    }

    void leaveLanes() {
        byHash.values().forEach(this::leaveLane);
    }

    private void leaveLane(LaneBacklog backlog) {
        if (backlog.lane != null) {
            requireNonNull(lanes).remove(backlog, backlog.lane);
            backlog.lane = null;
        }
    }

    /** The backlog that holds the task, if any does. */
    @Nullable
    LaneBacklog covering(FetchedTask record) {
        if (byHash.isEmpty()) {
            return null;
        }
        LaneId id = LaneId.of(record.task());
        LaneBacklog backlog = byHash.get(id.hash());
        if (backlog == null || backlog.start() > record.offset()) {
            return null;
        }
        identify(backlog, id);
        return backlog;
    }

    private void identify(LaneBacklog backlog, LaneId id) {
        if (backlog.id == null) {
            backlog.lane = requireNonNull(lanes).add(backlog, id);
            backlog.id = backlog.lane.id;
        }
    }

    /** For a task at the frontier. Returns whether its lane has a backlog, which then holds it too. */
    boolean appendIfAny(FetchedTask record) {
        LaneBacklog backlog = covering(record);
        if (backlog != null) {
            append(backlog, record);
        }
        return backlog != null;
    }

    /** Leaves the lane's tasks in Kafka from this one on. */
    void begin(FetchedTask record) {
        LaneId id = LaneId.of(record.task());
        LaneBacklog backlog = new LaneBacklog(tracker, cursors, id.hash(), record);
        byHash.put(backlog.hash, backlog);
        identify(backlog, id);
        append(backlog, record);
    }

    private void append(LaneBacklog backlog, FetchedTask record) {
        backlog.append(record);
        changed.add(backlog);
        indexKey(backlog, record);
    }

    /** For a record that the last owner had read. */
    void indexKeyIfHeld(FetchedTask record) {
        LaneBacklog backlog = record.task().key() == null ? null : covering(record);
        if (backlog != null) {
            indexKey(backlog, record);
        }
    }

    private void indexKey(LaneBacklog backlog, FetchedTask record) {
        if (record.task().key() != null) {
            keys.add(Checkpoint.keyHash(record.task()), backlog, record.offset());
        }
    }

    /** As {@link LaneKeyIndex#holder}. */
    @Nullable
    LaneBacklog keyHolder(long key, long offset, Predicate<LaneBacklog> which) {
        return keys.holder(key, offset, which);
    }

    OptionalLong nextRead(long limit) {
        return byHash.isEmpty() ? OptionalLong.empty() : cursors.nextRead(limit);
    }

    /** Every backlog within the read moves along with it, until it is stopped. */
    void beginRead(CatchUpRead read) {
        cursors.advance(read.from(), read.to());
    }

    /** The task leaves the backlog, for memory or else for its key's backlog. */
    void removeFirst(LaneBacklog backlog, FetchedTask record, boolean intoMemory) {
        int weight = intoMemory ? record.task().weight() : 0;
        backlog.removeFirst(record);
        backlog.setQuota(backlog.quota() - weight);
        taken.merge(backlog, weight, Integer::sum);
        if (record.task().key() != null) {
            keys.taskRemoved();
        }
    }

    void stopAt(LaneBacklog backlog, FetchedTask record) {
        if (backlog.start() != record.offset()) {
            changed.add(backlog);
        }
        backlog.stopAt(record);
    }

    /** With {@code checkAll}, backlogs may have run out that had no task in the read. */
    void endRead(boolean checkAll) {
        taken.forEach((backlog, weight) -> {
            changed.add(backlog);
            // Another read would bring much more than is left.
            backlog.setQuota(backlog.quota() < weight ? 0 : backlog.quota());
        });
        (checkAll || byHash.size() <= FEW ? byHash.values() : taken.keySet())
                .stream().filter(LaneBacklog::isEmpty).toList().forEach(this::end);
        taken.clear();
        if (byHash.isEmpty() && keys.slots() > 0) {
            keys.clear();
        }
    }

    private void end(LaneBacklog backlog) {
        journal.backlogEnded(backlog.toStart(false));
        backlog.end();
        leaveLane(backlog);
        byHash.remove(backlog.hash);
        changed.remove(backlog);
    }

    /** A backlog changes with every task, so the journal hears of it only once for each commit. */
    void journalChanges() {
        if (journal.isOpen()) {
            changed.forEach(backlog -> journal.backlogMoved(toStart(backlog)));
        }
        changed.clear();
    }

    Stream<BacklogStart> starts() {
        return byHash.values().stream().map(this::toStart);
    }

    /** A lane that is only a name keeps the first release's form while that may take the partition over. */
    private BacklogStart toStart(LaneBacklog backlog) {
        LaneId id = backlog.id;
        boolean forOlderNodes = olderNodes && id != null && id.priority() == Priority.NORMAL && id.group() == null;
        return backlog.toStart(!forOlderNodes && (lanes == null || lanes.readsAhead()));
    }

    /** From where a new owner must read every record, to learn which keys the backlogs hold. */
    long firstKeyed() {
        return firstKeyed;
    }

    long firstStart() {
        return byHash.values().stream().mapToLong(LaneBacklog::start).min().orElse(Long.MAX_VALUE);
    }

    int size() {
        return byHash.size();
    }

    long bytes() {
        return (long) byHash.size() * BACKLOG_BYTES + (long) keys.slots() * LaneKeyIndex.SLOT_BYTES;
    }
}
