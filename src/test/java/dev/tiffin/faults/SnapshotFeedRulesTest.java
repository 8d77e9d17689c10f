package dev.tiffin.faults;

import static dev.tiffin.faults.SampleExports.COMPLETE;
import static dev.tiffin.faults.SampleExports.DONE_COUNTS;
import static dev.tiffin.faults.SampleExports.OLD;
import static dev.tiffin.faults.SampleExports.RESTORED;
import static dev.tiffin.faults.SampleExports.ROW_COUNTS;
import static dev.tiffin.faults.SampleExports.completeSnapshot;
import static dev.tiffin.faults.SampleExports.snapshot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.List;
import org.junit.jupiter.api.Test;

class SnapshotFeedRulesTest {
    private static final long LATE = DocumentRules.VISIBLE_MS + 1;
    private static final StoredDocument REPLACED = new StoredDocument(1, OLD);

    private static List<Rule> served(long millisLater, String source, String customer, StoredDocument document) {
        return completeSnapshot().reads(millisLater, source, customer, document).brokenRules();
    }

    @Test
    void aCacheHasASecondToFollow() {
        assertThat(served(LATE, "cache", "changed", COMPLETE.get("changed"))).isEmpty();
        assertThat(served(LATE - 1, "cache", "changed", REPLACED)).isEmpty();
        assertThat(served(LATE, "stale", "changed", REPLACED)).isEmpty();
        assertThat(served(LATE, "cache", "changed", REPLACED)).containsExactly(Rule.STALE_READ);
        assertThat(served(LATE, "cache", "absent", REPLACED)).containsExactly(Rule.STALE_READ);
        assertThat(served(LATE, "cache", "new", StoredDocument.NONE)).containsExactly(Rule.STALE_READ);
    }

    @Test
    void atTheEndEverySourceHasWhatTheLastJobLeft() {
        assertThat(served(LATE, "copy", "absent", StoredDocument.NONE)).isEmpty();
        assertThat(served(LATE, "copy", "absent", REPLACED)).containsExactly(Rule.COPY_BEHIND);
        assertThat(served(LATE, "last", "absent", REPLACED)).containsExactly(Rule.CACHE_BEHIND);
        assertThat(served(LATE, "consistent", "absent", REPLACED)).containsExactly(Rule.SNAPSHOT_WRONG);
    }

    @Test
    void notEvenADegradedReadServesAnErasedCustomer() {
        assertThat(snapshot()
                        .erases("absent")
                        .rests(JobStage.DONE, ROW_COUNTS, COMPLETE)
                        .reads(1, "fallback", "absent", REPLACED)
                        .brokenRules())
                .containsExactly(Rule.ERASED_SERVED);
    }

    @Test
    void onChangeRunsForWhatASnapshotAndItsUndoWrite() {
        assertThat(List.of(
                        completeSnapshot().neverAnnounces("new", 1),
                        completeSnapshot().neverAnnounces("changed", 2),
                        completeSnapshot().neverAnnounces("absent", 2),
                        undone().neverAnnounces("new", 2),
                        undone().neverAnnounces("changed", 3),
                        undone().neverAnnounces("absent", 3)))
                .allSatisfy(exports -> assertThat(exports.brokenRules()).containsExactly(Rule.CHANGE_LOST));
        assertThat(undone().neverAnnounces("same", 2).brokenRules()).isEmpty();
    }

    private static SampleExports undone() {
        return completeSnapshot().rests(JobStage.UNDONE, DONE_COUNTS + " undo/restored=3", RESTORED);
    }
}
