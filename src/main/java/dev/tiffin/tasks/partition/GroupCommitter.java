package dev.tiffin.tasks.partition;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.log.GroupMembership;
import dev.tiffin.tasks.log.PartitionClaim;
import dev.tiffin.tasks.scheduler.OffsetTracker;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Commits a group member's open partitions together, and so learns whether they are still this node's. Only the broker's
 * answer confirms that, and it is asked only when there is something to commit or to start. It belongs to the mailbox.
 */
final class GroupCommitter {
    private static final long EVERY_MS = 100;
    private static final long MEMBERSHIP_CHECK_MS = 500;
    private static final int RENEWALS_PER_LEASE = 5;
    private static final long NEVER = Long.MAX_VALUE;

    private final GroupMembership membership;
    private final TaskScheduler scheduler;
    private final QueueMailbox mailbox;
    private final HealthProbe probe;
    private final Map<OffsetTracker, PartitionCommits> partitions = new LinkedHashMap<>();
    private boolean committing;
    private boolean hurried;
    private long retryAt;
    private long dueAt;
    private long nextCheckAt;
    private long unconfirmedSince = NEVER;
    private long confirmedAt;
    private boolean wantsConfirmation;

    GroupCommitter(GroupMembership membership, TaskScheduler scheduler, QueueMailbox mailbox) {
        this.membership = membership;
        this.scheduler = scheduler;
        this.mailbox = mailbox;
        this.probe = new HealthProbe("Committing queue " + scheduler.queue().name());
    }

    void add(OffsetTracker tracker, PartitionCommits commits) {
        partitions.put(tracker, commits);
    }

    void remove(OffsetTracker tracker) {
        Optional.ofNullable(partitions.remove(tracker)).ifPresent(PartitionCommits::close);
    }

    Optional<PartitionCommits> commitsOf(OffsetTracker tracker) {
        return Optional.ofNullable(partitions.get(tracker));
    }

    /** The next commit need not wait for its turn. */
    void hurry() {
        hurried = true;
    }

    boolean idle() {
        return !committing;
    }

    boolean isCutOff(long now) {
        return now - unconfirmedSince > PartitionCommits.CUT_OFF_MS;
    }

    /** Returns until when the partitions are surely this node's, and asks the broker again well before then. */
    long keepConfirmed(long now) {
        long lease = membership.lease().toMillis();
        // A clock that was set back must not lengthen a confirmation.
        boolean valid = confirmedAt <= now;
        wantsConfirmation |= !valid || now - confirmedAt >= lease / RENEWALS_PER_LEASE;
        return valid ? confirmedAt + lease : 0;
    }

    boolean wantsConfirmation() {
        return wantsConfirmation;
    }

    void pump(long now) {
        if (committing || now < retryAt || (now < dueAt && !hurried && !anyUrgent(now))) {
            return;
        }
        hurried = false;
        Map<PartitionCommits, PartitionCommits.ReadyCommit> sent = new HashMap<>();
        for (PartitionCommits partition : partitions.values()) {
            partition.next(wantsConfirmation && sent.isEmpty(), now).ifPresent(ready -> sent.put(partition, ready));
        }
        if (sent.isEmpty()) {
            unconfirmedSince = NEVER;
        } else {
            commit(sent, now);
        }
    }

    private boolean anyUrgent(long now) {
        for (PartitionCommits partition : partitions.values()) {
            if (partition.urgent(now)) {
                return true;
            }
        }
        return false;
    }

    private void commit(Map<PartitionCommits, PartitionCommits.ReadyCommit> sent, long sentAt) {
        committing = true;
        dueAt = sentAt + EVERY_MS;
        unconfirmedSince = Math.min(unconfirmedSince, sentAt);
        List<OffsetTracker> owned = List.copyOf(partitions.keySet());
        Map<PartitionClaim, OffsetCommit> commits = new HashMap<>();
        sent.forEach((partition, ready) -> commits.put(partition.claim(), ready.commit()));
        mailbox.when(membership.commit(commits), (result, now) -> {
            committing = false;
            if (result.succeeded() && result.result()) {
                confirm(owned, sentAt, now);
                sent.forEach(
                        (partition, ready) -> partition.stored(ready, start -> scheduler.startCleared(start, now)));
                return;
            }
            sent.keySet().forEach(PartitionCommits::failed);
            retryAt = now + EVERY_MS / 2;
            if (result.succeeded()) {
                checkMembership(now);
            } else if (isCutOff(now)) {
                probe.failed(Problems.describe(result.cause()));
            }
        });
    }

    /** A rebalancing consumer refuses commits by itself, which says nothing of what the broker thinks. */
    private void checkMembership(long askedAt) {
        if (askedAt < nextCheckAt) {
            return;
        }
        nextCheckAt = NEVER;
        List<OffsetTracker> owned = List.copyOf(partitions.keySet());
        mailbox.when(membership.isMember(), (member, now) -> {
            nextCheckAt = askedAt + MEMBERSHIP_CHECK_MS;
            if (member.succeeded() && member.result()) {
                confirm(owned, askedAt, now);
            }
        });
    }

    /** It counts from when the question was sent, since the process may have been frozen before it saw the answer. */
    private void confirm(List<OffsetTracker> owned, long askedAt, long now) {
        long until = askedAt + membership.lease().toMillis();
        owned.forEach(tracker -> scheduler.ownershipConfirmed(tracker, askedAt, until, now));
        confirmedAt = askedAt;
        wantsConfirmation = false;
        unconfirmedSince = NEVER;
        probe.succeeded();
    }
}
