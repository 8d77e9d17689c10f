package dev.tiffin.faults;

import static dev.tiffin.faults.SampleHistory.read;
import static dev.tiffin.faults.SampleHistory.readOnce;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.HistoryEvent.Announced;
import dev.tiffin.faults.HistoryEvent.Buried;
import dev.tiffin.faults.HistoryEvent.Counted;
import dev.tiffin.faults.HistoryEvent.CutOff;
import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Erased;
import dev.tiffin.faults.HistoryEvent.Healed;
import dev.tiffin.faults.HistoryEvent.Imported;
import dev.tiffin.faults.HistoryEvent.Leaderless;
import dev.tiffin.faults.HistoryEvent.Read;
import dev.tiffin.faults.HistoryEvent.Recovered;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Rows;
import dev.tiffin.faults.HistoryEvent.Sampled;
import dev.tiffin.faults.HistoryEvent.Started;
import dev.tiffin.faults.HistoryEvent.Struck;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.HistoryEvent.Tracked;
import dev.tiffin.faults.HistoryEvent.Trouble;
import dev.tiffin.faults.HistoryEvent.Wrote;
import dev.tiffin.faults.HistoryEvent.WroteOnce;
import dev.tiffin.faults.RuleViolation.Rule;
import dev.tiffin.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each rule fails on a history that was doctored to break it, and passes what the promises allow. */
class HistoryCheckerTest {
    private static final HistoryEvent[] A_AGAIN = {
        new Started(600, "a", "a2", "other", 8600), new Ended(650, "a", "a2", "done")
    };

    private static void assertBreaks(SampleHistory story, Rule... rules) {
        assertThat(story.brokenRules()).containsExactlyInAnyOrder(rules);
    }

    private static void assertSound(SampleHistory story) {
        assertThat(HistoryChecker.check(story.history())).isEmpty();
    }

    @Test
    void aSoundHistoryPassesAndAnEmptyOneDoesNot() {
        assertSound(new SampleHistory());
        assertThat(HistoryChecker.check(new RunHistory(List.of(new Recovered(1)))))
                .extracting(RuleViolation::rule)
                .containsOnly(Rule.TOO_LITTLE);
    }

    @Test
    void aTaskMustEnd() {
        assertBreaks(new SampleHistory().without("start later", "end later"), Rule.TASK_LOST);
        assertBreaks(new SampleHistory().without("end b").with(new Ended(350, "b", "b1", "retry")), Rule.TASK_LOST);
        assertBreaks(new SampleHistory().without("buried"), Rule.TASK_LOST);
        assertBreaks(new SampleHistory().with(new Started(600, "unsure", "u1", "session", 1600)), Rule.TASK_LOST);
        assertBreaks(new SampleHistory().with(new Buried(5000, "b")), Rule.DEAD_LETTERS);
        assertBreaks(new SampleHistory().with(new Tracked(5000, "b", "running")), Rule.STATUS);
    }

    @Test
    void aTaskMustHaveBeenStoredAndBeDue() {
        assertBreaks(
                new SampleHistory()
                        .with(
                                new Started(600, "refused", "r1", "session", 1600),
                                new Ended(650, "refused", "r1", "done")),
                Rule.TASK_INVENTED);
        assertBreaks(new SampleHistory().with(new Started(600, "stranger", "s1", "session", 1600)), Rule.TASK_INVENTED);
        assertBreaks(new SampleHistory().with(new Started(499, "later", "l0", "session", 1600)), Rule.TASK_EARLY);
    }

    @Test
    void onlyAFaultExcusesARepeat() {
        assertBreaks(new SampleHistory().with(A_AGAIN), Rule.TASK_REPEATED);
        assertBreaks(
                new SampleHistory().with(A_AGAIN).with(new Struck(700, 0, "NODE_KILL", "node0")), Rule.TASK_REPEATED);
        assertSound(
                new SampleHistory().with(A_AGAIN).with(new Struck(400, 0, "NODE_KILL", "node0"), new Healed(450, 0)));
    }

