package dev.tiffin.tasks.partition;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.CheckpointPointer;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.log.GroupMembership;
import dev.tiffin.tasks.log.PartitionClaim;
import dev.tiffin.tasks.log.PartitionProgress;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.scheduler.FetchPauseReason;
import dev.tiffin.tasks.scheduler.OffsetTracker;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A queue's partitions in one cluster, from when this node joins the consumer group until it has left. It opens each on
 * its last commit, feeds the scheduler from it, and drains it before it moves. It belongs to the mailbox.
 */
final class QueueAssignment {
    private static final int CATCH_UP_RECORDS = 1000;
    private static final long OPEN_RETRY_MS = 250;
    private static final long READ_RETRY_MS = 500;
    /** How long past its drain a partition waits for its last commit. */
    private static final long LAST_COMMIT_MS = 5000;

    private static final long NEVER = Long.MAX_VALUE;

    private final TaskLog log;
    private final TaskScheduler scheduler;
    private final QueueMailbox mailbox;
    private final ProgressTracker progress;
    private final Duration drainTimeout;
    private final Runnable onRebalance;
    private final int partitionsAtJoin;
    private final GroupMembership membership;
    private final GroupCommitter committer;
    private final Map<PartitionClaim, OwnedPartition> owned = new LinkedHashMap<>();
    private long nextOpenAt;
    private int rebalances;
    private boolean leaving;
    private @Nullable Future<Void> departure;

    /** Joins the group. */
    QueueAssignment(
            TaskLog log,
            TaskScheduler scheduler,
            QueueMailbox mailbox,
            ProgressTracker progress,
            Duration drainTimeout,
            Runnable onRebalance) {
        this.log = log;
        this.scheduler = scheduler;
        this.mailbox = mailbox;
        this.progress = progress;
        this.drainTimeout = drainTimeout;
        this.onRebalance = onRebalance;
        this.partitionsAtJoin = scheduler.queue().partitions();
        this.membership = log.join(scheduler.queue(), new GroupEvents());
        this.committer = new GroupCommitter(membership, scheduler, mailbox);
    }

    /**
     * Returns whether time alone may soon bring more to do.
     *
     * @param fetch whether the queue wants new records
     * @param room whether the node has memory for the queue's tasks
     */
    boolean pump(boolean fetch, boolean room, long now) {
        boolean claimsChanged = false;
        boolean more = false;
        for (Iterator<OwnedPartition> each = owned.values().iterator(); each.hasNext(); ) {
            OwnedPartition partition = each.next();
            if (!partition.draining()) {
                claimsChanged |= partition.read(fetch, room, now);
            } else if (partition.drained(now)) {
                partition.close(now);
                each.remove();
                claimsChanged = true;
            }
            more |= partition.hasWork();
        }
        if (claimsChanged) {
            membership.wake();
        }
        if (more && now >= nextOpenAt) {
            openNewPartitions();
        }
        committer.pump(now);
        return more || committer.wantsConfirmation();
    }

    private void openNewPartitions() {
        List<OwnedPartition> unopened =
                owned.values().stream().filter(OwnedPartition::unopened).toList();
        if (!unopened.isEmpty()) {
            nextOpenAt = NEVER;
            mailbox.when(progress.reachable(log, scheduler.queue()), (read, now) -> {
                List<PartitionProgress> known = read.succeeded() ? read.result().known() : List.of();
                known.forEach(position -> unopened.forEach(partition -> partition.openOn(position, now)));
                nextOpenAt = now + (unopened.stream().allMatch(OwnedPartition::isOpen) ? 0 : OPEN_RETRY_MS);
            });
        }
    }

    /** Whether the queue has left this cluster, or has new partitions, which a member that joins again sees at once. */
    boolean isOutdated() {
        return partitionsAtJoin != scheduler.queue().partitions()
                || !scheduler.queue().clusters().consume().contains(log.cluster());
    }

    /** Whether it has all of the queue's partitions in this cluster, and is giving up none. */
    boolean hasEveryPartition() {
        return !leaving
                && owned.size() >= scheduler.queue().partitions()
                && owned.values().stream().noneMatch(OwnedPartition::draining);
    }

    /** See {@link GroupCommitter#keepConfirmed}. */
    long keepConfirmed(long now) {
        return committer.keepConfirmed(now);
    }

    /** How many it has been through. */
    int rebalances() {
        return rebalances;
    }

    boolean isLeaving() {
        return leaving;
    }

