package dev.tiffin.imports.model;

import dev.tiffin.documents.model.ImportMode;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The part of a report that says what the job does to documents.
 *
 * @param deleted by a row, or for being absent from a snapshot
 * @param preview what approving a held job would do, or what a dry run's job would delete for being absent
 * @param phase null unless the job is running
 */
public record ImportReportDetails(
        ImportMode mode,
        @Nullable String namespace,
        Instant asOf,
        String by,
        long created,
        long changed,
        long deleted,
        Map<String, Long> lostFields,
        @Nullable BigDecimal maxDeleted,
        @Nullable String hold,
        @Nullable String reason,
        @Nullable Preview preview,
        @Nullable String phase,
        @Nullable Progress progress,
        ImportStage.@Nullable UndoCount undo,
        @Nullable Instant undoUntil,
        @Nullable Boolean dryRun) {
    public record Preview(long created, long changed, long deleted, Map<String, Long> lostFields) {}

    /** In rows or documents. A scan doesn't know its total. */
    public record Progress(long done, @Nullable Long total) {}

    static ImportReportDetails of(
            ImportJob job, ImportPlan plan, ImportReport.State state, JobCounts rows, JobCounts deletes) {
        ImportStage stage = job.stage();
        ImportEffects done = rows.totals().done();
        boolean running = state == ImportReport.State.RUNNING;
        return new ImportReportDetails(
                plan.mode(),
                job.namespace().orElse(null),
                plan.asOf().at(),
                plan.by(),
                done.created(),
                done.changed(),
                done.deleted()
                        + (plan.dryRun()
                                ? stage.search().absent()
                                : deletes.rows().written()),
                done.lostFields(),
                plan.maxDeleted(),
                stage.phase().hold(),
                stage.reason(),
                preview(stage, plan, rows.totals().planned()),
                running ? phase(stage, plan) : null,
                running ? progress(job, rows, deletes) : null,
                stage.undo(),
                plan.dryRun() ? null : plan.undoUntil(),
                plan.dryRun() ? true : null);
    }

    private static @Nullable Preview preview(ImportStage stage, ImportPlan plan, ImportEffects planned) {
        if (stage.phase() == ImportStage.Phase.HELD_BEFORE_WRITING) {
            return new Preview(planned.created(), planned.changed(), planned.deleted(), planned.lostFields());
        }
        return stage.phase() == ImportStage.Phase.HELD_BEFORE_DELETING || plan.dryRun()
                ? new Preview(0, 0, stage.search().absent(), Map.of())
                : null;
    }

    private static String phase(ImportStage stage, ImportPlan plan) {
        return switch (stage.phase()) {
            case ROWS -> plan.checksFirst() ? "checking" : "writing";
            case FINDING_ABSENT -> "finding_absent";
            case DELETING -> "deleting";
            case STARTING_UNDO, UNDOING -> "undoing";
            default -> "writing";
        };
    }

    private static Progress progress(ImportJob job, JobCounts rows, JobCounts deletes) {
        ImportStage stage = job.stage();
        ImportStage.UndoCount undo = stage.undo();
        if (undo != null) {
            long done = undo.restored() + undo.kept();
            return new Progress(
                    done, Math.max(done, rows.rows().written() + deletes.rows().written()));
        }
        return switch (stage.phase()) {
            case ROWS -> new Progress(rows.seen(), job.total());
            case FINDING_ABSENT -> new Progress(stage.search().documents(), null);
            case DELETING -> new Progress(deletes.rows().sum(), stage.search().absent());
            default -> new Progress(rows.rows().sum(), job.total());
        };
    }
}
