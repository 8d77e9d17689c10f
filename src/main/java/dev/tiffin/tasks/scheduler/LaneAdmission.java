package dev.tiffin.tasks.scheduler;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.LaneId;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which lanes' tasks come into memory. Each lane has a share. As memory fills, the lanes that can't run are
 * refused first and names that have nothing ready last, so no lane can keep another out, and the frontier never has to stop. One is made
 * for each batch of records, or each round of quotas.
 */
final class LaneAdmission {
    /** How full memory may be, for a lane that is held back, for any other, for a new one, and for a name with little ready. */
    static final double CROWDED = 1 / 2.0;

    private static final double FULL = 3 / 4.0;
    private static final double FULL_FOR_NEW_LANE = 7 / 8.0;
    private static final double FULL_FOR_ALL = 15 / 16.0;
    /** Once memory has refused quotas, it gets no more until it is down to this. Then one sweep serves many lanes. */
    private static final double ROOM_AGAIN = 5 / 8.0;

    private static final double POOL_USED = 3 / 8.0;
    private static final int SMALL_SHARE = 4;
    private static final int LITTLE = 64;

    private final FetchPolicy policy;
    private final Lanes lanes;
    private final ReadyLanes ready;
    private final StartLimits limits;
    private final long now;
    private final boolean idleCredit;
    private final Predicate<String> blockedNames;
    private final Set<String> readyNames;
    private final Map<LaneId, Integer> plannedByName = new HashMap<>();
    private int pool;
    private int planned;
    private boolean tight;

    LaneAdmission(FetchPolicy policy, Lanes lanes, ReadyLanes ready, StartLimits limits, long now) {
        this.policy = policy;
        this.lanes = lanes;
        this.ready = ready;
        this.limits = limits;
        this.now = now;
        this.idleCredit = policy.hasIdleCredit(now);
        this.readyNames = idleCredit ? ready.names() : Set.of();
        this.blockedNames = policy.blockedNames(readyNames);
        this.tight = policy.nodeIsFull();
    }

    /** Tells the names whose tasks would only sit in memory. */
    Predicate<String> blockedNames() {
        return blockedNames;
    }

    /** For a task at the frontier whose lane has no backlog in its partition: whether one should begin with it. */
    boolean leavesInKafka(OffsetTracker tracker, TaskRecord task) {
        if (!readsAhead()) {
            return blockedNames.test(task.name()) && tracker.buffer().nameHasEnough(Checkpoint.hash(task.name()));
        }
        LaneId id = LaneId.of(task);
        Lane lane = lanes.find(id.hash());
        if (lane == null || (lane.waitingWeight == 0 && lane.backlogs.isEmpty())) {
            return !hasMemory(id, tracker, FULL_FOR_NEW_LANE);
        }
        // New tasks must not keep the lane so full that its backlogs in other partitions are never read.
        return lane.waitingWeight >= share(lane)
                || lane.backlogs.stream().anyMatch(backlog -> backlog.quota() == 0)
                || !hasMemory(id, tracker, FULL);
    }

    /** Whether the backlog's first task comes into memory, now that a read has brought it. */
    boolean takes(LaneBacklog backlog) {
        if (!readsAhead()) {
            return !backlog.tracker.buffer().nameIsFull(backlog.hash);
        }
        Lane lane = requireNonNull(backlog.lane);
        boolean wanted = backlog.quota() > 0 || lane.waitingWeight < share(lane) || wouldIdle(lane);
        return wanted && hasMemory(lane, backlog.tracker);
    }

    /** While workers wait for reads, fairness costs nothing, and a read is used whole. */
    private boolean wouldIdle(Lane lane) {
        return idleCredit
                && !readyNames.contains(lane.id.name())
                && !policy.hasGroupRate()
                && !isGroupHeld(lane.id)
                && policy.isTaken(lane.id.name())
                && lane.waitingWeight < pool() / 2;
    }

    /**
     * Whether a task that waits for an earlier one of its key, in that backlog, may hold up its own lane. If the two lanes
     * are one group's and both can run, they go on together, and no key needs a backlog of its own.
     */
    boolean goesAlongWith(LaneBacklog ahead, @Nullable String group) {
        return readsAhead()
                && ahead.id != null
                && Objects.equals(ahead.id.group(), group)
                && !blockedNames.test(ahead.id.name());
    }

    boolean hasMemory(Lane lane, OffsetTracker tracker) {
        // Past its share, it is only looking for tasks that aren't behind their keys, or keeping idle workers fed.
        return lane.waitingWeight >= 2 * share(lane)
                ? !tight && policy.fullness(tracker, planned) < CROWDED
                : hasMemory(lane.id, tracker, FULL);
    }

    private boolean hasMemory(LaneId id, OffsetTracker tracker, double limit) {
        double fullness = policy.fullness(tracker, planned);
        if (fullness < CROWDED && !tight) {
            return true;
        }
        if (isGroupHeld(id) || wouldLeaveOneHeld(id, fullness)) {
            return false;
        }
        int ofName = ready.weightOf(id.priority(), id.name()) + plannedByName.getOrDefault(id.withoutGroup(), 0);
        if (ofName < (policy.isTaken(id.name()) ? LITTLE : 1)) {
            return fullness < FULL_FOR_ALL;
        }
        return !tight && fullness < limit && policy.isTaken(id.name());
    }

    /**
     * Under a slow rate only one of a group's ready tasks starts, and the others may then stay in memory for a day. So a
     * group gets no second one, unless that should go first and memory still has room for other groups.
     */
    private boolean wouldLeaveOneHeld(LaneId id, double fullness) {
        return limits.hasSlowRate()
                && Stream.of(Priority.values())
                        .filter(priority -> fullness >= FULL || priority.compareTo(id.priority()) <= 0)
                        .flatMap(priority -> lanes.ofGroup(priority, id.group()).stream())
                        .anyMatch(lane -> !lane.ready.isEmpty() && policy.isTaken(lane.id.name()));
    }

    /** Counts what a quota will bring, as if it were in memory. */
    void plan(Lane lane, int weight) {
        planned += weight;
        plannedByName.merge(lane.id.withoutGroup(), weight, Integer::sum);
    }

    /** For a round of quotas after one that memory cut short. */
    void waitForRoom() {
        tight |= policy.queueFullness(0) > ROOM_AGAIN;
    }

    boolean isQueueFull() {
        return tight || policy.queueFullness(planned) >= FULL;
    }

    /** Whether the lane would start a task soon, if it had one. */
    boolean isDue(Lane lane) {
        return !isGroupHeld(lane.id) && ((idleCredit && !blockedNames.test(lane.id.name())) || ready.isTurnDue(lane));
    }

    private boolean isGroupHeld(LaneId id) {
        return limits.groupFreeAt(id.group(), now) > now;
    }

    /** The weight that the lane may keep waiting in memory. */
    int share(Lane lane) {
        double share = pool() * Math.min(0.5, lanes.portion(lane));
        // Lanes keep what they took while there were fewer, so shares shrink to leave room for those still to come.
        double fullness = policy.queueFullness(0);
        double shrunk = share / (fullness < POOL_USED ? 1 : fullness < CROWDED ? 4 : 32);
        return (int) Math.ceil(Math.max(shrunk, Math.min(share, SMALL_SHARE)));
    }

    /** What the lanes share. */
    int pool() {
        if (pool == 0) {
            pool = policy.lanePool();
        }
        return pool;
    }

    boolean readsAhead() {
        return lanes.readsAhead();
    }
}
