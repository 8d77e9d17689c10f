package dev.tiffin.faults;

import dev.tiffin.faults.ExportSource.Shape;
import java.util.List;
import java.util.stream.Stream;

/** What a {@link DailyExportClient} sends on one day, and the stages through which it takes the job. */
enum ExportDay {
    USUAL,
    UNDONE,
    UNDONE_MIDWAY,
    LEFT_OPEN,
    MISSING_BATCH,
    SHRUNK_APPROVED,
    SHRUNK_CANCELLED,
    SPOILED_APPROVED,
    SPOILED_CANCELLED,
    OLDER_EXPORT;

    /** Only a guard holds a spoiled export. Under one, an open job's report doesn't show when its rows are checked. */
    static List<ExportDay> allFor(SnapshotNamespace namespace) {
        return Stream.of(values())
                .filter(day -> namespace.guarded() ? !day.stages().get(0).isIncomplete() : day.shape() != Shape.SPOILED)
                .toList();
    }

    Shape shape() {
        return switch (this) {
            case SHRUNK_APPROVED, SHRUNK_CANCELLED -> Shape.SHRUNK;
            case SPOILED_APPROVED, SPOILED_CANCELLED -> Shape.SPOILED;
            default -> Shape.USUAL;
        };
    }

    List<JobStage> stages() {
        return switch (this) {
            case USUAL, OLDER_EXPORT -> List.of(JobStage.DONE);
            case UNDONE -> List.of(JobStage.DONE, JobStage.UNDONE);
            case UNDONE_MIDWAY -> List.of(JobStage.UNDONE_MIDWAY);
            case LEFT_OPEN -> List.of(JobStage.LEFT_OPEN);
            case MISSING_BATCH -> List.of(JobStage.MISSING_BATCH, JobStage.CANCELLED_BEFORE_DELETING);
            case SHRUNK_APPROVED -> List.of(JobStage.HELD_BEFORE_DELETING, JobStage.DONE);
            case SHRUNK_CANCELLED -> List.of(JobStage.HELD_BEFORE_DELETING, JobStage.CANCELLED_BEFORE_DELETING);
            // The undo brings the field back, so that a later export can lose it again.
            case SPOILED_APPROVED -> List.of(JobStage.HELD_BEFORE_WRITING, JobStage.DONE, JobStage.UNDONE);
            case SPOILED_CANCELLED -> List.of(JobStage.HELD_BEFORE_WRITING, JobStage.CANCELLED_BEFORE_WRITING);
        };
    }
}