    @ParameterizedTest
    @EnumSource(names = {"NODE_RESTART", "WORKER_RESTART", "FAILING_KEYS", "HOT_COUNTER"})
    void aGracefulFaultExcusesNoRepeat(PlannedFault.Kind kind) {
        assertBreaks(
                new SampleHistory().with(A_AGAIN).with(new Struck(400, 0, kind.name(), "node0"), new Healed(450, 0)),
                Rule.TASK_REPEATED);
    }

    @Test
    void aTimeOutOnASlowMachineExcusesARepeat() {
        assertSound(
                new SampleHistory().with(A_AGAIN).without("start a").with(new Started(200, "a", "a1", "session", 260)));
        assertSound(new SampleHistory()
                .with(A_AGAIN)
                .with(new Submitted(5100, 100, "q", "x", null, 0, false, Result.UNKNOWN)));
    }

    /** A partition of the queue "broken" has no leader from 10 s to 40 s. */
    private static SampleHistory leaderless() {
        return new SampleHistory()
                .with(
                        new Struck(6000, 0, "LEADERLESS_PARTITION", "broker0"),
                        new Leaderless(40_000, 10_000, "broken"),
                        new Healed(45_000, 0));
    }

    @Test
    void aLeaderlessPartitionRepeatsNoTaskOfAnother() {
        assertBreaks(leaderless().withTask("broken", "x", 11_000, 13_000, 13_000, 23_000), Rule.TASK_REPEATED);
        assertSound(leaderless().withTask("broken", "x", 7000, 13_000, 13_000, 23_000));
        assertSound(leaderless().withTask("broken", "x", 11_000, 13_000, 13_000, 41_000));
    }

    @Test
    void aLeaderlessPartitionDelaysNoTaskOfAnother() {
        Supplier<SampleHistory> flowing = () -> leaderless().withTask("q", "prompt", 22_000, 0, 22_100);
        assertBreaks(flowing.get().withTask("q", "x", 11_000, 13_000, 24_000), Rule.TASK_LATE);
        assertBreaks(flowing.get().withTask("q", "x", 11_000, 13_000, 46_000), Rule.TASK_LATE);
        assertBreaks(flowing.get().withTask("broken", "x", 11_000, 13_000, 24_000), Rule.TASK_LATE);
        assertSound(flowing.get().withTask("broken", "x", 11_000, 13_000, 46_000));
        assertSound(flowing.get().withTask("q", "x", 11_000, 15_000, 22_500));
        assertSound(
                leaderless().withTask("q", "as slow", 22_000, 0, 25_000).withTask("q", "x", 11_000, 13_000, 24_000));
    }

    /** A task is submitted at 6 s, and waits while a failing one is tried at {@code retryAt}. */
    private static SampleHistory behindAFailingKey(long retryAt, long startAt) {
        return new SampleHistory()
                .withTask("q", "failing", 5000, 0, 60_000)
                .with(new Started(5100, "failing", "f1", "session", 13_100), new Ended(5110, "failing", "f1", "retry"))
                .with(
                        new Started(retryAt, "failing", "f2", "session", retryAt + 8000),
                        new Ended(retryAt + 10, "failing", "f2", "retry"))
                .withTask("q", "healthy", 6000, 0, startAt);
    }

    @Test
    void failingKeysHoldUpNoOtherTask() {
        assertBreaks(behindAFailingKey(25_000, 40_000), Rule.TASK_STALLED);
        assertSound(behindAFailingKey(25_000, 35_000));
        assertSound(behindAFailingKey(39_000, 40_000));
        assertSound(behindAFailingKey(25_000, 40_000).withTask("q", "ahead", 5500, 0, 20_000));
        assertSound(behindAFailingKey(25_000, 40_000).with(new Struck(9000, 0, "NODE_KILL", "node0")));
    }

    /** The node that had the key is cut off from 1 s to 30 s, and starts the key's task at {@code startAt}. */
    private static SampleHistory cutOff(long startAt) {
        return new SampleHistory()
                .with(
                        new Struck(999, 0, "KAFKA_LINK_CUT", "node0"),
                        new CutOff(30_000, 1000, "node0"),
                        new Healed(30_001, 0),
                        new Started(startAt, "b", "b3", "node0/1", startAt + 8000));
    }

