package dev.tiffin.tasks.finding;

import static java.util.Objects.requireNonNull;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.coordination.UpgradeGuard;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.Withdrawal;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.status.TaskStatusStore;
import dev.tiffin.tasks.withdrawals.QueueWithdrawals;
import dev.tiffin.tasks.withdrawals.WithdrawalRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Makes the writes that keep a record in Kafka from running. Safe on any thread. */
public record TaskWithdrawer(
        Vertx vertx,
        QueueRegistry queues,
        WithdrawalRegistry withdrawals,
        TaskLogRouter logs,
        TaskStatusStore statuses,
        StateStore store,
        UpgradeGuard upgrades,
        Clock clock) {

    /** For each queue. Every node that reads the queue holds them in memory. */
    static final int MAX_WITHDRAWALS = 100_000;

    /** By then every node that reaches the store has seen a change to a queue's settings, which it polls twice a second. */
    private static final long SETTINGS_SPREAD_MS = 1500;

    /** A task that is due sooner may start before the nodes know of its withdrawal. */
    static final long NEARLY_DUE_MS = 3000;

    /** It outlasts any search, so that whoever gets the claim next has seen the withdrawal that its last holder made. */
    private static final Duration CLAIM_LIFE = Duration.ofSeconds(30);

    /** Gives the queue once it may take more withdrawals, unless it has {@code limit} already. Nothing is withdrawn yet. */
    Future<QueueSpec> prepare(QueueSpec queue, int limit) {
        requireUpgradedFleet();
        if (withdrawals.of(queue).size() >= limit) {
            throw Problems.overloaded(
                    "queue " + queue.name() + " has " + limit
                            + " tasks that were cancelled or run early and are still in Kafka; to cancel more, track or purge them");
        }
        if (queue.hasWithdrawals()) {
            return Future.succeededFuture(queue);
        }
        return queues.update(queue.name(), stored -> {
                    QueueSpec same = stored.filter(found -> found.id().equals(queue.id()))
                            .orElseThrow(() -> Problems.notFound("queue " + queue.name() + " has just been deleted"));
                    return Future.succeededFuture(
                            Optional.of(same.withWithdrawals(Instant.ofEpochMilli(clock.millis()))));
                })
                .map(Optional::orElseThrow);
    }

    void requireUpgradedFleet() {
        upgrades.require("cancelling a task that isn't tracked, or running a task now,");
    }

    /** For a queue that {@link #prepare} gave. */
    Future<Void> add(QueueSpec queue, Withdrawal withdrawal) {
        return withdrawals.of(queue).add(withdrawal);
    }

    /** Succeeds once no node that reaches the store would start a task whose withdrawal is stored by now. */
    Future<?> inForce(QueueSpec queue) {
        long spreadAt = requireNonNull(queue.withdrawalsSince()).toEpochMilli() + SETTINGS_SPREAD_MS;
        long spreading = Math.min(SETTINGS_SPREAD_MS, spreadAt - clock.millis());
        return vertx.timer(Math.max(QueueWithdrawals.MAX_AGE_MS, spreading));
    }

    /**
     * Stores a copy of a delayed task that is due now, and then withdraws the original. A failure in between leaves both to
     * run. Of calls at the same time, all but one get a 409.
     */
    Future<Void> bringForward(QueueSpec queue, TaskRecord task) {
        TaskRecord.History history = task.history();
        StateItem claim = new StateItem(
                "run-now/" + queue.id(),
                history.token() + "/" + history.submittedAt() + "/" + task.dueAt(),
                1,
                new byte[1],
                clock.instant().plus(CLAIM_LIFE));
        return store.put(claim)
                .compose(claimed -> claimed
                        ? copyAndWithdraw(queue, task).recover(failure -> release(claim, failure))
                        : Future.failedFuture(Problems.conflict(
                                "another call is already making task " + Problems.quote(task.id()) + " run now")));
    }

    private Future<Void> copyAndWithdraw(QueueSpec queue, TaskRecord task) {
        TaskRecord copy = task.afterFailures(
                task.history().failures(), task.history().lastError(), Instant.ofEpochMilli(clock.millis()));
        // The status goes first: once the copy is in Kafka, another node may start it.
        Future<Void> status = task.tracked()
                ? statuses.recordOutcome(queue, task, new TaskOutcome.Requeue(copy))
                : Future.succeededFuture();
        return status.compose(recorded -> logs.store(queue, List.of(copy)))
                .compose(stored -> Futures.attempt(() -> add(queue, Withdrawal.of(Withdrawal.Kind.SUPERSEDED, task)))
                        .recover(failure -> Future.failedFuture(Problems.outcomeUnknown(
                                "the task will run now, and may run again at its old time: "
                                        + Problems.describe(failure),
                                failure))));
    }

    private Future<Void> release(StateItem claim, Throwable failure) {
        return store.delete(claim.partition(), claim.sort()).transform(deleted -> Future.failedFuture(failure));
    }
}
