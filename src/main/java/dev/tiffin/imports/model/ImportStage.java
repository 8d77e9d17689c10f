package dev.tiffin.imports.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * How far a job has come beyond its rows' results.
 *
 * @param position what the phase has finished: a count of blocks or pages or, in an undo, a row
 * @param reason why the job is held, why a dry run's job would be, or why Tiffin cancelled it
 * @param approved someone has approved it
 */
public record ImportStage(
        Phase phase,
        long position,
        @Nullable String reason,
        boolean approved,
        AbsentCount search,
        @Nullable UndoCount undo) {
    static final ImportStage FIRST = new ImportStage(Phase.ROWS, 0, null, false, AbsentCount.NONE, null);

    public enum Phase {
        /** Workers write the rows from Kafka or, under a guard, check them and set them aside. */
        ROWS,
        HELD_BEFORE_WRITING,
        /** The rows that were set aside are written. */
        RELEASING,
        FINDING_ABSENT,
        HELD_BEFORE_DELETING,
        DELETING,
        /** It is cancelled, and has yet to clear up. */
        STOPPING,
        ENDED,
        /** The undo waits for the job's last writes. */
        STARTING_UNDO,
        UNDOING,
        UNDONE;

        public boolean isHeld() {
            return hold() != null;
        }

        /** What an approval would let the job do. */
        @Nullable
        String hold() {
            return this == HELD_BEFORE_WRITING ? "writing" : this == HELD_BEFORE_DELETING ? "deleting" : null;
        }
    }

    /** What a snapshot's scan has found so far: the documents, and those to delete, on so many {@link AbsentPage}s. */
    public record AbsentCount(long pages, long documents, long absent) {
        static final AbsentCount NONE = new AbsentCount(0, 0, 0);
    }

    /**
     * What an undo has done so far.
     *
     * @param kept documents that the job wrote, and that a later write, snapshot or erasure has settled since
     * @param expired documents whose earlier version is no longer kept
     */
    public record UndoCount(
            long restored,
            long kept,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) long expired,
            String by) {}

    public ImportStage enter(Phase next, @Nullable String why) {
        return new ImportStage(next, 0, why, approved, search, undo);
    }

    public ImportStage at(long next) {
        return new ImportStage(phase, next, reason, approved, search, undo);
    }

    public ImportStage found(AbsentPage page) {
        return new ImportStage(
                phase,
                position,
                reason,
                approved,
                new AbsentCount(search.pages + 1, page.documents(), page.absent()),
                undo);
    }

    public ImportStage undid(long restored, long kept, long expired) {
        UndoCount was = requireNonNull(undo);
        return new ImportStage(
                phase,
                position,
                reason,
                approved,
                search,
                new UndoCount(was.restored + restored, was.kept + kept, was.expired + expired, was.by));
    }

    ImportStage approve() {
        return new ImportStage(
                phase == Phase.HELD_BEFORE_WRITING ? Phase.RELEASING : Phase.DELETING, 0, null, true, search, undo);
    }

    ImportStage startUndo(String by) {
        return new ImportStage(Phase.STARTING_UNDO, 0, null, approved, search, new UndoCount(0, 0, 0, by));
    }
}
