package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** How much more a scheduler wants to read. Sizes are in {@link TaskRecord#weight}s. Ask it after a dispatch. */
public final class FetchPolicy {
    /** What a queue may hold even while the node's memory is full. */
    public static final int WEIGHT_FLOOR = 256;

    private static final int MIN_READY = 500;
    private static final int PARTITION_WEIGHT = 8192;
    private static final int QUEUE_WEIGHT = 49_152;
    /** How full a queue that reads ahead may be for its keys' backlogs to be read, and before tasks that no worker takes are evicted. */
    private static final double FULL_FOR_KEYS = 7 / 8.0;

    private static final double FULL_FOR_UNTAKEN = 3 / 8.0;

    private final Supplier<QueueSpec> spec;
    private final Collection<OffsetTracker> trackers;
    private final Lanes lanes;
    private final WaitingTasks waiting;
    private final WorkerPool workers;
    private final QueueRateLimits rateLimits;
    private final StartLimits limits;
    private final LongPredicate mayStartMore;
    private boolean nodeIsFull;

    /** {@code mayStartMore} tells whether, at some time, the queue as a whole allows another start. */
    FetchPolicy(
            Supplier<QueueSpec> spec,
            Collection<OffsetTracker> trackers,
            Lanes lanes,
            WaitingTasks waiting,
            WorkerPool workers,
            QueueRateLimits rateLimits,
            StartLimits limits,
            LongPredicate mayStartMore) {
        this.spec = spec;
        this.trackers = trackers;
        this.lanes = lanes;
        this.waiting = waiting;
        this.workers = workers;
        this.rateLimits = rateLimits;
        this.limits = limits;
        this.mayStartMore = mayStartMore;
    }

    void setNodeIsFull(boolean full) {
        nodeIsFull = full;
    }

    boolean nodeIsFull() {
        return nodeIsFull;
    }

    /**
     * Whether the queue reads to the ends of its partitions, to find the tasks that should start before earlier ones. It
     * then leaves in Kafka what it has no room for, so it goes on while the node's memory is full.
     */
    public boolean readsAhead() {
        return lanes.readsAhead();
    }

    /** Whether to fetch at all: to keep some tasks ready, or to look past the ones that no idle worker can take. */
    public boolean wantsRecords(long now) {
        if (readsAhead()) {
            return !queueIsFull();
        }
        QueueSpec queue = spec.get();
        // Evicted tasks that are back for a retry don't count, since there may be no end of them.
        int newReady = waiting.readyWeight() - sum(OffsetTracker::returnedWeight);
        return !queue.paused()
                && workers.anyAttached()
                && !queueIsFull()
                && (newReady < Math.max(MIN_READY, limits.maxInFlight()) || hasIdleCredit(now));
    }

    public boolean hasRoom(OffsetTracker tracker) {
        return !tracker.draining() && tracker.readLimit(partitionWeight()) == null;
    }

    /** The bound that keeps a partition from reading new tasks. Memory that workers are busy emptying is none. */
    public Optional<FetchPauseReason> readLimit(OffsetTracker tracker, long now) {
        return Optional.ofNullable(tracker.readLimit(partitionWeight()))
                .or(() -> queueIsFull() ? Optional.of(FetchPauseReason.MEMORY) : Optional.empty())
                .filter(limit -> limit != FetchPauseReason.MEMORY || hasIdleCredit(now));
    }

    /** Whether workers idle while the tasks that can't run keep others out of memory. */
    boolean isClogged(OffsetTracker tracker, long now) {
        return readsAhead()
                ? (nodeIsFull || fullness(tracker, 0) >= LaneAdmission.CROWDED) && hasIdleCredit(now)
                : readLimit(tracker, now).equals(Optional.of(FetchPauseReason.MEMORY));
    }

    /** For a queue that reads ahead. Lanes bound what they bring, but keys' backlogs bring tasks of any name. */
    boolean mayEvict(String name, OffsetTracker tracker) {
        return !isTaken(name) && fullness(tracker, 0) >= FULL_FOR_UNTAKEN;
    }

    private boolean queueIsFull() {
        return weight() >= queueWeight();
    }

    /** The part of its bound that the partition or the whole queue has used, whichever is more, with {@code planned} added. */
    double fullness(OffsetTracker tracker, int planned) {
        double ofPartition = (tracker.weight() + (double) planned / trackers.size()) / partitionWeight();
        return Math.max(ofPartition, queueFullness(planned));
    }

    double queueFullness(int planned) {
        return (double) (lanes.taskWeight() + planned) / Math.min(queueWeight(), trackers.size() * partitionWeight());
    }

    /** The weight that the queue's lanes share. */
    int lanePool() {
        return sum(OffsetTracker::lanePool) + limits.maxInFlight();
    }

    /** How many keys' backlogs and evicted tasks the queue remembers. */
    public int stuckEntries() {
        return sum(OffsetTracker::stuckEntries);
    }

    /** What its lanes' backlogs take, in kibibytes. */
    public int laneBacklogWeight() {
        return sum(OffsetTracker::laneBacklogWeight);
    }

    /** A paused queue has no use for more tasks, but its lanes count those that a purge has covered until they are read. */
    boolean readsBacklogs() {
        QueueSpec queue = spec.get();
        return !queue.paused() || (readsAhead() && !queue.purges().isEmpty());
    }

    /** Where a catch-up read of the partition should start, if one is needed. {@code room} is the node's. */
    public OptionalLong nextCatchUp(OffsetTracker tracker, boolean room, long now) {
        if (tracker.weight() >= 2 * partitionWeight()) {
            return OptionalLong.empty();
        }
        boolean running = readsBacklogs();
        boolean wanted = running && room;
        return readsAhead()
                ? tracker.nextCatchUp(
                        wanted,
                        wanted && tracker.buffer().hasRoomForKeyBacklogs() && fullness(tracker, 0) < FULL_FOR_KEYS,
                        running,
                        now)
                : tracker.nextCatchUp(wanted, wanted, wanted, now);
    }

    /**
     * Whether the queue holds little that can run. Then it may read even while the node's memory is full, so that neither
     * another queue nor its own stuck keys and names can starve it.
     */
    public boolean holdsLittleRunnable(long now) {
        Set<String> ready = waiting.readyNames();
        List<String> names = ready.stream()
                .filter(blockedNames(hasIdleCredit(now) ? ready : Set.of()))
                .toList();
        return (ready.isEmpty() && readsAhead())
                || weight() - sum(tracker -> tracker.blockedWeight(names)) < WEIGHT_FLOOR;
    }

    /** What the queue holds in memory. */
    public int weight() {
        return sum(OffsetTracker::weight);
    }

    private int sum(ToIntFunction<OffsetTracker> measure) {
        int sum = 0;
        for (OffsetTracker tracker : trackers) {
            sum += measure.applyAsInt(tracker);
        }
        return sum;
    }

    /** Tells the names whose tasks would only sit in memory: they can't run, or are {@code passedOver} by an idle worker. */
    Predicate<String> blockedNames(Set<String> passedOver) {
        Map<String, Boolean> known = new HashMap<>();
        Function<String, Boolean> isBlocked = name -> passedOver.contains(name) || cannotRun(name);
        return name -> known.computeIfAbsent(name, isBlocked);
    }

    /** Whether something other than a lack of credits holds the name back. */
    boolean cannotRun(String name) {
        return !isTaken(name) || rateLimits.limits(name) || limits.capsName(name);
    }

    /** Whether the name's tasks start at all. */
    boolean isTaken(String name) {
        return !spec.get().pauses(name) && workers.anyTakes(name);
    }

    boolean hasGroupRate() {
        QueueSpec.GroupRules groups = spec.get().groups();
        return groups != null && groups.rateLimit() != null;
    }

    /** A worker could take a task now, if there were one for it. Under the queue's own rate limit, it can't just then. */
    boolean hasIdleCredit(long now) {
        boolean rateLimited = rateLimits.limits(QueueSpec.ALL_NAMES)
                && waiting.readyNames().stream().anyMatch(name -> !cannotRun(name) && workers.anyCreditFor(name, now));
        return mayStartMore.test(now) && workers.anyIdle(this::waitsFor, now) && !rateLimited;
    }

    private boolean waitsFor(Worker.Offer offer) {
        return waiting.readyNames().stream().anyMatch(name -> offer.takes(name) && !cannotRun(name));
    }

    private int queueWeight() {
        return QUEUE_WEIGHT + 2 * limits.maxInFlight();
    }

    private int partitionWeight() {
        return PARTITION_WEIGHT + 2 * limits.maxInFlight();
    }
}