    /** Whether it is leaving, and has given up every partition. */
    boolean isDrained() {
        return leaving && owned.isEmpty();
    }

    /** Drains the partitions, so that it can {@link #depart}. */
    void leave(long now) {
        leaving = true;
        owned.values().forEach(partition -> partition.drain(now));
    }

    /** Leaves the group with no drain and no commit. */
    void abort(long now) {
        leaving = true;
        owned.values().forEach(partition -> partition.close(now));
        owned.clear();
        depart();
    }

    /** Leaves the group. */
    void depart() {
        if (departure == null) {
            departure = membership.leave();
            mailbox.when(departure, (left, now) -> {});
        }
    }

    boolean hasLeft() {
        return departure != null && departure.isComplete();
    }

    TaskLog log() {
        return log;
    }

    Optional<PartitionCommits> commitsOf(OffsetTracker tracker) {
        return committer.commitsOf(tracker);
    }

    List<Integer> partitions() {
        return owned.keySet().stream().map(PartitionClaim::partition).sorted().toList();
    }

    /** Whether it has long been asking the broker in vain. */
    boolean isCutOff(long now) {
        return committer.isCutOff(now);
    }

    /** Whether the partition has records that this node wants, and doesn't get. */
    boolean isStarved(PartitionProgress position) {
        return position.backlog() > 0
                && (rebalances == 0
                        || owned.values().stream().anyMatch(partition -> partition.awaitsRecords(position)));
    }

    /** Says which partitions a bound has stopped for this long, and which bound. It must be asked every second or so. */
    List<String> describeStopped(Duration time, long now) {
        return owned.values().stream()
                .flatMap(partition -> partition.describeIfStopped(time, now).stream())
                .toList();
    }

    /** A partition that this node owns. It is open once it has a tracker, made from its last commit. */
    private final class OwnedPartition {
        private final PartitionClaim claim;
        private final HealthProbe checkpointProbe;
        private @Nullable OffsetTracker tracker;
        private @Nullable PartitionCommits commits;
        private boolean loading;
        private boolean unreadable;
        private long nextCatchUpAt;
        /** When its running tasks are stopped, once it must move. */
        private long drainBy = NEVER;

        private long stoppedAtOffset;
        private long stoppedSince = NEVER;

        OwnedPartition(PartitionClaim claim) {
            this.claim = claim;
            this.checkpointProbe = new HealthProbe("The checkpoint of partition " + claim.partition() + " of queue "
                    + scheduler.queue().name());
        }

        boolean isOpen() {
            return tracker != null;
        }

        /** Whether it still waits for its last commit to be read. */
        boolean unopened() {
            return !isOpen() && !loading && !draining() && !claim.released();
        }

        boolean draining() {
            return drainBy != NEVER;
        }

        boolean hasWork() {
            return commits == null || draining() || !commits.upToDate();
        }

        void openOn(PartitionProgress position, long openedAt) {
            if (position.partition() != claim.partition() || !unopened()) {
                return;
            }
            CheckpointChain chain =
                    new CheckpointChain(mailbox, log.checkpoints(), scheduler.queue(), claim.partition());
            String name = log.cluster() + ":" + claim.partition();
            int partitions = scheduler.queue().partitions();
            CheckpointPointer pointer = position.pointer();
            if (pointer == null || claim.rewound()) {
                Checkpoint checkpoint = claim.rewound() ? Checkpoint.at(position.beginning()) : position.checkpoint();
                open(
                        new OffsetTracker(name, checkpoint, partitions),
                        OffsetCommit.of(checkpoint),
                        chain,
                        position.end(),
                        openedAt);
                return;
            }
            loading = true;
            Future<OffsetTracker> loaded = chain.read(
                    pointer,
                    large -> new OffsetTracker(name, large.within(position.beginning(), position.end()), partitions));
            mailbox.when(loaded, (result, now) -> {
                loading = false;
                unreadable = result.failed();
                if (unreadable) {
                    checkpointProbe.failed(Problems.describe(result.cause()));
                } else if (unopened()) {
                    open(result.result(), position.commit(), chain, position.end(), now);
                }
            });
        }

        private void open(OffsetTracker opened, OffsetCommit inherited, CheckpointChain chain, long end, long now) {
            tracker = opened;
            commits = new PartitionCommits(claim, opened, inherited, chain, mailbox, checkpointProbe);
            committer.add(opened, commits);
            scheduler.assign(opened, end, now);
        }

