package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogKind;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.CheckpointJournal;
import dev.tiffin.tasks.checkpoint.LaneId;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.scheduler.KeyBacklogIndex.KeyBacklog;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a partition's tasks stay in Kafka instead of memory, and takes them back from catch-up reads. Such a
 * task is deferred. A backlog here is all the deferred tasks of one key or of one lane, and is kept as the offset of the
 * first, so it takes the same memory however long it grows. If both cover a task, it leaves its lane's first.
 */
final class DeferredBacklogs {
    /**
     * For keys that are only busy, and for the lanes of a queue that doesn't read ahead. A backlog has its tasks read
     * twice, so only stuck keys get more.
     */
    private static final int MAX_UNSTUCK = 128;
    /** Keys' backlogs and evicted tasks together, for one partition. */
    private static final int MAX_ENTRIES = 2_000_000;
    /** What a partition may have even when others have used up the node's room. */
    private static final int ENTRIES_FLOOR = 1024;

    private static final long MAX_LANE_BYTES = 128 << 20;
    private static final long LANE_BYTES_FLOOR = 256 << 10;
    private static final long STALLED_RETRY_MS = 1000;

    private final OffsetTracker tracker;
    private final PartitionBuffer buffer;
    private final EvictedTasks evicted;
    private final KeyBacklogIndex ofKeys;
    private final LaneBacklogs ofLanes;
    /** For operators: what this owner has put in keys' backlogs. */
    private final Map<LaneId, Long> behindKeys = new HashMap<>();

    private @Nullable Scan scan;
    private long deferred;
    /** No deferred task with a flow lies past this offset. */
    private long lastFlowTask;

    private NodePressure pressure = NodePressure.NONE;

    /** One catch-up read while it is being applied, with the keys' backlogs that it has touched or stopped. */
    private record Scan(CatchUpRead read, LaneAdmission admission, Set<KeyBacklog> touched, Set<KeyBacklog> stopped) {
        /** Whether the backlog moves along with the read. */
        boolean carries(KeyBacklog ofKey) {
            return ofKey.position() >= read.from() && ofKey.position() < read.to() && !stopped.contains(ofKey);
        }
    }

    DeferredBacklogs(
            OffsetTracker tracker,
            PartitionBuffer buffer,
            EvictedTasks evicted,
            LaneBacklogs ofLanes,
            CheckpointJournal journal,
            Checkpoint checkpoint) {
        this.tracker = tracker;
        this.buffer = buffer;
        this.evicted = evicted;
        this.ofKeys = new KeyBacklogIndex(journal);
        this.ofLanes = ofLanes;
        this.deferred = checkpoint.deferred();
        this.lastFlowTask = checkpoint.defersFlowTasks() ? checkpoint.frontier() - 1 : -1;
        for (BacklogStart stored : checkpoint.backlogs()) {
            if (stored.kind() == BacklogKind.KEY) {
                deferKeyFrom(stored.hash(), stored.start(), false).holds(checkpoint.frontier() - 1);
            }
        }
    }

    void setPressure(NodePressure latest) {
        pressure = latest;
        ofLanes.setOlderNodes(latest.olderNodes());
    }

    /** Returns whether a task at the frontier stays in Kafka. */
    boolean defer(FetchedTask record, LaneAdmission admission) {
        boolean covered = ofLanes.appendIfAny(record) || beginLane(record, admission) || deferBehindKey(record);
        if (covered) {
            countDeferred(record.offset(), record.task());
        }
        return covered;
    }

    private void countDeferred(long offset, TaskRecord task) {
        deferred++;
        if (!task.flow().equals(TaskFlow.NONE)) {
            lastFlowTask = Math.max(lastFlowTask, offset);
        }
    }

    private boolean beginLane(FetchedTask record, LaneAdmission admission) {
        boolean mayBegin = admission.readsAhead() || (pressure.olderNodes() ? size() : ofLanes.size()) < MAX_UNSTUCK;
        boolean begins = mayBegin
                && (admission.leavesInKafka(tracker, record.task()) || laneToGoAlongWith(record, admission) != null);
        if (begins) {
            ofLanes.begin(record);
        }
        return begins;
    }

    private @Nullable LaneBacklog laneToGoAlongWith(FetchedTask record, LaneAdmission admission) {
        TaskRecord task = record.task();
        return task.key() == null || ofLanes.size() == 0
                ? null
                : ofLanes.keyHolder(
                        Checkpoint.keyHash(task),
                        record.offset(),
                        ahead -> admission.goesAlongWith(ahead, task.flow().group()));
    }

    private boolean deferBehindKey(FetchedTask record) {
        if (record.task().key() == null) {
            return false;
        }
        long key = Checkpoint.keyHash(record.task());
        KeyBacklog backlog = ofKeys.get(key);
        if (backlog == null) {
            boolean mustWait = mustWait(key, record.offset());
            if (!mustWait && !(buffer.keyIsFull(key) && mayHaveBacklog(key))) {
                return false;
            }
            backlog = deferKeyFrom(key, record.offset(), !mustWait);
        }
        backlog.holds(record.offset());
        countBehindKey(record.task(), 1);
        return true;
    }