    @Test
    void aNodeThatLostAKeyStartsNoneOfItsTasks() {
        Started newOwner = new Started(12_000, "a", "a2", "node1/1", 72_000);
        Started again = new Started(31_000, "b", "b4", "node1/1", 39_000);
        assertBreaks(cutOff(20_000).with(newOwner, again), Rule.TWO_OWNERS);
        assertSound(cutOff(20_000).with(newOwner));
        assertSound(cutOff(20_000).with(again));
        assertSound(cutOff(30_000).with(newOwner, again));
        assertSound(cutOff(3000).with(new Started(2000, "a", "a2", "node1/1", 62_000)));
    }

    @Test
    void aKeysTasksStartInOrderAndOneAtATime() {
        assertBreaks(new SampleHistory().with(new Started(190, "b", "b0", "other", 1190)), Rule.KEY_ORDER);
        assertBreaks(new SampleHistory().with(new Started(220, "b", "b0", "other", 1220)), Rule.KEY_ORDER);
        Ended ended = new Ended(240, "unsure", "u1", "done");
        assertBreaks(
                new SampleHistory().with(new Started(220, "unsure", "u1", "session", 1220), ended), Rule.KEY_OVERLAP);
        assertSound(new SampleHistory().with(new Started(220, "unsure", "u1", "other", 1220), ended));
        assertSound(new SampleHistory()
                .with(new Started(190, "a", "a0", "session", 195), new Ended(210, "a", "a0", "retry")));
        assertSound(new SampleHistory()
                .with(new Started(190, "a", "a0", "session", 1190), new Ended(210, "a", "a0", "stopped")));
    }

    @Test
    void countersAreExact() {
        assertBreaks(new SampleHistory().with(read(4000, "node1", "consistent", 2, 19)), Rule.WRONG_VALUE);
        assertBreaks(new SampleHistory().with(read(4000, "node1", "consistent", 3, 21)), Rule.WRONG_VALUE);
        assertBreaks(
                new SampleHistory().without("add 5", "read").with(read(4000, "node1", "cache", 2, 7)),
                Rule.WRONG_VALUE);
    }

    @Test
    void aWriteStaysAndIsAnnounced() {
        assertBreaks(new SampleHistory().with(read(2101, "node1", "consistent", 1, 5)), Rule.WRITE_LOST);
        assertBreaks(
                new SampleHistory().with(new Wrote(2100, 2000, "node1", "c", false, 12, Result.ACKNOWLEDGED, 2)),
                Rule.WRITE_LOST);
        assertBreaks(
                new SampleHistory()
                        .without("add 7")
                        .with(new Wrote(900, 800, "node0", "c", true, 7, Result.ACKNOWLEDGED, 2)),
                Rule.WRITE_ORDER);
        assertBreaks(new SampleHistory().without("change 1"), Rule.CHANGE_LOST);
        assertBreaks(new SampleHistory().with(read(5000, "fallback", "copy", 1, 5)), Rule.COPY_BEHIND);
        assertBreaks(new SampleHistory().with(read(5000, "node1", "last", 1, 5)), Rule.CACHE_BEHIND);
    }

    @Test
    void anIdempotencyKeyCountsOnce() {
        assertSound(new SampleHistory().with(new Counted(5000, "hot", 1101, 1101)));
        assertBreaks(new SampleHistory().with(new Counted(5000, "hot", 1101, 1102)), Rule.WRITE_REPEATED);
        assertBreaks(new SampleHistory().with(new Counted(5000, "hot", 1101, 1100)), Rule.WRITE_LOST);
    }

