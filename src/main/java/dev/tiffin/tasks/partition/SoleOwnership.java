package dev.tiffin.tasks.partition;

import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.scheduler.StartLimits;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a queue that {@linkplain QueueSpec#hasOneOwner has one owner} on one node, so that its limits are local counts.
 * Only the winner of an {@link OwnerElection} joins the queue's groups. The limits don't rest on that: a node starts a
 * limited task only while it has every partition, which the broker allows one node at a time. It belongs to the mailbox.
 *
 * <p>The queue's first cluster holds the election and the {@link OwnerTerm}. Any other may be down.
 */
final class SoleOwnership {
    /** How long a stopping owner works on, for an idle candidate to hear of the election and to join the queue's group. */
    static final long SUCCESSOR_MS = 4000;

    private static final long NEVER = Long.MAX_VALUE;

    private final TaskScheduler scheduler;
    private final StartLimits limits;
    private final List<QueueAssignment> assignments;
    private final QueueMailbox mailbox;
    private final TaskLogRouter logs;
    private final OwnerTerm term;
    /** How long past its lease an owner lets capped tasks run. The next owner waits twice as long. */
    private final long cutOffGrace;

    private boolean oneOwner;
    private @Nullable OwnerElection election;
    private long successorBy = NEVER;
    private int rebalancesAtStop;
    private long confirmedUntil;
    private long blockedSince = NEVER;
    private String obstacle = "";

    /** {@code assignments} is the dispatcher's own list. */
    SoleOwnership(
            TaskScheduler scheduler,
            List<QueueAssignment> assignments,
            QueueMailbox mailbox,
            TaskLogRouter logs,
            Duration linkLease) {
        this.scheduler = scheduler;
        this.limits = scheduler.startLimits();
        this.assignments = assignments;
        this.mailbox = mailbox;
        this.logs = logs;
        this.term = new OwnerTerm(scheduler, mailbox, logs, linkLease);
        this.cutOffGrace = linkLease.toMillis() / 2;
        configure(scheduler.queue());
    }

    void configure(QueueSpec queue) {
        oneOwner = queue.hasOneOwner();
    }

    /**
     * For a node that is to stop. An owner first leaves the election and works on until its successor has joined, so that
     * the queue stands still only for the drain. Returns whether it is doing so.
     */
    boolean awaitsSuccessor(boolean othersMayOwn, long now) {
        QueueAssignment first = oneOwner ? first() : null;
        if (successorBy == NEVER) {
            boolean waits = othersMayOwn && first != null && result() == OwnerElection.Result.WON;
            successorBy = waits ? now + SUCCESSOR_MS : 0;
            rebalancesAtStop = first == null ? 0 : first.rebalances();
        }
        if (first == null || !first.hasEveryPartition() || first.rebalances() != rebalancesAtStop) {
            successorBy = 0;
        }
        return now < successorBy;
    }

    /** Joins or leaves the election. {@code willing} says that this node would take any queue's partitions. */
    void stand(boolean willing) {
        boolean candidate = oneOwner && willing && successorBy == NEVER;
        if (election != null && !(candidate && election.cluster().equals(firstCluster()))) {
            election.leave();
        }
        if (election != null && election.hasLeft()) {
            election = null;
        }
        if (election == null && candidate) {
            election = logs.consumed(scheduler.queue()).stream()
                    .filter(log -> log.cluster().equals(firstCluster()))
                    .findFirst()
                    .map(log -> new OwnerElection(log, scheduler.queue(), mailbox))
                    .orElse(null);
        }
    }

    boolean isInElection() {
        return election != null;
    }

    /** The queue is deleted. */
    void abort() {
        Optional.ofNullable(election).ifPresent(OwnerElection::leave);
    }

    boolean mayJoin() {
        return !oneOwner || result() == OwnerElection.Result.WON;
    }

    /** A node that is cut off from the first cluster can't hear that it has lost, and must not keep another's partitions. */
    boolean mayStay(TaskLog log, long now) {
        if (!oneOwner) {
            return true;
        }
        QueueAssignment first = first();
        return result() != OwnerElection.Result.LOST
                && (first == null || first.log().equals(log) || !first.isCutOff(now));
    }

    /** Whether the assignments that have drained may leave their groups. The last must wait for the release. */
    boolean mayDepart(long now) {
        if (!term.needsRelease() || !assignments.stream().allMatch(QueueAssignment::isLeaving)) {
            return true;
        }
        return assignments.stream().allMatch(QueueAssignment::isDrained) && term.release(now);
    }

    /** Tells the scheduler whether it may start limited tasks. */
    void beforeDispatch(long now) {
        if (!limits.isActive()) {
            confirmedUntil = now;
            blockedSince = NEVER;
            term.release(now);
            return;
        }
        QueueAssignment first = first();
        stopTasksIfCutOff(first, now);
        if (first == null || !hasEveryPartition(first)) {
            term.suspend();
            block(
                    result() == OwnerElection.Result.WON
                            ? "this node is its owner, but has not got all of its partitions"
                            : "Kafka has not answered the election of its owner",
                    now);
        } else if (!term.open(first, now)) {
            block("this node can't read or write its owner's topic", now);
        } else {
            blockedSince = NEVER;
            // A task's own partition is confirmed before it starts, which says nothing of another cluster's.
            boolean oneCluster = assignments.size() == 1;
            limits.allowUntil(oneCluster ? NEVER : scheduler.isQuiet() ? 0 : first.keepConfirmed(now));
        }
    }

    private void block(String cause, long now) {
        limits.allowUntil(0);
        obstacle = cause;
        boolean standsBy = election == null || result() == OwnerElection.Result.LOST;
        blockedSince = standsBy ? NEVER : Math.min(blockedSince, now);
    }

    /** An owner that the broker no longer confirms may have been replaced, and only it can stop its tasks. */
    private void stopTasksIfCutOff(@Nullable QueueAssignment first, long now) {
        if (!limits.hasCappedAttempts()) {
            confirmedUntil = now;
            return;
        }
        // In a drain, the first cluster's partitions may be gone before another's.
        for (QueueAssignment assignment : assignments) {
            if (assignment.equals(first) || first == null || first.isDrained()) {
                confirmedUntil = Math.max(confirmedUntil, assignment.keepConfirmed(now));
            }
        }
        if (now >= confirmedUntil + cutOffGrace) {
            scheduler.recallCapped(now);
        }
    }

    /** Returns whether time alone may soon bring more to do. */
    boolean afterDispatch(long now) {
        return term.recordStarts(now)
                || (successorBy != NEVER && now < successorBy)
                || (term.needsRelease() && assignments.stream().allMatch(QueueAssignment::isLeaving));
    }

    private boolean hasEveryPartition(QueueAssignment first) {
        List<String> clusters = scheduler.queue().clusters().consume();
        int covered = 0;
        for (QueueAssignment assignment : assignments) {
            if (clusters.contains(assignment.log().cluster())
                    && (assignment.hasEveryPartition()
                            || (!assignment.equals(first) && !assignment.log().up()))) {
                covered++;
            }
        }
        return covered == clusters.size();
    }

    /** Says why limited tasks have not started for this long, if this node is the one that should start them. */
    Optional<String> describeIfBlocked(Duration time, long now) {
        return Optional.of(obstacle)
                .filter(any -> now - blockedSince >= time.toMillis())
                .map(cause -> "starts no limited tasks: " + cause);
    }

    private OwnerElection.Result result() {
        return election == null ? OwnerElection.Result.UNKNOWN : election.result();
    }

    private String firstCluster() {
        return scheduler.queue().clusters().consume().get(0);
    }

    private @Nullable QueueAssignment first() {
        for (QueueAssignment assignment : assignments) {
            if (assignment.log().cluster().equals(firstCluster())) {
                return assignment;
            }
        }
        return null;
    }
}
