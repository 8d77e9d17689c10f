package dev.tiffin.tasks.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.Debounce;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.relay.DebounceSimulation.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DebounceRelayTest {
    /** A task with this wait is spilled. */
    private static final long LONG = 90_000;

    private final DebounceSimulation fleet = new DebounceSimulation();

    @ParameterizedTest
    @ValueSource(longs = {4000, LONG})
    void theLastTaskRunsOnceAndOnTime(long wait) {
        for (String id : List.of("a", "b", "c")) {
            fleet.submit(id, "k", wait);
            fleet.runFor(3000);
        }
        fleet.submit("other", "another key", wait);
        fleet.runFor(wait + 1000);

        assertThat(fleet.runs).containsExactly(new Run("c", 6000 + wait), new Run("other", 9000 + wait));
        assertThat(fleet.superseded).containsExactly("a by b", "b by c");
        assertThat(fleet.waiting()).isZero();
    }

    @Test
    void shortWaitsNeedNoStore() {
        fleet.storeDown = true;
        fleet.submit("a", "k", 1000);
        fleet.submit("b", "k", 1000);
        fleet.runFor(2000);

        assertThat(fleet.runs).containsExactly(new Run("b", 1000));
    }

    @Test
    void aLongWaitOutlastsAnOutageOfTheStoreAndABusyKeyCostsFewWrites() {
        for (int i = 0; i < 1000; i++) {
            fleet.storeDown = i > 500;
            fleet.submit("t" + i, "k", LONG);
            fleet.runFor(10);
        }
        fleet.runFor(10_000);
        fleet.storeDown = false;
        fleet.runFor(LONG);

        assertThat(fleet.runs).containsExactly(new Run("t999", 9990 + LONG));
        assertThat(fleet.superseded).hasSize(999);
        assertThat(fleet.storeWrites).isLessThan(10);
    }

    @ParameterizedTest
    @CsvSource({"2000, 5200", "2000, 100200", "90000, 100200"})
    void maxWaitEndsABurstThatNeverPauses(long wait, long maxWait) {
        long count = maxWait / 1000 + 3;
        for (int i = 0; i < count; i++) {
            fleet.append(fleet.task("t" + i, "k", wait, maxWait, 0));
            fleet.runFor(1000);
        }
        fleet.runFor(wait);

        assertThat(fleet.runs)
                .containsExactly(
                        new Run("t" + maxWait / 1000, maxWait), new Run("t" + (count - 1), (count - 1) * 1000 + wait));
    }

    @Test
    void maxWaitStillCountsFromTheFirstTaskAfterACrash() {
        for (int i = 0; i < 6; i++) {
            fleet.append(fleet.task("t" + i, "k", 2000, 5200, 0));
            fleet.runFor(1000);
            fleet.crash();
        }

        assertThat(fleet.runs).containsExactly(new Run("t5", 5200));
    }

    @Test
    void aShortWaitSupersedesASpilledTaskWhichThenLeavesLaterBurstsAlone() {
        fleet.submit("long", "k", LONG);
        fleet.runFor(5000);
        fleet.submit("short", "k", 1000);
        fleet.runFor(LONG - 6000);
        fleet.submit("later", "k", 3000);
        fleet.runFor(5000);

        assertThat(fleet.runs).containsExactly(new Run("short", 6000), new Run("later", LONG + 2000));
        assertThat(fleet.superseded).containsExactly("long by short");
    }

    @Test
    void aReaderThatStartsLateFindsTheSameBursts() {
        IntStream.range(0, 2500).forEach(i -> fleet.submit("first" + i, "k", 1000));
        fleet.advanceBy(1000);
        IntStream.range(0, 2500).forEach(i -> fleet.submit("second" + i, "k", 1000));
        fleet.advanceBy(60_000);
        fleet.runFor(1000);

        assertThat(fleet.ran()).containsExactly("first2499", "second2499");
    }

    @Test
    void keysThatFindNoRoomAreSpilledAndStillRunOnce() {
        fleet.maxWeight = 10;
        fleet.crash();
        IntStream.range(0, 500).forEach(i -> fleet.submit("first" + i, "k" + i, 20_000));
        fleet.runFor(5000);
        assertThat(fleet.storeWrites).isGreaterThanOrEqualTo(500 - 8 * 10);
        IntStream.range(0, 500).forEach(i -> fleet.submit("last" + i, "k" + i, 20_000));
        fleet.runFor(25_000);

        assertThat(fleet.ran()).hasSize(500).doesNotHaveDuplicates().allMatch(id -> id.startsWith("last"));
        assertThat(fleet.runs).allMatch(run -> run.at() >= 25_000);
        assertThat(fleet.superseded).hasSize(500);
    }

    @ParameterizedTest
    @ValueSource(longs = {4000, LONG})
    void aBurstGoesOnInTheClusterThatItsQueueMovesTo(long wait) {
        fleet.submit("a", "k", wait);
        fleet.submit("alone", "another key", wait);
        fleet.runFor(1000);
        fleet.moveTo("next");
        fleet.submit("b", "k", wait);
        fleet.runFor(wait + 1000);

        assertThat(fleet.runs).containsExactly(new Run("alone", wait), new Run("b", 1000 + wait));
        assertThat(fleet.superseded).containsExactly("a by b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theNextOwnerRepeatsNoBurstThatHasEnded(boolean crash) {
        fleet.submit("held", "slow", 30_000);
        IntStream.range(0, 200).forEach(i -> fleet.submit("t" + i, "k" + i % 100, 1000));
        fleet.runFor(3000);
        if (crash) {
            fleet.crash();
        } else {
            fleet.handOver();
        }
        fleet.runFor(30_000);

        assertThat(fleet.ran()).hasSize(101).doesNotHaveDuplicates();
        assertThat(fleet.superseded).hasSize(100);
    }

    @ParameterizedTest
    @ValueSource(longs = {-3_600_000, -3000, 3000, 3_600_000})
    void aSubmittersClockNeitherLosesTheLastTaskNorMovesItsTime(long skew) {
        fleet.submit("a", "k", 2000);
        fleet.runFor(1000);
        fleet.append(fleet.task("b", "k", 2000, 0, skew));
        fleet.runFor(3000);

        assertThat(fleet.runs).endsWith(new Run("b", 3000)).hasSize(skew < -5000 ? 2 : 1);
    }

    @Test
    void aSubmitThatLandsAfterItTimedOutSupersedesNoLaterOne() {
        TaskRecord late = fleet.task("late", "k", 2000, 0, 0);
        fleet.runFor(10_000);
        fleet.submit("last", "k", 2000);
        fleet.runFor(500);
        fleet.append(late);
        fleet.runFor(5000);

        assertThat(fleet.ran()).containsExactly("last", "late");
    }

    @Test
    void aNextTaskThatWasParkedSupersedesNoneThatOvertookIt() {
        TaskRecord parked = fleet.task("parked", "k", 2000, 0, 0);
        fleet.runFor(100);
        fleet.submit("last", "k", 2000);
        fleet.runFor(1000);
        fleet.append(parked.withFlow(parked.flow().withParent(new byte[] {'1'})));
        fleet.runFor(5000);

        assertThat(fleet.ran()).contains("last");
    }

    @ParameterizedTest
    @ValueSource(longs = {4000, LONG})
    void theHigherRankRunsWhicheverCameLast(long wait) {
        for (String rank : List.of("4", "10", "9")) {
            fleet.append(fleet.task("v" + rank, "k", wait, 0, 0).withHeaders(Map.of(Debounce.RANK_HEADER, rank)));
            fleet.runFor(3000);
        }
        fleet.runFor(wait);

        assertThat(fleet.ran()).containsExactly("v10");
        assertThat(fleet.superseded).containsExactly("v4 by v10", "v9 by v10");
    }

    @Test
    void ofTwoSubmitsOfATrackedIdTheOneThatItsStatusFollowsRuns() {
        fleet.append(fleet.task("same", "k", 1000, 0, 0).withTurn(2));
        fleet.append(fleet.task("same", "k", 5000, 0, 0).withTurn(1));
        fleet.runFor(6000);

        assertThat(fleet.runs).containsExactly(new Run("same", 1000));
    }

    @Test
    void whatIsStoredKeepsItsFormat() {
        fleet.submit("ended", "k", 500);
        fleet.runFor(1000);
        fleet.submit("a", "k", LONG);
        fleet.runFor(1000);
        assertThat(fleet.commits()).containsExactly("1 b1:e0673884AfTrltaNNw");
        fleet.runFor(2000);

        assertThat(fleet.stored()).containsExactly("debounce-horizons q.0 {\"format\":1,\"until\":1893456101000}", """
                        debounce/q.0/k - {"format":1,"live":[{"last":{"id":"a","name":"cook","token":2,"turn":0,\
                        "submitted_at":1893456001000,"rank":-1,"has_parent":false},\
                        "arrival":{"cluster":"main","offset":1,"stored_at":1893456001000},\
                        "first_at":1893456001000,"due_at":1893456091000}],"submitted_through":1893456001000}""");
    }

    @Test
    void aSpilledTaskRunsThoughTheStoreHasLostIt() {
        fleet.submit("a", "k", LONG);
        fleet.runFor(5000);
        fleet.loseStore();
        fleet.runFor(LONG);

        assertThat(fleet.ran()).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void withNoFaultExactlyTheLastTaskOfEachBurstRuns(long seed) {
        Random random = new Random(seed);
        boolean full = seed % 2 == 0;
        fleet.maxWeight = full ? 1 : 1000;
        fleet.crash();
        Map<String, Run> waiting = new HashMap<>();
        List<Run> expected = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            String key = "k" + random.nextInt(20);
            // So that no task comes just as another is due.
            long wait = 50 + (random.nextInt(10) == 0 ? 70_000 : 100L * random.nextInt(100));
            Run before = waiting.put(key, new Run("t" + i, fleet.now() + wait));
            if (before != null && before.at() < fleet.now()) {
                expected.add(before);
            }
            fleet.submit("t" + i, key, wait);
            fleet.runFor(100L * random.nextInt(5));
        }
        expected.addAll(waiting.values());
        fleet.runFor(72_000);

        Map<String, Long> dueAt = expected.stream().collect(Collectors.toMap(Run::id, Run::at));
        assertThat(fleet.ran()).containsExactlyInAnyOrderElementsOf(dueAt.keySet());
        // A partition that has been full needs a moment to know that it has read to its end.
        assertThat(fleet.runs)
                .allSatisfy(run -> assertThat(run.at() - dueAt.get(run.id())).isBetween(0L, full ? 1000L : 0L));
        assertThat(fleet.superseded).hasSize(200 - expected.size());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void noFaultLosesTheLastTaskOrLeavesAnotherWithoutAnEnd(long seed) {
        Random random = new Random(seed);
        fleet.maxWeight = seed % 2 == 0 ? 2 : 1000;
        fleet.writeFails = () -> random.nextInt(10) == 0;
        Map<String, String> last = new HashMap<>();
        Set<String> unended = new HashSet<>();
        for (int i = 0; i < 200; i++) {
            String key = "k" + random.nextInt(20);
            long wait = random.nextInt(10) == 0 ? 65_000 : 1 + random.nextInt(8000);
            long skew = random.nextInt(5) == 0 ? random.nextInt(-20_000, 20_000) : 0;
            fleet.append(fleet.task("t" + i, key, wait, random.nextBoolean() ? 0 : wait * 2, skew)
                    .withTurn(1));
            last.put(key, "t" + i);
            unended.add("t" + i);
            switch (random.nextInt(30)) {
                case 0, 1 -> fleet.crash();
                case 2 -> fleet.handOver();
                case 3 -> fleet.storeDown = !fleet.storeDown;
                case 4 -> fleet.moveTo(random.nextBoolean() ? "main" : "next");
                default -> {}
            }
            fleet.runFor(1 + random.nextInt(400));
        }
        fleet.storeDown = false;
        fleet.runFor(80_000);

        assertThat(fleet.ran()).containsAll(last.values());
        fleet.ran().forEach(unended::remove);
        fleet.superseded.forEach(end -> unended.remove(end.substring(0, end.indexOf(' '))));
        assertThat(unended).isEmpty();
        assertThat(fleet.waiting()).isZero();
    }
}