        /**
         * Asks for new records, and reads again tasks that were left in Kafka if there is room for them now or they must
         * end. Returns whether the consumer must hear of it.
         */
        boolean read(boolean fetch, boolean room, long now) {
            OffsetTracker open = tracker;
            if (open == null) {
                return false;
            }
            boolean wantsMore = claim.want(fetch && scheduler.fetchPolicy().hasRoom(open), open.nextWantedOffset());
            if (now >= nextCatchUpAt) {
                scheduler.fetchPolicy().nextCatchUp(open, room, now).ifPresent(from -> catchUp(open, from));
            }
            return wantsMore;
        }

        private void catchUp(OffsetTracker open, long from) {
            nextCatchUpAt = NEVER;
            mailbox.when(log.read(scheduler.queue(), claim.partition(), from, CATCH_UP_RECORDS), (read, now) -> {
                nextCatchUpAt = read.succeeded() ? now : now + READ_RETRY_MS;
                if (read.succeeded()) {
                    TaskLog.FetchedRange range = read.result();
                    scheduler.caughtUp(open, from, range.end(), range.records(), now);
                }
            });
        }

        void fetched(List<FetchedTask> records, long now) {
            if (tracker != null) {
                // Credits that are free but not yet used would look like workers that take none of these names.
                scheduler.dispatch(now);
                scheduler.fetched(tracker, records, now);
            }
        }

        void drain(long now) {
            if (!draining()) {
                drainBy = now + drainTimeout.toMillis();
                claim.want(false, claim.wantedFrom());
                if (tracker != null) {
                    scheduler.drain(tracker, now);
                }
            }
        }

        /** The next owner may start only after the last commit, or else tasks that finished here would run again. */
        boolean drained(long now) {
            if (tracker == null || commits == null) {
                return true;
            }
            if (now >= drainBy) {
                scheduler.abandon(tracker, now);
            } else if (!tracker.idle()) {
                return false;
            }
            if (!commits.upToDate()) {
                committer.hurry();
            }
            return (tracker.idle() && commits.upToDate() && committer.idle())
                    || commits.cannotWrite(now)
                    || committer.isCutOff(now)
                    || now >= drainBy + LAST_COMMIT_MS;
        }

        void close(long now) {
            if (tracker != null) {
                scheduler.unassign(tracker, now);
                committer.remove(tracker);
            }
            claim.release();
        }

        boolean awaitsRecords(PartitionProgress position) {
            return claim.partition() == position.partition()
                    && (!isOpen() || (claim.wantsRecords() && claim.wantedFrom() < position.end()));
        }

        Optional<String> describeIfStopped(Duration time, long now) {
            Optional<FetchPauseReason> limit = tracker != null
                    ? scheduler.fetchPolicy().readLimit(tracker, now)
                    : Optional.of(FetchPauseReason.CHECKPOINT).filter(any -> unreadable);
            long offset = tracker == null ? -1 : tracker.nextWantedOffset();
            stoppedSince = limit.isPresent() && offset == stoppedAtOffset ? Math.min(stoppedSince, now) : NEVER;
            stoppedAtOffset = offset;
            return limit.filter(any -> now - stoppedSince >= time.toMillis())
                    .map(bound -> "reads no new tasks from partition " + claim.partition() + " in " + log.cluster()
                            + ": " + bound.reason());
        }
    }

    /** Takes the consumer thread's calls into the mailbox. */
    private final class GroupEvents implements GroupMembership.Listener {
        @Override
        public void assigned(List<PartitionClaim> claims) {
            mailbox.post(now -> {
                rebalances++;
                onRebalance.run();
                claims.forEach(claim -> owned.put(claim, new OwnedPartition(claim)));
                if (leaving) {
                    leave(now);
                }
            });
        }

        @Override
        public void revoking(List<PartitionClaim> claims) {
            mailbox.post(now -> claims.stream()
                    .map(owned::get)
                    .filter(Objects::nonNull)
                    .forEach(partition -> partition.drain(now)));
        }

        @Override
        public void lost(List<PartitionClaim> claims) {
            mailbox.post(now -> claims.stream()
                    .map(owned::remove)
                    .filter(Objects::nonNull)
                    .forEach(partition -> partition.close(now)));
        }

        @Override
        public void fetched(Map<PartitionClaim, List<FetchedTask>> batch, Runnable taken) {
            mailbox.post(now -> {
                batch.forEach((claim, records) ->
                        Optional.ofNullable(owned.get(claim)).ifPresent(partition -> partition.fetched(records, now)));
                mailbox.afterPump(taken);
            });
        }
    }
}
