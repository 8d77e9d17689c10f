package dev.tiffin.faults;

import static dev.tiffin.faults.SampleExports.COMPLETE;
import static dev.tiffin.faults.SampleExports.DONE_COUNTS;
import static dev.tiffin.faults.SampleExports.EXPORTED;
import static dev.tiffin.faults.SampleExports.HELD_COUNTS;
import static dev.tiffin.faults.SampleExports.LOADED;
import static dev.tiffin.faults.SampleExports.OLD;
import static dev.tiffin.faults.SampleExports.PUT;
import static dev.tiffin.faults.SampleExports.RESTORED;
import static dev.tiffin.faults.SampleExports.ROWS_WRITTEN;
import static dev.tiffin.faults.SampleExports.ROW_COUNTS;
import static dev.tiffin.faults.SampleExports.completeSnapshot;
import static dev.tiffin.faults.SampleExports.olderExport;
import static dev.tiffin.faults.SampleExports.snapshot;
import static dev.tiffin.faults.SampleExports.snapshotMissing;
import static dev.tiffin.faults.SampleExports.with;
import static dev.tiffin.faults.SampleExports.without;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.HistoryEvent.ExportRow;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SnapshotRulesTest {
    private static final String UNDONE_COUNTS = DONE_COUNTS + " undo/restored=3";
    private static final String ONE_KEPT = DONE_COUNTS + " undo/restored=2 undo/kept=1";

    private static List<Rule> doneWith(Map<String, StoredDocument> stored) {
        return snapshot().rests(JobStage.DONE, DONE_COUNTS, stored).brokenRules();
    }

    private static List<Rule> undone(SampleExports exports, String counts, Map<String, StoredDocument> stored) {
        return exports.rests(JobStage.UNDONE, counts, stored).brokenRules();
    }

    @Test
    void aCompleteSnapshotLeavesExactlyItsRowsAndItsRejectedCustomers() {
        assertThat(doneWith(COMPLETE)).isEmpty();
        assertThat(List.of(
                        ROWS_WRITTEN,
                        without(COMPLETE, "new"),
                        without(COMPLETE, "same"),
                        without(COMPLETE, "rejected"),
                        with(COMPLETE, "changed", 1, OLD),
                        with(COMPLETE, "changed", 3, EXPORTED),
                        with(COMPLETE, "same", 2, OLD)))
                .allSatisfy(stored -> assertThat(doneWith(stored)).containsExactly(Rule.SNAPSHOT_WRONG));
    }

    @Test
    void aSnapshotKeepsLaterWritesAndErasures() {
        assertThat(snapshot()
                        .puts("absent", 2)
                        .rests(JobStage.DONE, ROW_COUNTS, with(COMPLETE, "absent", 2, PUT))
                        .brokenRules())
                .isEmpty();
        assertThat(snapshot()
                        .puts("absent", 2)
                        .rests(JobStage.DONE, ROW_COUNTS, COMPLETE)
                        .brokenRules())
                .containsExactly(Rule.LATER_WRITE_LOST);
        assertThat(snapshot()
                        .asks()
                        .erases("changed")
                        .rests(JobStage.DONE, DONE_COUNTS, COMPLETE)
                        .brokenRules())
                .containsExactly(Rule.ERASURE_UNDONE);
    }

    @Test
    void anIncompleteHeldOrCancelledSnapshotDeletesNothing() {
        assertDeletesNothing(SampleExports::snapshot, JobStage.LEFT_OPEN, ROW_COUNTS);
        assertDeletesNothing(() -> snapshotMissing(2), JobStage.MISSING_BATCH, ROW_COUNTS + " rows=6 pending=2");
        assertDeletesNothing(SampleExports::snapshot, JobStage.HELD_BEFORE_DELETING, ROW_COUNTS + " preview/deleted=1");
        assertDeletesNothing(
                () -> snapshotMissing(2), JobStage.CANCELLED_BEFORE_DELETING, ROW_COUNTS + " rows=6 skipped=2");
    }

    private static void assertDeletesNothing(Supplier<SampleExports> exports, JobStage stage, String counts) {
        assertThat(exports.get().rests(stage, counts, ROWS_WRITTEN).brokenRules())
                .isEmpty();
        assertThat(exports.get().rests(stage, counts, COMPLETE).brokenRules()).containsExactly(Rule.DELETED_EARLY);
    }

    @Test
    void aJobThatItsGuardHoldsWritesNothing() {
        Supplier<SampleExports> held = () -> snapshot().rests(JobStage.HELD_BEFORE_WRITING, HELD_COUNTS, LOADED);
        String skipped = "rows=4 unchanged=1 rejected=1 skipped=2";
        assertThat(held.get().rests(JobStage.DONE, DONE_COUNTS, COMPLETE).brokenRules())
                .isEmpty();
        assertThat(held.get()
                        .rests(JobStage.CANCELLED_BEFORE_WRITING, skipped, LOADED)
                        .brokenRules())
                .isEmpty();
        assertThat(held.get()
                        .rests(JobStage.CANCELLED_BEFORE_WRITING, skipped, ROWS_WRITTEN)
                        .brokenRules())
                .containsExactly(Rule.WROTE_WHILE_HELD);
        assertThat(snapshot()
                        .rests(JobStage.HELD_BEFORE_WRITING, HELD_COUNTS, with(LOADED, "new", 1, EXPORTED))
                        .brokenRules())
                .containsExactly(Rule.WROTE_WHILE_HELD);
    }

    @Test
    void anOlderExportNeitherCreatesNorChangesNorDeletes() {
        String counts = "rows=4 stale=3 rejected=1";
        assertThat(olderExport().rests(JobStage.DONE, counts, LOADED).brokenRules())
                .isEmpty();
        assertThat(List.of(
                        with(LOADED, "new", 1, EXPORTED),
                        with(LOADED, "changed", 2, EXPORTED),
                        without(LOADED, "absent")))
                .allSatisfy(stored -> assertThat(olderExport()
                                .rests(JobStage.DONE, counts, stored)
                                .brokenRules())
                        .containsExactly(Rule.OLDER_EXPORT_WON));
    }

    @Test
    void undoRestoresEachDocumentOnce() {
        assertThat(undone(completeSnapshot(), UNDONE_COUNTS, RESTORED)).isEmpty();
        assertThat(List.of(
                        without(RESTORED, "absent"),
                        with(RESTORED, "new", 1, EXPORTED),
                        with(RESTORED, "changed", 2, EXPORTED),
                        with(RESTORED, "changed", 4, OLD),
                        with(RESTORED, "same", 3, OLD)))
                .allSatisfy(stored -> assertThat(undone(completeSnapshot(), UNDONE_COUNTS, stored))
                        .containsExactly(Rule.UNDO_WRONG));
    }

    @Test
    void anUndoMidwayLeavesNoneOfTheRows() {
        assertThat(snapshot().rests(JobStage.UNDONE_MIDWAY, "rows=4", LOADED).brokenRules())
                .isEmpty();
        assertThat(snapshot()
                        .rests(JobStage.UNDONE_MIDWAY, "rows=4", with(LOADED, "new", 1, EXPORTED))
                        .brokenRules())
                .containsExactly(Rule.UNDO_WRONG);
    }

    @Test
    void undoKeepsALaterWrite() {
        assertThat(undone(completeSnapshot().puts("changed", 3), ONE_KEPT, with(RESTORED, "changed", 3, PUT)))
                .isEmpty();
        assertThat(undone(completeSnapshot().puts("changed", 3), ONE_KEPT, with(RESTORED, "changed", 4, OLD)))
                .containsExactly(Rule.LATER_WRITE_LOST);
    }

    @Test
    void neitherUndoNorALaterJobBringsAnErasedCustomerBack() {
        Map<String, StoredDocument> erased = without(RESTORED, "absent");
        assertThat(undone(completeSnapshot().erases("absent"), ONE_KEPT, erased))
                .isEmpty();
        assertThat(undone(completeSnapshot().erases("absent"), ONE_KEPT, RESTORED))
                .containsExactly(Rule.ERASURE_UNDONE);
        assertThat(completeSnapshot()
                        .erases("absent")
                        .rests(JobStage.UNDONE, ONE_KEPT, erased)
                        .sendsOlder(new ExportRow("absent", OLD))
                        .rests(JobStage.DONE, "rows=1 stale=1", RESTORED)
                        .brokenRules())
                .containsExactly(Rule.ERASURE_UNDONE);
    }

    @Test
    void everyJobComesToRestWhereItShould() {
        assertThat(List.of(
                        snapshot(),
                        snapshot().rests(JobStage.DONE, "running", ROW_COUNTS, ROWS_WRITTEN),
                        snapshot().rests(JobStage.HELD_BEFORE_DELETING, "done", DONE_COUNTS, COMPLETE),
                        completeSnapshot().rests(JobStage.UNDONE, "running", DONE_COUNTS, COMPLETE)))
                .allSatisfy(exports -> assertThat(exports.brokenRules()).containsExactly(Rule.JOB_STATE));
        assertThat(snapshot()
                        .rests(JobStage.LEFT_OPEN, "rows=4 pending=4", LOADED)
                        .brokenRules())
                .contains(Rule.JOB_STATE);
    }

    @Test
    void aRunWithNoUndoProvesTooLittle() {
        assertThat(new SampleHistory().without("export", "undo").brokenRules()).containsExactly(Rule.TOO_LITTLE);
    }
}
