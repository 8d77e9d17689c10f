package dev.tiffin.faults;

import static dev.tiffin.faults.Story.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.Event.Buried;
import dev.tiffin.faults.Event.Ended;
import dev.tiffin.faults.Event.Healed;
import dev.tiffin.faults.Event.Imported;
import dev.tiffin.faults.Event.Read;
import dev.tiffin.faults.Event.Recovered;
import dev.tiffin.faults.Event.Result;
import dev.tiffin.faults.Event.Rows;
import dev.tiffin.faults.Event.Sampled;
import dev.tiffin.faults.Event.Started;
import dev.tiffin.faults.Event.Struck;
import dev.tiffin.faults.Event.Submitted;
import dev.tiffin.faults.Event.Tracked;
import dev.tiffin.faults.Event.Trouble;
import dev.tiffin.faults.Event.Wrote;
import dev.tiffin.faults.Violation.Rule;
import dev.tiffin.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each rule fails on a history that was doctored to break it, and passes what the promises allow. */
class CheckerTest {
    private static final Event[] A_AGAIN = {
        new Started(600, "a", "a2", "other", 1600), new Ended(650, "a", "a2", "done")
    };

    private static void assertBreaks(Story story, Rule... rules) {
        assertThat(story.broken()).containsExactlyInAnyOrder(rules);
    }

    private static void assertSound(Story story) {
        assertThat(Checker.check(story.history())).isEmpty();
    }

    @Test
    void aSoundHistoryPassesAndAnEmptyOneDoesNot() {
        assertSound(new Story());
        assertThat(Checker.check(new History(List.of(new Recovered(1)))))
                .extracting(Violation::rule)
                .containsOnly(Rule.TOO_LITTLE);
    }

    @Test
    void aTaskMustEnd() {
        assertBreaks(new Story().without("start later", "end later"), Rule.TASK_LOST);
        assertBreaks(new Story().without("end b").with(new Ended(350, "b", "b1", "retry")), Rule.TASK_LOST);
        assertBreaks(new Story().without("buried"), Rule.TASK_LOST);
        assertBreaks(new Story().with(new Started(600, "unsure", "u1", "session", 1600)), Rule.TASK_LOST);
        assertBreaks(new Story().with(new Buried(5000, "b")), Rule.DEAD_LETTERS);
        assertBreaks(new Story().with(new Tracked(5000, "b", "running")), Rule.STATUS);
    }

    @Test
    void aTaskMustHaveBeenStoredAndBeDue() {
        assertBreaks(
                new Story()
                        .with(
                                new Started(600, "refused", "r1", "session", 1600),
                                new Ended(650, "refused", "r1", "done")),
                Rule.TASK_INVENTED);
        assertBreaks(new Story().with(new Started(600, "stranger", "s1", "session", 1600)), Rule.TASK_INVENTED);
        assertBreaks(new Story().with(new Started(499, "later", "l0", "session", 1600)), Rule.TASK_EARLY);
    }

    @Test
    void onlyAFaultExcusesARepeat() {
        assertBreaks(new Story().with(A_AGAIN), Rule.TASK_REPEATED);
        assertBreaks(new Story().with(A_AGAIN).with(new Struck(700, 0, "NODE_KILL", "node0")), Rule.TASK_REPEATED);
        assertSound(new Story().with(A_AGAIN).with(new Struck(400, 0, "NODE_KILL", "node0"), new Healed(450, 0)));
    }

    @Test
    void aKeysTasksStartInOrderAndOneAtATime() {
        assertBreaks(new Story().with(new Started(190, "b", "b0", "other", 1190)), Rule.KEY_ORDER);
        assertBreaks(new Story().with(new Started(220, "b", "b0", "other", 1220)), Rule.KEY_ORDER);
        Ended ended = new Ended(240, "unsure", "u1", "done");
        assertBreaks(new Story().with(new Started(220, "unsure", "u1", "session", 1220), ended), Rule.KEY_OVERLAP);
        assertSound(new Story().with(new Started(220, "unsure", "u1", "other", 1220), ended));
        assertSound(new Story().with(new Started(190, "a", "a0", "session", 195), new Ended(210, "a", "a0", "retry")));
        assertSound(
                new Story().with(new Started(190, "a", "a0", "session", 1190), new Ended(210, "a", "a0", "stopped")));
    }

    @Test
    void countersAreExact() {
        assertBreaks(new Story().with(read(4000, "node1", "consistent", 2, 19)), Rule.WRONG_VALUE);
        assertBreaks(new Story().with(read(4000, "node1", "consistent", 3, 21)), Rule.WRONG_VALUE);
        assertBreaks(new Story().without("add 5", "read").with(read(4000, "node1", "cache", 2, 7)), Rule.WRONG_VALUE);
    }

