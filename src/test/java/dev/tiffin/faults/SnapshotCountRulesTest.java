package dev.tiffin.faults;

import static dev.tiffin.faults.SampleExports.COMPLETE;
import static dev.tiffin.faults.SampleExports.DONE_COUNTS;
import static dev.tiffin.faults.SampleExports.HELD_COUNTS;
import static dev.tiffin.faults.SampleExports.LOADED;
import static dev.tiffin.faults.SampleExports.OLD;
import static dev.tiffin.faults.SampleExports.PUT;
import static dev.tiffin.faults.SampleExports.RESTORED;
import static dev.tiffin.faults.SampleExports.ROWS_WRITTEN;
import static dev.tiffin.faults.SampleExports.ROW_COUNTS;
import static dev.tiffin.faults.SampleExports.completeSnapshot;
import static dev.tiffin.faults.SampleExports.snapshot;
import static dev.tiffin.faults.SampleExports.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotCountRulesTest {
    /** The row of "changed" came after a direct write. */
    private static final String ONE_STALE = DONE_COUNTS + " written=1 changed=0 lost_fields/note=0 stale=1";

    private static void assertTakesOnly(
            Supplier<SampleExports> exports,
            JobStage stage,
            Map<String, StoredDocument> stored,
            List<String> right,
            String... wrong) {
        assertThat(right)
                .allSatisfy(counts -> assertThat(
                                exports.get().rests(stage, counts, stored).brokenRules())
                        .isEmpty());
        assertThat(wrong)
                .allSatisfy(counts -> assertThat(
                                exports.get().rests(stage, counts, stored).brokenRules())
                        .containsExactly(Rule.IMPORT_REPORT));
    }

    @Test
    void noCountMayBeOffByOne() {
        assertTakesOnly(
                SampleExports::snapshot,
                JobStage.DONE,
                COMPLETE,
                List.of(DONE_COUNTS),
                Stream.of(
                                "rows=5 written=3 unchanged=0 stale=1 rejected=0 pending=1 skipped=1 created=2 changed=0 deleted=2 lost_fields/note=0"
                                        .split(" "))
                        .map(count -> DONE_COUNTS + " " + count)
                        .toArray(String[]::new));
    }

    @Test
    void aRowIsStaleAfterADirectWriteAndMayBeIfTheyRace() {
        Map<String, StoredDocument> stored = with(COMPLETE, "changed", 2, PUT);
        assertTakesOnly(() -> snapshot().puts("changed", 2), JobStage.DONE, stored, List.of(ONE_STALE), DONE_COUNTS);
        assertTakesOnly(
                () -> snapshot().asks().puts("changed", 2),
                JobStage.DONE,
                stored,
                List.of(ONE_STALE, DONE_COUNTS),
                DONE_COUNTS + " stale=1");
        assertTakesOnly(
                () -> snapshot().puts("same", 2),
                JobStage.DONE,
                with(COMPLETE, "same", 2, PUT),
                List.of(DONE_COUNTS + " unchanged=0 stale=1"),
                DONE_COUNTS);
    }

    @Test
    void aHeldJobPreviewsWhatItWouldDo() {
        assertTakesOnly(
                SampleExports::snapshot,
                JobStage.HELD_BEFORE_WRITING,
                LOADED,
                List.of(HELD_COUNTS, HELD_COUNTS + " unchanged=0 pending=3"),
                HELD_COUNTS + " preview/changed=2",
                HELD_COUNTS + " preview/lost_fields/note=0");
        assertTakesOnly(
                SampleExports::snapshot,
                JobStage.HELD_BEFORE_DELETING,
                ROWS_WRITTEN,
                List.of(ROW_COUNTS + " preview/deleted=1"),
                ROW_COUNTS,
                DONE_COUNTS);
    }

    @Test
    void anOlderExportCountsNoWrite() {
        assertTakesOnly(
                SampleExports::olderExport,
                JobStage.DONE,
                LOADED,
                List.of("rows=4 stale=3 rejected=1", "rows=4 stale=2 unchanged=1 rejected=1"),
                "rows=4 stale=1 unchanged=2 rejected=1",
                "rows=4 stale=2 written=1 rejected=1");
    }

    @Test
    void undoCountsALaterWriteAsKept() {
        String oneKept = DONE_COUNTS + " undo/restored=2 undo/kept=1";
        String allRestored = DONE_COUNTS + " undo/restored=3";
        assertTakesOnly(
                () -> completeSnapshot().puts("changed", 3),
                JobStage.UNDONE,
                with(RESTORED, "changed", 3, PUT),
                List.of(oneKept),
                allRestored);
        assertTakesOnly(
                () -> completeSnapshot().asks().puts("changed", 4),
                JobStage.UNDONE,
                with(RESTORED, "changed", 4, PUT),
                List.of(oneKept, allRestored),
                allRestored + " undo/kept=1");
    }

    @Test
    void anUndoMidwayCountsWhatTheVersionsShow() {
        assertTakesOnly(
                SampleExports::snapshot,
                JobStage.UNDONE_MIDWAY,
                with(LOADED, "changed", 3, OLD),
                List.of("undo/restored=1", "undo/restored=2"),
                "undo/restored=0",
                "undo/restored=3",
                "undo/restored=1 undo/kept=1");
    }
}
