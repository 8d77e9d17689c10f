package dev.tiffin.tasks.lending;

import dev.tiffin.tasks.scheduler.LendableCredits;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.mutable.MutableInt;

/**
 * One worker's credits that one other node may use, and that node's attempts which do. A credit stays with the borrower
 * from one task to the next, until it is recalled.
 */
final class CreditLoan {
    /** A borrower that is slower to answer a recall loses the credits anyway, and what it sends on them is refused. */
    private static final long RETURN_MS = 1000;

    private static final long NEVER = Long.MAX_VALUE;

    private final Worker worker;
    private final long number;
    private final LendingOutbox borrower;
    private final LendableCredits credits;
    /** Of the tasks that all of the queue's loans keep in memory. */
    private final MutableInt weight;

    private final Map<Long, ForwardedAttempt> attempts = new LinkedHashMap<>();
    /** How many attempts the borrower may still believe that it can have here. */
    private int limit;

    private boolean recalled;
    private long returnBy = NEVER;
    /** Whether the borrower has heard the last of the worker, or can hear nothing more. */
    private boolean closed;

    private int countedLent;
    private int countedInUse;

    CreditLoan(Worker worker, long number, LendingOutbox borrower, LendableCredits credits, MutableInt weight) {
        this.worker = worker;
        this.number = number;
        this.borrower = borrower;
        this.credits = credits;
        this.weight = weight;
    }

    void offer(Worker.Offer offer) {
        tell(new LendingMessage.Offered(number, worker.kind(), worker.label(), worker.name(), offer.names()));
    }

    /** The limit may not rise while a recall is unanswered, or the answer would seem to be for the new credits too. */
    boolean mayRise() {
        return !recalled && !closed;
    }

    boolean isRecalled() {
        return recalled;
    }

    int limit() {
        return limit;
    }

    /** The credits that the borrower has and doesn't use. */
    int unused() {
        return Math.max(0, limit - attempts.size());
    }

    void lend(int more) {
        limit = Math.max(limit, attempts.size()) + more;
        tell(new LendingMessage.Limit(number, limit));
        recount();
    }

    /** Unused credits come back with the borrower's answer, and the others as their tasks end. */
    void recall(long now) {
        if (limit > 0 && !recalled) {
            recalled = true;
            returnBy = now + RETURN_MS;
            tell(new LendingMessage.Recall(number));
        }
    }

    void takeBackIfOverdue(long now) {
        if (now >= returnBy) {
            takeBack();
        }
    }

    private void takeBack() {
        limit = 0;
        returnBy = NEVER;
        recount();
    }

    void received(LendingMessage.AboutLoan message, long now) {
        if (closed) {
            return;
        }
        if (message instanceof LendingMessage.Deliver delivery) {
            deliver(delivery, now);
        } else if (message instanceof LendingMessage.Stop stop) {
            if (stop.timedOut()) {
                credits.timedOut(worker, now);
            }
            Optional.ofNullable(attempts.get(stop.serial())).ifPresent(this::stop);
        } else if (message instanceof LendingMessage.Disowned disowned) {
            Optional.ofNullable(attempts.get(disowned.serial())).ifPresent(attempt -> attempt.disowned = true);
        } else if (recalled) {
            recalled = false;
            takeBack();
        }
    }

    private void deliver(LendingMessage.Deliver delivery, long now) {
        ForwardedAttempt attempt = new ForwardedAttempt(this, delivery, now);
        if (attempts.size() < limit && credits.tryStart(worker, attempt, now)) {
            attempts.put(attempt.serial(), attempt);
            weight.add(delivery.weight());
            recount();
        } else {
            // The recall goes first, or the borrower would send the task straight back.
            recall(now);
            tell(new LendingMessage.Refused(number, attempt.serial()));
        }
    }

    /** A blocking handler keeps its thread, and so its credit, until it answers. */
    private void stop(ForwardedAttempt attempt) {
        if (!attempt.stopped()) {
            attempt.markStopped();
            credits.notifyStopped(worker, attempt);
            credits.ended(worker, attempt);
            if (worker.kind() != Worker.Kind.BLOCKING) {
                remove(attempt);
            }
        }
    }

    void answered(ForwardedAttempt attempt, WorkerAnswer answer) {
        if (attempts.containsKey(attempt.serial())) {
            credits.heardFrom(worker);
            attempt.mustNotRepeat |= answer.kind() == WorkerAnswer.Kind.STARTED;
            tell(new LendingMessage.Answered(
                    number, attempt.serial(), answer.kind(), answer.result(), answer.error(), answer.delay()));
            if (answer.kind().ends()) {
                remove(attempt);
            }
        } else if (answer.kind().ends()) {
            // It was stopped, and under a cap it keeps its slot until its owner hears this.
            tell(new LendingMessage.Answered(number, attempt.serial(), WorkerAnswer.Kind.RELEASE, null, null, null));
        }
    }

    private void remove(ForwardedAttempt attempt) {
        credits.ended(worker, attempt);
        attempts.remove(attempt.serial());
        weight.subtract(attempt.task().weight());
        recount();
    }

    void detach(long now) {
        tell(new LendingMessage.Detached(number));
        recall(now);
    }

    /** The worker will never answer. */
    void workerGone(boolean crash, boolean alone) {
        tell(new LendingMessage.Detached(number));
        for (ForwardedAttempt attempt : List.copyOf(attempts.values())) {
            tell(new LendingMessage.Lost(number, attempt.serial(), crash, alone));
            remove(attempt);
        }
        withdraw();
    }

    /** Stops the borrower's tasks, which will run elsewhere. One that must not run twice goes on, and counts as done. */
    void withdraw() {
        if (!closed) {
            tell(new LendingMessage.Withdrawn(number));
            attempts.values().forEach(attempt -> attempt.disowned |= attempt.mustNotRepeat);
            close();
        }
    }

    /** For a borrower that can hear no more. It will run its tasks again or make them dead letters, so they must stop. */
    void close() {
        closed = true;
        takeBack();
        List.copyOf(attempts.values()).stream()
                .filter(attempt -> !attempt.disowned)
                .forEach(this::stop);
    }

    /** Whether the borrower waits for an answer. */
    boolean isAwaited() {
        return !closed && attempts.values().stream().anyMatch(attempt -> !attempt.stopped() && !attempt.disowned);
    }

    /** Whether it is closed, and holds no credit. */
    boolean isOver() {
        return closed && attempts.isEmpty();
    }

    int inUse() {
        return attempts.size();
    }

    private void tell(LendingMessage.FromLender message) {
        if (!closed) {
            borrower.add(message);
        }
    }

    private void recount() {
        int lent = Math.max(limit, attempts.size());
        if (lent != countedLent || attempts.size() != countedInUse) {
            credits.changeLent(worker, lent - countedLent, attempts.size() - countedInUse);
            countedLent = lent;
            countedInUse = attempts.size();
        }
    }
}