    private void countBehindKey(TaskRecord task, long change) {
        if (buffer.lanes().readsAhead()) {
            behindKeys.compute(LaneId.of(task), (lane, before) -> {
                long after = before == null ? change : before + change;
                return after > 0 ? after : null;
            });
        }
    }

    /** Leaves a key's tasks in Kafka from this offset on. */
    private KeyBacklog deferKeyFrom(long key, long offset, boolean onlyBusy) {
        KeyBacklog backlog = ofKeys.startAt(key, offset, onlyBusy);
        backlog.holds(offset);
        if (scan != null) {
            scan.stopped().add(backlog);
        }
        if (evicted.holdsKey(key) || buffer.keySleeps(key)) {
            ofKeys.markStuck(backlog);
        }
        updateWantsRead(backlog);
        return backlog;
    }

    private boolean mayHaveBacklog(long key) {
        return ofKeys.get(key) != null
                || (pressure.olderNodes()
                        ? size() < MAX_UNSTUCK
                        : buffer.keySleeps(key) ? !isFull() : ofKeys.busy() < MAX_UNSTUCK);
    }

    /**
     * Gives long lines back to Kafka: scattered among finished tasks, they would make the checkpoint large. Returns
     * whether there were any.
     */
    boolean deferLongLines(int keptWeight) {
        long before = deferred;
        for (long key : buffer.longLines()) {
            if (mayHaveBacklog(key)) {
                cut(key, keptWeight).ifPresent(backlog -> {
                    backlog.markCut();
                    updateWantsRead(backlog);
                });
            }
        }
        return deferred > before;
    }

    /** Gives back all that waits behind a key's first task, until that finishes. */
    void deferBehindFirst(long key) {
        cut(key, 1);
        Optional.ofNullable(ofKeys.get(key)).ifPresent(ofKeys::markStuck);
    }

    private Optional<KeyBacklog> cut(long key, int keptWeight) {
        Deque<PendingTask> tasks = buffer.cut(key, keptWeight);
        if (tasks.isEmpty()) {
            return Optional.empty();
        }
        for (PendingTask pending : tasks) {
            countDeferred(pending.offset, pending.task);
            countBehindKey(pending.task, 1);
        }
        KeyBacklog backlog = deferKeyFrom(key, tasks.getFirst().offset, true);
        backlog.holds(tasks.getLast().offset);
        return Optional.of(backlog);
    }

    /** The first task of this key has finished. */
    void finished(long key) {
        KeyBacklog backlog = ofKeys.get(key);
        if (backlog != null) {
            backlog.unstick();
            updateWantsRead(backlog);
        }
    }

    /** Decides whether a key's backlog wants a read. During one, that waits until the backlog has been moved along. */
    private void updateWantsRead(KeyBacklog backlog) {
        if (scan != null) {
            scan.touched().add(backlog);
        } else {
            boolean wanted = !backlog.stuck() && buffer.keyIsLow(backlog.key, backlog.wasCut());
            ofKeys.wantRead(backlog, wanted && !behindLane(backlog.key, backlog.position()));
        }
    }

    OptionalLong nextKeyRead() {
        return ofKeys.nextRead();
    }

    /** Where to read next for a lane, below {@code limit}. */
    OptionalLong nextLaneRead(long limit) {
        return lanesMayMove() ? ofLanes.nextRead(limit) : OptionalLong.empty();
    }

    /** A lane's backlog may hold any number of keys that fail, and would be evicted. */
    private boolean lanesMayMove() {
        return !isFull() || evicted.size() <= ENTRIES_FLOOR;
    }

    /** All the backlogs that start within the read share it. {@code admit} is told whether a key's backlog had the task. */
    void catchUp(CatchUpRead read, long frontier, LaneAdmission admission, BiConsumer<FetchedTask, Boolean> admit) {
        Scan applying = new Scan(read, admission, new HashSet<>(), new HashSet<>());
        boolean lanesMove = ofLanes.size() > 0 && lanesMayMove();
        if (lanesMove) {
            ofLanes.beginRead(read);
        }
        scan = applying;
        for (FetchedTask record : read.records()) {
            LaneBacklog ofLane = ofLanes.covering(record);
            if (ofLane == null ? takeFromKey(record, applying) : takeFromLane(record, ofLane, applying)) {
                deferred--;
                admit.accept(record, ofLane == null);
            }
        }
        scan = null;
        ofLanes.endRead(read.hasGap() || read.to() >= frontier);
        applying.touched().stream().filter(applying::carries).forEach(ofKey -> ofKeys.pass(ofKey, read.to()));
        ofKeys.advance(read.from(), read.to(), frontier);
        applying.touched().stream()
                .filter(backlog -> backlog.equals(ofKeys.get(backlog.key)))
                .forEach(this::updateWantsRead);
        if (lanesMove) {
            // The keys that a lane has passed no longer wait for it. Nor do those whose earlier tasks were deleted.
            ofKeys.startingIn(read.from(), read.hasGap() ? Long.MAX_VALUE : read.to())
                    .forEach(this::updateWantsRead);
        }
        deferred = size() == 0 ? 0 : Math.max(0, deferred);
        if (ofKeys.size() == 0) {
            behindKeys.clear();
        }
    }

