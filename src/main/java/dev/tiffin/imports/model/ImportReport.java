package dev.tiffin.imports.model;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A job as its users see it. {@code rows} is always the sum of the six counts that follow it.
 *
 * @param skipped rows that a cancelled job had not reached
 * @param firstMissingRow the first row for which a finished job still waits, if there is one
 * @param details null if the job has no plan
 */
public record ImportReport(
        String id,
        State state,
        long rows,
        long written,
        long unchanged,
        long stale,
        long rejected,
        long pending,
        long skipped,
        @Nullable Long firstMissingRow,
        Instant beganAt,
        @JsonUnwrapped @Nullable ImportReportDetails details) {

    public enum State {
        OPEN,
        RUNNING,
        HELD,
        DONE,
        CANCELLED,
        UNDONE;

        @JsonValue
        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static ImportReport of(ImportJob job, JobCounts ofRows, JobCounts ofDeletes) {
        RowCounts counts = ofRows.rows();
        State state = stateOf(job, counts);
        long rows = Math.max(
                counts.sum(), requireNonNullElse(job.total(), job.received().count()));
        long rest = rows - counts.sum();
        long missing = job.received().firstMissing();
        return new ImportReport(
                job.ref().id(),
                state,
                rows,
                counts.written(),
                counts.unchanged(),
                counts.stale(),
                counts.rejected(),
                job.cancelled() ? 0 : rest,
                job.cancelled() ? rest : 0,
                state == State.RUNNING && !job.cancelled() && missing <= rows ? Long.valueOf(missing) : null,
                job.ref().began(),
                job.plan() == null ? null : ImportReportDetails.of(job, job.plan(), state, ofRows, ofDeletes));
    }

    private static State stateOf(ImportJob job, RowCounts counts) {
        ImportStage stage = job.stage();
        if (stage.undo() != null) {
            return stage.phase() == ImportStage.Phase.UNDONE ? State.UNDONE : State.RUNNING;
        }
        if (job.cancelled()) {
            return State.CANCELLED;
        }
        if (stage.phase().isHeld()) {
            return State.HELD;
        }
        return job.isDone(counts) ? State.DONE : job.total() == null ? State.OPEN : State.RUNNING;
    }
}
