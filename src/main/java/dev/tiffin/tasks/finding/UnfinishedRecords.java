package dev.tiffin.tasks.finding;

import static java.util.Objects.requireNonNullElseGet;

import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.Checkpoint.EvictedTask;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import dev.tiffin.tasks.finding.WaitingTaskLog.QueueSpan;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a partition's checkpoint says of its records. Ask about offsets in rising order. */
final class UnfinishedRecords {
    /** Reading through fewer finished records is quicker than a new fetch. */
    private static final int LONG_GAP = 5000;

    private final QueueSpan span;
    private final Checkpoint checkpoint;
    private final List<OffsetRun> runs;
    private final List<EvictedTask> evicted;

    /** From here on any record may be unfinished. Below it, only those of the runs and the evicted tasks are. */
    private final long unlistedFrom;

    /** It is made by the first read, since that takes too long for an event loop. */
    private @Nullable Predicate<FetchedTask> isUnfinished;

    private int nextRun;
    private int nextEvicted;

    UnfinishedRecords(QueueSpan span, Checkpoint checkpoint) {
        this.span = span;
        this.checkpoint = checkpoint;
        this.runs = checkpoint.runs();
        this.evicted = checkpoint.evicted();
        this.unlistedFrom = checkpoint.backlogs().stream()
                .mapToLong(Checkpoint.BacklogStart::start)
                .reduce(checkpoint.frontier(), Math::min);
    }

    /** Every record from {@code offset} up to this one is finished. */
    long firstCandidate(long offset) {
        passOver(offset);
        long listed = Math.min(
                nextRun < runs.size() ? runs.get(nextRun).start() : Long.MAX_VALUE,
                nextEvicted < evicted.size() ? evicted.get(nextEvicted).offset() : Long.MAX_VALUE);
        return Math.max(offset, Math.min(listed, unlistedFrom));
    }

    boolean isLongGapAt(long offset) {
        return firstCandidate(offset) - offset > LONG_GAP;
    }

    /** Empty if the record is finished. */
    Optional<FoundTask> find(long offset, TaskRecord task) {
        isUnfinished = requireNonNullElseGet(isUnfinished, checkpoint::unfinishedTasks);
        if (!isUnfinished.test(new FetchedTask(offset, task))) {
            return Optional.empty();
        }
        RetryState retry = retryStateAt(offset);
        return Optional.of(new FoundTask(
                task,
                TaskRef.of(task, span.place(), offset),
                span.runningRef(offset),
                task.history().failures() + retry.failures(),
                Math.max(task.dueAt(), retry.notBefore())));
    }

    private RetryState retryStateAt(long offset) {
        passOver(offset);
        if (nextEvicted < evicted.size() && evicted.get(nextEvicted).offset() == offset) {
            return evicted.get(nextEvicted).retryState();
        }
        return nextRun < runs.size() && runs.get(nextRun).start() <= offset
                ? runs.get(nextRun).retryState()
                : RetryState.FRESH;
    }

    private void passOver(long below) {
        while (nextRun < runs.size()
                && runs.get(nextRun).start() + runs.get(nextRun).length() <= below) {
            nextRun++;
        }
        while (nextEvicted < evicted.size() && evicted.get(nextEvicted).offset() < below) {
            nextEvicted++;
        }
    }
}
