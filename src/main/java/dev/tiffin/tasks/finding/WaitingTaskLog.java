package dev.tiffin.tasks.finding;

import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a search reads, in all clusters. A call fails with a 503 rather than leave out a partition. Safe on any thread. */
public interface WaitingTaskLog {

    /** One partition's records from {@link #first} up to {@link #end}, as they were measured. */
    interface RecordSpan {
        /** Every node gives the partition the same number, and no other partition has it. */
        long place();

        long first();

        long end();

        /**
         * Visits the records from this offset on, until the visitor says false or a fraction of a second has passed, and
         * returns the offset to go on from. It passes over records that have been deleted. The visitor runs on another thread.
         */
        Future<Long> scan(long from, RecordVisitor visitor);
    }

    /** A partition that all queues' delayed tasks share. */
    interface DelayedSpan extends RecordSpan {
        /** No task is due sooner than this after it was stored here. */
        long minWaitMillis();
    }

    /** A partition of the queue's own. */
    interface QueueSpan extends RecordSpan {
        /** As {@code /running} names the task at this offset. */
        String runningRef(long offset);

        /** Whether it is too large for a commit, and so may take megabytes. */
        boolean hasLargeCheckpoint();

        Future<Checkpoint> checkpoint();
    }

    @FunctionalInterface
    interface RecordVisitor {
        /** There is no {@code task} if the record is another queue's, or has been passed on. Returns whether to go on. */
        boolean visit(long offset, long storedAt, @Nullable TaskRecord task);
    }

    /**
     * Every first offset is measured before any end. A task's next record is durable before a commit passes its last, so
     * each task that is delayed throughout the call lies in one of the spans, however it moves.
     */
    Future<List<DelayedSpan>> delayed(QueueSpec queue);

    Future<List<QueueSpan>> queued(QueueSpec queue);
}
