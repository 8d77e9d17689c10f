package dev.tiffin.tasks.lending;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What two nodes tell each other about one queue. The <i>lender</i> is the node that a worker is attached to, and the
 * <i>borrower</i> owns partitions. {@code worker} is the lender's number for the worker, and {@code serial} is an attempt's.
 */
public sealed interface LendingMessage {
    /** About how many kibibytes it takes. */
    default int weight() {
        return 1;
    }

    sealed interface FromLender extends LendingMessage {}

    sealed interface FromBorrower extends LendingMessage {}

    /** About a worker that has been offered. */
    sealed interface AboutOffered extends FromLender {
        long worker();
    }

    /** About a worker's credits that are, or were, lent. */
    sealed interface AboutLoan extends FromBorrower {
        long worker();
    }

    /** The worker has attached, or attached again. It lends no credit yet. */
    record Offered(long worker, Worker.Kind kind, String label, String name, Set<String> names) implements FromLender {
        @Override
        public int weight() {
            return 1 + names.size();
        }
    }

    /** The borrower may have this many attempts at the worker. */
    record Limit(long worker, int credits) implements AboutOffered {}

    /** The borrower may start no more there, and answers with {@link Returned}. */
    record Recall(long worker) implements AboutOffered {}

    record Answered(
            long worker,
            long serial,
            WorkerAnswer.Kind kind,
            byte @Nullable [] result,
            @Nullable String error,
            @Nullable Duration delay)
            implements AboutOffered {
        @Override
        public int weight() {
            return 1 + (((result == null ? 0 : result.length) + (error == null ? 0 : error.length())) >> 10);
        }
    }

    /** The attempt did not reach the worker. */
    record Refused(long worker, long serial) implements AboutOffered {}

    /** The worker went away with the attempt. */
    record Lost(long worker, long serial, boolean crash, boolean alone) implements AboutOffered {}

    /** The worker takes no more tasks, but may still answer. */
    record Detached(long worker) implements AboutOffered {}

    /** The last message about the worker. */
    record Withdrawn(long worker) implements AboutOffered {}

    /** The workers that the borrower waits for are busy with other tasks, and answer them. */
    record Busy() implements FromLender {}

    /** Replaces the borrower's last demand. */
    record Demand(List<WaitingName> names) implements FromBorrower {
        @Override
        public int weight() {
            return 1 + names.size();
        }
    }

    /** The wait is a span, since the nodes' clocks may differ. The borrower wouldn't use the workers in {@code except}. */
    record WaitingName(String name, Priority priority, int tasks, long waitedMillis, List<Long> except) {}

    /** The task has the headers that the worker is to see. */
    record Deliver(
            long worker, long serial, int number, int crashes, Duration timeout, Instant deadline, TaskRecord task)
            implements AboutLoan {
        @Override
        public int weight() {
            return task.weight();
        }
    }

    record Stop(long worker, long serial, boolean timedOut) implements AboutLoan {}

    /** The attempt counts as done, and is to go on even if the link closes. */
    record Disowned(long worker, long serial) implements AboutLoan {}

    /** No delivery follows on the credits that were recalled. */
    record Returned(long worker) implements AboutLoan {}
}
