package dev.tiffin.faults;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A broken promise, with the events that show it. */
record RuleViolation(Rule rule, String evidence) {
    enum Rule {
        TASK_LOST,
        TASK_INVENTED,
        TASK_EARLY,
        TASK_LATE,
        TASK_STALLED,
        TASK_REPEATED,
        KEY_ORDER,
        KEY_OVERLAP,
        TWO_OWNERS,
        STOP_MISSED,
        STOPPED_EARLY,
        ATTEMPT_CHARGED,
        REBALANCED,
        CAP_EXCEEDED,
        CHAIN_LOST,
        CHAIN_PARENT,
        CHAIN_ORDER,
        CALLBACK_LOST,
        CALLBACK_EARLY,
        CALLBACK_REPEATED,
        BATCH_COUNTS,
        BURST_LOST,
        BURST_REPEATED,
        DEAD_LETTERS,
        STATUS,
        WRITE_LOST,
        WRITE_ORDER,
        WRITE_REPEATED,
        WRONG_VALUE,
        STALE_READ,
        COPY_BEHIND,
        CACHE_BEHIND,
        CHANGE_LOST,
        EMPTY_CHANGE,
        ERASED_SERVED,
        ERASURE_UNDONE,
        IMPORT_REPORT,
        SNAPSHOT_WRONG,
        DELETED_EARLY,
        WROTE_WHILE_HELD,
        OLDER_EXPORT_WON,
        UNDO_WRONG,
        LATER_WRITE_LOST,
        JOB_STATE,
        NO_RECOVERY,
        TROUBLE,
        TOO_LITTLE,
        GROWTH
    }

    static RuleViolation of(Rule rule, Object... evidence) {
        return new RuleViolation(rule, Stream.of(evidence).map(String::valueOf).collect(Collectors.joining(" ")));
    }

    @Override
    public String toString() {
        return rule + ": " + evidence;
    }
}
