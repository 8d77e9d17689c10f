package dev.tiffin.tasks.partition;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.coordination.rate.PermitGrant;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.scheduler.Attempt;
import dev.tiffin.tasks.scheduler.OffsetTracker;
import dev.tiffin.tasks.scheduler.PendingTask;
import dev.tiffin.tasks.scheduler.SchedulerEffects;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import dev.tiffin.tasks.status.TaskStatusStore;
import dev.tiffin.tasks.withdrawals.QueueWithdrawals;
import dev.tiffin.tasks.withdrawals.WithdrawalRegistry;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes durable what the scheduler decides: statuses, retries and dead letters. It belongs to the mailbox. */
public final class OutcomeWriter implements SchedulerEffects {
    private static final long RETRY_MS = 500;

    public record OutcomeStores(
            TaskLogRouter logs,
            TaskStatusStore statuses,
            QueueRateReserver rates,
            WithdrawalRegistry withdrawals,
            List<TaskEndStep> endSteps) {}

    private final TaskScheduler scheduler;
    private final QueueMailbox mailbox;
    private final OutcomeStores stores;
    private final QueueMonitor monitor;
    private final NodeBudget budget;
    private final Function<OffsetTracker, PartitionCommits> commits;
    private final Map<String, PermitGrant> lastGrants = new HashMap<>();
    private @Nullable QueueWithdrawals withdrawals;

    OutcomeWriter(
            TaskScheduler scheduler,
            QueueMailbox mailbox,
            OutcomeStores stores,
            QueueMonitor monitor,
            NodeBudget budget,
            Function<OffsetTracker, PartitionCommits> commits) {
        this.scheduler = scheduler;
        this.mailbox = mailbox;
        this.stores = stores;
        this.monitor = monitor;
        this.budget = budget;
        this.commits = commits;
    }

    /** Null for a queue that has never had one. */
    private @Nullable QueueWithdrawals withdrawals() {
        if (withdrawals == null && scheduler.queue().hasWithdrawals()) {
            withdrawals = stores.withdrawals().of(scheduler.queue());
        }
        return withdrawals;
    }

    @Override
    public @Nullable TaskOutcome outcomeIfWithdrawn(TaskRecord task) {
        QueueWithdrawals known = withdrawals();
        return known == null ? null : known.outcomeOf(task);
    }

    @Override
    public boolean mayHaveNewWithdrawals(long now) {
        QueueWithdrawals known = withdrawals();
        return known != null && !known.isRecent(now);
    }

    /** Gives the outcome that ends the task, if it must not start. */
    private Future<Optional<TaskOutcome>> recordStart(Attempt attempt) {
        QueueSpec queue = scheduler.queue();
        QueueWithdrawals known = withdrawals();
        if (known == null) {
            return stores.statuses().recordStart(queue, attempt);
        }
        TaskRecord task = attempt.task();
        int number = attempt.number();
        return known.readForStart().compose(read -> {
            TaskOutcome withdrawn = known.outcomeOf(task);
            return withdrawn == null
                    ? stores.statuses().recordStart(queue, task, number)
                    : Future.succeededFuture(Optional.of(withdrawn));
        });
    }

    @Override
    public void checkMayStart(Attempt attempt) {
        mailbox.when(recordStart(attempt), (refusal, now) -> {
            if (refusal.failed()) {
                monitor.writeFailed();
                scheduler.startRefused(attempt, null, now);
            } else if (refusal.result().isPresent()) {
                scheduler.startRefused(attempt, refusal.result().get(), now);
            } else {
                scheduler.startCleared(attempt, now);
            }
        });
    }

    @Override
    public void commitBeforeStart(Attempt attempt, OffsetTracker tracker) {
        commits.apply(tracker).holdUntilCommitted(attempt);
    }

    @Override
    public boolean storeOutcome(PendingTask pending, TaskOutcome outcome) {
        boolean superseded = outcome instanceof TaskOutcome.Superseded;
        if (superseded || outcome.ends()) {
            endWithdrawalsOnceCommitted(pending);
        }
        if (superseded) {
            return true;
        }
        List<TaskEndStep> steps = endSteps(pending.task(), outcome);
        if (!steps.isEmpty()) {
            storeAfter(steps, pending, outcome);
            return false;
        }
        if (pending.task().tracked() || outcome instanceof TaskOutcome.Requeue || outcome instanceof TaskOutcome.Dead) {
            store(pending, outcome);
            return false;
        }
        monitor.outcomeStored(pending.task(), outcome);
        return true;
    }

