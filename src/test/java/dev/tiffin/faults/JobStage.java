package dev.tiffin.faults;

/** A point at which an import job rests until its sender acts, and what the job must have done by then. */
enum JobStage {
    /** It is never finished. */
    LEFT_OPEN("open"),
    /** It is finished, but one batch never comes. */
    MISSING_BATCH("running"),
    HELD_BEFORE_WRITING("held"),
    HELD_BEFORE_DELETING("held"),
    CANCELLED_BEFORE_WRITING("cancelled"),
    CANCELLED_BEFORE_DELETING("cancelled"),
    DONE("done"),
    UNDONE("undone"),
    /** The undo did not wait for the job's end, so nobody knows which rows were written. */
    UNDONE_MIDWAY("undone");

    /** As the report says it. */
    final String state;

    JobStage(String state) {
        this.state = state;
    }

    boolean isBeforeWriting() {
        return this == HELD_BEFORE_WRITING || this == CANCELLED_BEFORE_WRITING;
    }

    boolean isUndone() {
        return this == UNDONE || this == UNDONE_MIDWAY;
    }

    boolean isIncomplete() {
        return this == LEFT_OPEN || this == MISSING_BATCH;
    }
}