    @Test
    void aWriteStaysAndIsAnnounced() {
        assertBreaks(new Story().with(read(2101, "node1", "consistent", 1, 5)), Rule.WRITE_LOST);
        assertBreaks(
                new Story().with(new Wrote(2100, 2000, "node1", "c", false, 12, Result.ACKNOWLEDGED, 2)),
                Rule.WRITE_LOST);
        assertBreaks(
                new Story().without("add 7").with(new Wrote(900, 800, "node0", "c", true, 7, Result.ACKNOWLEDGED, 2)),
                Rule.WRITE_ORDER);
        assertBreaks(new Story().without("change 1"), Rule.CHANGE_LOST);
        assertBreaks(new Story().with(read(5000, "fallback", "copy", 1, 5)), Rule.COPY_BEHIND);
    }

    @Test
    void aReadIsStaleOnlyWithinItsBound() {
        assertSound(new Story().with(read(3100, "node1", "cache", 1, 5)));
        assertBreaks(new Story().with(read(3101, "node1", "cache", 1, 5)), Rule.STALE_READ);
        assertBreaks(new Story().with(read(3101, "node1", "store", 0, 0)), Rule.STALE_READ);
        assertBreaks(new Story().with(read(2101, "node0", "cache", 1, 5)), Rule.STALE_READ);
        assertSound(new Story().with(new Read(4510, 4500, "node1", "c", "stale", 2, 1, 5)));
        assertBreaks(new Story().with(new Read(4510, 4500, "node1", "c", "stale", 1, 1, 5)), Rule.STALE_READ);
        assertSound(new Story().with(new Read(4510, 4500, "node1", "c", "fallback", 2, 1, 5)));
        assertBreaks(new Story().with(new Read(4510, 4500, "node1", "c", "fallback", 1, 1, 5)), Rule.STALE_READ);
    }

    @Test
    void aReportAgreesWithWhatWasSentAndStored() {
        Rows fewer = new Rows(10, 7, 1, 1);
        assertBreaks(new Story().with(new Imported(5000, "other", Story.ROWS, fewer, Story.ROWS)), Rule.IMPORT_REPORT);
        assertBreaks(new Story().with(new Imported(5000, "other", Story.ROWS, Story.ROWS, fewer)), Rule.IMPORT_REPORT);
    }

    @Test
    void theFleetRecoversAndHasNoTrouble() {
        assertBreaks(new Story().without("recovered"), Rule.NO_RECOVERY);
        assertBreaks(new Story().without("recovered").with(new Healed(9, 0), new Recovered(120_010)), Rule.NO_RECOVERY);
        assertBreaks(new Story().with(new Trouble(1, "a 500")), Rule.TROUBLE);
    }

    @Test
    void aSoakMayWarmUpAndBurstButNotGrow() {
        assertSound(soak(40, i -> new Sampled(i, "n", Math.min(i, 10) * (4L << 20), i == 35 ? 90 : 40, 100)));
        assertBreaks(soak(40, i -> new Sampled(i, "n", i * (200L << 10), 40, 100)), Rule.GROWTH);
        assertBreaks(soak(40, i -> new Sampled(i, "n", 0, 40 + i / 2, 100)), Rule.GROWTH);
        assertBreaks(soak(40, i -> new Sampled(i, "n", 0, 40, 100 + i)), Rule.GROWTH);
        assertBreaks(soak(3, i -> new Sampled(i, "n", 0, 40, 100)), Rule.TOO_LITTLE);
    }

    private static Story soak(int samples, IntFunction<Event> sample) {
        return new Story().with(IntStream.range(0, samples).mapToObj(sample).toArray(Event[]::new));
    }

    @Test
    void theSummaryCountsDuplicatesAndStalls() {
        Summary summary = Summary.of(new Story()
                .with(A_AGAIN)
                .with(new Submitted(9000, 8990, "last", null, 0, false, Result.NOT_STORED))
                .history());

        assertThat(summary.toString())
                .contains(
                        "finished more than once: 1",
                        "submits 8870, tasks 8350, writes 6900, reads 4990",
                        "first start, in ms: 270");
    }

    @Test
    void aHistoryIsReadBackPastALineThatAKillCutShort() throws IOException {
        Path file = Files.writeString(Scratch.folder("history").resolve("lines"), "{\"Ended\":{\"at\":1,\"i");
        History history = new Story().history();
        try (Recorder recorder = new Recorder(file)) {
            history.events().forEach(recorder::note);
        }

        assertThat(History.read(file)).isEqualTo(history);
    }

    @Test
    void aSeedFixesThePlan() {
        List<Fault.Kind> kinds = List.of(Fault.Kind.values());

        assertThat(Fault.plan(7, 50, kinds)).isEqualTo(Fault.plan(7, 50, kinds)).isNotEqualTo(Fault.plan(8, 50, kinds));
        assertThat(Fault.plan(7, kinds.size(), kinds))
                .extracting(Fault::kind)
                .containsExactlyInAnyOrderElementsOf(kinds);
    }

    @ParameterizedTest
    @EnumSource
    void aPlantStillFitsTheCodeThatItPatches(Plant plant) throws IOException {
        assertThat(plant.compile(Scratch.folder("plant")).resolve("dev/tiffin")).isDirectory();
    }
}