    /** Until the commit, the partition's next owner would read the task again. */
    private void endWithdrawalsOnceCommitted(PendingTask pending) {
        QueueWithdrawals known = withdrawals();
        TaskRecord task = pending.task();
        if (known != null && known.covering(task) != null && !pending.tracker().closed()) {
            commits.apply(pending.tracker())
                    .whenCommittedAsFinished(pending.offset())
                    .onSuccess(committed -> known.taskEnded(task));
        }
    }

    /** It allocates nothing for a task that has none. */
    private List<TaskEndStep> endSteps(TaskRecord task, TaskOutcome outcome) {
        for (int i = 0; outcome.ends() && i < stores.endSteps().size(); i++) {
            if (stores.endSteps().get(i).appliesTo(task)) {
                return stores.endSteps().stream()
                        .filter(step -> step.appliesTo(task))
                        .toList();
            }
        }
        return List.of();
    }

    /** The steps come first, and in order, so that whoever sees one of them finds what came before it. */
    private void storeAfter(List<TaskEndStep> steps, PendingTask pending, TaskOutcome outcome) {
        if (steps.isEmpty()) {
            store(pending, outcome);
            return;
        }
        QueueSpec queue = scheduler.queue();
        Future<Void> first = Futures.attempt(
                () -> steps.get(0).store(queue, pending.task(), outcome).mapEmpty());
        mailbox.when(first, (result, now) -> {
            if (result.succeeded()) {
                storeAfter(steps.subList(1, steps.size()), pending, outcome);
            } else {
                retry(pending, () -> storeAfter(steps, pending, outcome));
            }
        });
    }

    private void store(PendingTask pending, TaskOutcome outcome) {
        QueueSpec queue = scheduler.queue();
        // The status goes first: once the task is in Kafka again, another node may start it.
        Future<Void> status = pending.task().tracked()
                ? stores.statuses().recordOutcome(queue, pending.task(), outcome)
                : Future.succeededFuture();
        mailbox.when(status.compose(recorded -> produce(queue, outcome)), (result, now) -> {
            if (result.succeeded()) {
                monitor.outcomeStored(pending.task(), outcome);
                scheduler.outcomeStored(pending, outcome, now);
            } else {
                retry(pending, () -> store(pending, outcome));
            }
        });
    }

    /** For as long as the partition is this node's. Until the write succeeds, the task is unfinished. */
    private void retry(PendingTask pending, Runnable write) {
        if (!pending.tracker().closed()) {
            monitor.writeFailed();
            mailbox.postAfter(RETRY_MS, later -> {
                if (!pending.tracker().closed()) {
                    write.run();
                }
            });
        }
    }

    private Future<Void> produce(QueueSpec queue, TaskOutcome outcome) {
        if (outcome instanceof TaskOutcome.Requeue requeue) {
            return stores.logs().store(queue, List.of(requeue.task()));
        }
        return outcome instanceof TaskOutcome.Dead dead
                ? stores.logs().pick(queue, dead.task()).appendDeadLetter(queue, dead.task())
                : Future.succeededFuture();
    }

    @Override
    public void reservePermits(String name, double rate, Consumer<PermitGrant> granted) {
        mailbox.when(stores.rates().reserve(scheduler.queue(), name, rate, lastGrants.get(name)), (grant, now) -> {
            lastGrants.put(name, grant.result());
            granted.accept(grant.result());
        });
    }

    @Override
    public Map<String, String> delivering(Attempt attempt) {
        return monitor.attemptStarted(attempt);
    }

    @Override
    public void attemptEnded(Attempt attempt, String how, long startedAt, long now) {
        monitor.attemptEnded(attempt, how, startedAt, now);
    }

    @Override
    public boolean tryLockSuspect() {
        return budget.tryLockSuspect();
    }

    @Override
    public void unlockSuspect() {
        budget.unlockSuspect();
    }
}