    /** For a task that no lane's backlog holds. Returns whether it comes into memory. */
    private boolean takeFromKey(FetchedTask record, Scan applying) {
        KeyBacklog ofKey = record.task().key() == null ? null : ofKeys.get(Checkpoint.keyHash(record.task()));
        boolean taken = ofKey != null
                && ofKey.position() <= record.offset()
                && applying.carries(ofKey)
                && keyAllows(record, ofKey, applying);
        if (taken) {
            countBehindKey(record.task(), -1);
        }
        return taken;
    }

    /** Returns whether the task comes into memory. If not, its lane's backlog or its key's goes on covering it. */
    private boolean takeFromLane(FetchedTask record, LaneBacklog ofLane, Scan applying) {
        long offset = record.offset();
        if (ofLane.position() <= offset) {
            return false;
        }
        boolean keyed = record.task().key() != null;
        long key = keyed ? Checkpoint.keyHash(record.task()) : 0;
        KeyBacklog ofKey = keyed ? ofKeys.get(key) : null;
        boolean taken;
        if (ofKey != null && ofKey.position() <= offset && !applying.carries(ofKey)) {
            ofKey.holds(offset);
            taken = false;
        } else if (stopsAt(record, ofLane, keyed && ofKey == null, applying)) {
            return false;
        } else {
            taken = !keyed || keyAllows(record, ofKey, applying);
        }
        ofLanes.removeFirst(ofLane, record, taken);
        if (!taken) {
            countBehindKey(record.task(), 1);
        }
        return taken;
    }

    /** Stops the lane's backlog at the task, if that may not come into memory and can't go to a key's backlog. */
    private boolean stopsAt(FetchedTask record, LaneBacklog ofLane, boolean keyHasNoBacklog, Scan applying) {
        if (!applying.admission().takes(ofLane)) {
            ofLanes.stopAt(ofLane, record);
            return true;
        }
        if (!keyHasNoBacklog || !mustWait(Checkpoint.keyHash(record.task()), record.offset())) {
            return false;
        }
        LaneBacklog ahead = laneToGoAlongWith(record, applying.admission());
        if (ahead == null && !isFull()) {
            return false;
        }
        ofLanes.stopAt(ofLane, record);
        if (ahead != null) {
            ofLane.waitFor(ahead);
        } else {
            ofLane.waitUntil(applying.read().now() + STALLED_RETRY_MS);
        }
        return true;
    }

    /** Returns whether the task's key lets it come into memory. If not, the key's backlog now starts with it. */
    private boolean keyAllows(FetchedTask record, @Nullable KeyBacklog ofKey, Scan applying) {
        long key = Checkpoint.keyHash(record.task());
        boolean mustWait = mustWait(key, record.offset()) || (ofKey != null && ofKey.stuck());
        if (mustWait || (buffer.keyIsFull(key) && mayHaveBacklog(key))) {
            // This may move the key's start back. No later task of the key has come into memory, so that is safe.
            deferKeyFrom(key, record.offset(), !mustWait);
            return false;
        }
        if (ofKey != null) {
            // Its start must pass this task, which may finish before the next checkpoint.
            if (ofKey.position() > record.offset()) {
                ofKeys.wantRead(ofKey, false);
            }
            applying.touched().add(ofKey);
        }
        return true;
    }

    /** Whether an earlier task with this key may be out of memory, and not in the key's own backlog. */
    private boolean mustWait(long key, long offset) {
        return evicted.holdsKey(key) || behindLane(key, offset);
    }

    private boolean behindLane(long key, long offset) {
        return ofLanes.keyHolder(key, offset, any -> true) != null;
    }

    long firstStart() {
        return Math.min(ofLanes.firstStart(), ofKeys.firstStart());
    }

    /** As {@link Checkpoint#defersFlowTasks}. */
    boolean mayHoldFlowTasks() {
        return lastFlowTask >= 0 && lastFlowTask >= firstStart();
    }

    List<BacklogStart> starts() {
        return Stream.concat(ofKeys.starts(), ofLanes.starts()).toList();
    }

    Map<LaneId, Long> behindKeys() {
        return behindKeys;
    }

    long deferred() {
        return deferred;
    }

    int size() {
        return ofKeys.size() + ofLanes.size();
    }

    /** Keys' backlogs and evicted tasks. */
    int stuckEntries() {
        return ofKeys.size() + evicted.size();
    }

    /** Whether there is no room to remember more stuck keys. */
    boolean isFull() {
        return pressure.olderNodes()
                ? size() + evicted.size() > MAX_UNSTUCK
                : stuckEntries() > (pressure.stuckEntriesFull() ? ENTRIES_FLOOR : MAX_ENTRIES);
    }

    /** Whether there is no room to remember more lanes, or more of the keys that they hold. */
    boolean areLanesFull() {
        return ofLanes.bytes() > (pressure.laneBacklogsFull() ? LANE_BYTES_FLOOR : MAX_LANE_BYTES);
    }
}
