package dev.tiffin.task.dispatch;

import dev.tiffin.health.Probe;
import dev.tiffin.task.core.Attempt;
import dev.tiffin.task.core.Commit;
import dev.tiffin.task.core.Ledger;
import dev.tiffin.task.log.Claim;
import dev.tiffin.task.log.Membership;
import dev.tiffin.wire.Problems;
import io.vertx.core.AsyncResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Commits a share's ledgers, and so learns whether they are still this node's. It belongs to the mailbox. */
final class Committer {
    private static final long EVERY_MS = 100;
    /** Half the default session. Past this with no commit, the group may be about to give the partitions to another. */
    private static final long DOUBT_MS = 5000;

    private final QueueRunner runner;
    private final Membership membership;
    private final Collection<Holding> holdings;
    private final Probe probe;
    private List<Attempt> awaiting = new ArrayList<>();
    private boolean committing;
    private boolean hurried;
    private long earliest;
    private long dueAt;
    private long confirmedAt;

    Committer(QueueRunner runner, Membership membership, Collection<Holding> holdings, long now) {
        this.runner = runner;
        this.membership = membership;
        this.holdings = holdings;
        this.confirmedAt = now;
        this.probe = new Probe("Committing queue " + runner.queue.name());
    }

    /** The attempt starts once a commit says that it is running. */
    void before(Attempt attempt) {
        awaiting.add(attempt);
        hurry();
    }

    void hurry() {
        hurried = true;
    }

    boolean idle() {
        return !committing;
    }

    /** It also holds after the process was frozen, until a commit shows that the group didn't go on without it. */
    boolean inDoubt(long now) {
        return now - confirmedAt > DOUBT_MS;
    }

    void pump(long now) {
        if (committing || now < (hurried ? earliest : dueAt)) {
            return;
        }
        Map<Claim, Commit> commits = new HashMap<>();
        Map<Ledger, Commit> taken = new HashMap<>();
        for (Holding holding : holdings) {
            Ledger ledger = holding.ledger;
            if (ledger != null) {
                ledger.takeCommit(now).ifPresent(commit -> {
                    commits.put(holding.claim, commit);
                    taken.put(ledger, commit);
                });
            }
        }
        List<Attempt> covered = awaiting;
        awaiting = new ArrayList<>();
        hurried = false;
        if (commits.isEmpty()) {
            confirmedAt = now;
            return;
        }
        committing = true;
        dueAt = now + EVERY_MS;
        runner.mailbox.when(membership.commit(commits), result -> answered(result, taken, covered, now));
    }

    private void answered(AsyncResult<Boolean> result, Map<Ledger, Commit> taken, List<Attempt> covered, long sentAt) {
        long now = runner.shared.now();
        committing = false;
        if (result.succeeded()) {
            confirmedAt = sentAt;
            probe.succeeded();
        } else if (inDoubt(now)) {
            probe.failed(Problems.describe(result.cause()));
        }
        if (result.succeeded() && result.result()) {
            taken.forEach(Ledger::committed);
            covered.forEach(attempt -> runner.scheduler.cleared(attempt, now));
        } else {
            taken.keySet().forEach(Ledger::commitFailed);
            covered.forEach(this::before);
            earliest = now + EVERY_MS / 2;
        }
    }
}