    @Test
    void aPutThatNobodyRetriedIsEverywhereOrNowhere() {
        Supplier<SampleHistory> unsure =
                () -> new SampleHistory().with(new WroteOnce(2000, "once", 2, Result.UNKNOWN, 0));
        Supplier<SampleHistory> stored = () -> unsure.get().with(readOnce(5000, "consistent", 2, 2));
        Announced change = new Announced(4000, "once", 2);
        assertSound(unsure.get().with(readOnce(5000, "consistent", 1, 1), readOnce(5000, "copy", 1, 1)));
        assertSound(stored.get().with(change, readOnce(3900, "cache", 1, 1), readOnce(5000, "copy", 2, 2)));
        assertBreaks(stored.get(), Rule.CHANGE_LOST);
        assertBreaks(stored.get().with(change, readOnce(5000, "copy", 1, 1)), Rule.COPY_BEHIND);
        assertBreaks(stored.get().with(change, readOnce(5000, "last", 1, 1)), Rule.CACHE_BEHIND);
        assertBreaks(unsure.get().with(readOnce(5000, "consistent", 0, 0)), Rule.WRITE_LOST);
        assertBreaks(new SampleHistory().without("change once"), Rule.CHANGE_LOST);
        assertBreaks(
                new SampleHistory()
                        .with(new WroteOnce(2000, "once", 2, Result.NOT_STORED, 0), readOnce(3000, "store", 2, 2)),
                Rule.WRONG_VALUE);
    }

    @Test
    void anErasureThatNobodyRetriedIsEverywhereOrNowhere() {
        Supplier<SampleHistory> unsure = () -> new SampleHistory().with(new Erased(2000, "once", Result.UNKNOWN));
        Supplier<SampleHistory> stored = () -> unsure.get().with(readOnce(5000, "consistent", 0, 0));
        Announced change = new Announced(4000, "once", 2);
        assertSound(unsure.get().with(readOnce(5000, "consistent", 1, 1), readOnce(5000, "copy", 1, 1)));
        assertSound(stored.get().with(change, readOnce(3000, "fallback", 1, 1), readOnce(5000, "copy", 0, 0)));
        assertBreaks(stored.get(), Rule.CHANGE_LOST);
        assertBreaks(stored.get().with(change, readOnce(5000, "copy", 1, 1)), Rule.COPY_BEHIND);
    }

    @Test
    void anIdenticalPutChangesNothing() {
        Announced change = new Announced(2100, "once", 2);
        Supplier<SampleHistory> unchanged =
                () -> new SampleHistory().with(new WroteOnce(2000, "once", 1, Result.ACKNOWLEDGED, 1));
        assertSound(unchanged.get());
        assertBreaks(unchanged.get().with(change), Rule.EMPTY_CHANGE);
        assertBreaks(
                new SampleHistory()
                        .with(new WroteOnce(2000, "once", 1, Result.ACKNOWLEDGED, 2), change)
                        .with(new Erased(3000, "once", Result.ACKNOWLEDGED)),
                Rule.EMPTY_CHANGE);
    }

    @Test
    void anErasedCustomerIsNeverServedOrBroughtBack() {
        Supplier<SampleHistory> erased = () -> new SampleHistory().with(new Erased(2000, "once", Result.ACKNOWLEDGED));
        assertSound(erased.get().with(readOnce(1999, "cache", 1, 1), readOnce(2001, "fallback", 0, 0)));
        assertBreaks(erased.get().with(readOnce(2001, "cache", 1, 1)), Rule.ERASED_SERVED);
        assertBreaks(erased.get().with(readOnce(2001, "fallback", 1, 1)), Rule.ERASED_SERVED);
        assertBreaks(
                erased.get().with(new Announced(4000, "once", 3), readOnce(5000, "consistent", 3, -1)),
                Rule.ERASURE_UNDONE);
    }

    @Test
    void aReadIsStaleOnlyWithinItsBound() {
        assertSound(new SampleHistory().with(read(3100, "node1", "cache", 1, 5)));
        assertBreaks(new SampleHistory().with(read(3101, "node1", "cache", 1, 5)), Rule.STALE_READ);
        assertBreaks(new SampleHistory().with(read(3101, "node1", "store", 0, 0)), Rule.STALE_READ);
        assertBreaks(new SampleHistory().with(read(2101, "node0", "cache", 1, 5)), Rule.STALE_READ);
        assertSound(new SampleHistory().with(new Read(4510, 4500, "node1", "c", "stale", 2, 1, 5)));
        assertBreaks(new SampleHistory().with(new Read(4510, 4500, "node1", "c", "stale", 1, 1, 5)), Rule.STALE_READ);
        assertSound(new SampleHistory().with(new Read(4510, 4500, "node1", "c", "fallback", 2, 1, 5)));
        assertBreaks(
                new SampleHistory().with(new Read(4510, 4500, "node1", "c", "fallback", 1, 1, 5)), Rule.STALE_READ);
    }

    @Test
    void aReportAgreesWithWhatWasSentAndStored() {
        Rows fewer = new Rows(10, 7, 1, 1);
        assertBreaks(
                new SampleHistory().with(new Imported(5000, "other", SampleHistory.ROWS, fewer, SampleHistory.ROWS)),
                Rule.IMPORT_REPORT);
        assertBreaks(
                new SampleHistory().with(new Imported(5000, "other", SampleHistory.ROWS, SampleHistory.ROWS, fewer)),
                Rule.IMPORT_REPORT);
    }

    @Test
    void theFleetRecoversAndHasNoTrouble() {
        assertBreaks(new SampleHistory().without("recovered"), Rule.NO_RECOVERY);
        assertBreaks(
                new SampleHistory().without("recovered").with(new Healed(9, 0), new Recovered(120_010)),
                Rule.NO_RECOVERY);
        assertBreaks(new SampleHistory().with(new Trouble(1, "a 500")), Rule.TROUBLE);
    }

    @Test
    void aSoakMayWarmUpAndBurstButNotGrow() {
        assertSound(soak(40, i -> new Sampled(i, "n", Math.min(i, 10) * (4L << 20), i == 35 ? 90 : 40, 100)));
        assertBreaks(soak(40, i -> new Sampled(i, "n", i * (200L << 10), 40, 100)), Rule.GROWTH);
        assertBreaks(soak(40, i -> new Sampled(i, "n", 0, 40 + i / 2, 100)), Rule.GROWTH);
        assertBreaks(soak(40, i -> new Sampled(i, "n", 0, 40, 100 + i)), Rule.GROWTH);
        assertBreaks(soak(3, i -> new Sampled(i, "n", 0, 40, 100)), Rule.TOO_LITTLE);
    }

    private static SampleHistory soak(int samples, IntFunction<HistoryEvent> sample) {
        return new SampleHistory()
                .with(IntStream.range(0, samples).mapToObj(sample).toArray(HistoryEvent[]::new));
    }

    @Test
    void theSummaryCountsDuplicatesAndStalls() {
        RunSummary summary = RunSummary.of(new SampleHistory()
                .with(A_AGAIN)
                .with(new Submitted(9000, 8990, "q", "last", null, 0, false, Result.NOT_STORED))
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
        RunHistory history = new SampleHistory().history();
        try (HistoryRecorder recorder = new HistoryRecorder(file)) {
            history.events().forEach(recorder::append);
        }

        assertThat(RunHistory.read(file)).isEqualTo(history);
    }

    @Test
    void aSeedFixesThePlan() {
        List<PlannedFault.Kind> kinds = List.of(PlannedFault.Kind.values());

        assertThat(PlannedFault.plan(7, 50, kinds))
                .isEqualTo(PlannedFault.plan(7, 50, kinds))
                .isNotEqualTo(PlannedFault.plan(8, 50, kinds));
        assertThat(PlannedFault.plan(7, kinds.size(), kinds))
                .extracting(PlannedFault::kind)
                .containsExactlyInAnyOrderElementsOf(kinds);
        assertThat(PlannedFault.inOrder(7, 3, kinds.subList(0, 2)))
                .extracting(PlannedFault::kind)
                .containsExactly(kinds.get(0), kinds.get(1), kinds.get(0));
    }

    @ParameterizedTest
    @EnumSource
    void aPlantStillFitsTheCodeThatItPatches(PlantedBug plant) throws IOException {
        assertThat(plant.compile(Scratch.folder("plant")).resolve("dev/tiffin")).isDirectory();
    }
}
