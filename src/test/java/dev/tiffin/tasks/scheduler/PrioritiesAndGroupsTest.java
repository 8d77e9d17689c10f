package dev.tiffin.tasks.scheduler;

import static dev.tiffin.api.Priority.HIGH;
import static dev.tiffin.api.Priority.LOW;
import static dev.tiffin.api.Priority.NORMAL;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.scheduler.LaneReport.GroupLoad;
import dev.tiffin.tasks.scheduler.LaneReport.HeldBack;
import dev.tiffin.tasks.scheduler.LaneReport.Limit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrioritiesAndGroupsTest {
    private static final int MANY = 200_000;
    private static final int GROUPS = 10_000;

    private final BackloggedQueue queue = new BackloggedQueue();

    @Test
    void inAnyOrderOfEventsNothingIsLostRepeatedOrOutOfOrder() {
        long withLanes = LongStream.range(0, Long.getLong("seeds", 150))
                .filter(seed -> {
                    SchedulerSimulation simulation = new SchedulerSimulation(seed, 1_000_000, true);
                    try {
                        simulation.run(1200);
                        simulation.finish();
                    } catch (AssertionError | RuntimeException e) {
                        throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
                    }
                    return simulation.mostLanes > 3;
                })
                .count();
        assertThat(withLanes).isGreaterThan(100);
    }

    @Test
    void aPurgeEndsItsTasksInEveryLaneAndNoOthers() {
        int purgesWithLanes = 0;
        for (long seed = 0; seed < Long.getLong("seeds", 100); seed++) {
            SchedulerSimulation simulation = new SchedulerSimulation(seed, 1_000_000, true);
            simulation.purges = true;
            try {
                simulation.run(1200);
                simulation.finish();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
            }
            purgesWithLanes += simulation.purgesWithLanes;
        }
        assertThat(purgesWithLanes).isGreaterThan(200);
    }

    @Test
    void aPausedQueueStopsCountingTheTasksThatArePurged() {
        queue.configure("{\"paused\": true}");
        queue.submit(50_000, LOW, "large");
        IntStream.range(0, 5000).forEach(task -> queue.submit("a", "busy", HIGH, null));
        queue.open();
        queue.run(20);
        assertThat(queue.scheduler.view(queue.now).lanes().waiting()).isEqualTo(Map.of(LOW, 50_000L, HIGH, 5000L));

        queue.purge();
        assertThat(queue.run(20)).isEmpty();
        assertThat(queue.scheduler.view(queue.now).lanes().waiting()).isEmpty();
    }

    @Test
    void aLaneThatOutlivesAPurgeCountsOnlyWhatIsLeft() {
        queue.credits = 1;
        queue.submit(100_000, LOW, "large");
        queue.open();
        queue.run(20);
        queue.purge();
        queue.submit(50_000, LOW, "large");
        int started = queue.run(100).size();
        assertThat(queue.scheduler.view(queue.now).lanes().waiting().get(LOW))
                .isCloseTo(50_000L - started, withinPercentage(1));
    }

    @Test
    void aHighTaskTakesTheNextCreditBehindAnyBacklogAndAfterAHandOver() {
        queue.credits = 1;
        queue.submit(MANY, LOW, null);
        TaskRecord waiting = queue.submit("a", null, HIGH, null);
        queue.open();
        assertThat(queue.run(50).get(0)).isSameAs(waiting);
        for (int round = 0; round < 100; round++) {
            if (round == 50) {
                queue.open();
            }
            TaskRecord high = queue.submit("a", null, HIGH, null);
            assertThat(queue.run(3)).contains(high);
        }
        assertThat(queue.mostWeight).isLessThan(20_000);
        assertThat(queue.scheduler.view(queue.now).lanes().waiting())
                .isEqualTo(Map.of(LOW, (long) queue.submitted - queue.started.size()));
    }

    @Test
    void lowerPrioritiesKeepASmallShare() {
        List.of(LOW, NORMAL, HIGH).forEach(priority -> queue.submit(40_000, priority, null));
        queue.credits = 100;
        queue.open();
        queue.run(50);
        Map<Priority, Long> starts =
                queue.run(300).stream().collect(groupingBy(task -> task.flow().priority(), counting()));
        assertThat(starts.get(HIGH)).isCloseTo(28_500, withinPercentage(1));
        assertThat(starts.get(NORMAL)).isCloseTo(1000, withinPercentage(5));
        assertThat(starts.get(LOW)).isCloseTo(500, withinPercentage(5));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void quietGroupsDoNotWaitForALargeOne(boolean keyed) {
        for (int task = 0; task < MANY; task++) {
            queue.submit("step" + task % 3, keyed ? "order" + task / 3 : null, NORMAL, "large");
        }
        queue.open();
        queue.run(50);
        for (int group = 0; group < 100; group++) {
            TaskRecord quiet = queue.submit("step0", keyed ? "quiet" + group : null, NORMAL, "quiet" + group);
            assertThat(queue.run(1)).contains(quiet);
        }
        queue.credits = 1000;
        queue.runUntil(400, () -> queue.started.size() == queue.submitted);
        assertThat(queue.mostStuckEntries).isLessThan(100);
        assertThat(queue.recordsReadAgain).isLessThan(3L * MANY);
    }

    @Test
    void aGroupsNamesAllGoOnOnceTheOtherGroupsHaveFinished() {
        queue.configure("{\"groups\":{\"weights\":{\"large\":0.1}}}");
        queue.submit(20, NORMAL, "small");
        for (int task = 0; task < 3000; task++) {
            queue.submit("step" + task % 3, null, NORMAL, "large");
        }
        queue.credits = 1;
        queue.open();

        assertThat(queue.run(300).stream().skip(100).map(TaskRecord::name).distinct())
                .containsExactlyInAnyOrder("step0", "step1", "step2");
    }

    /** Otherwise the name would win every credit for its node, which would spend them on other groups' turns. */
    @Test
    void aNameThatWaitsForItsTurnDoesNotClaimToLackACredit() {
        queue.configure("{\"groups\":{\"weights\":{\"slow\":0.01}}}");
        queue.submit(1000, NORMAL, "busy");
        for (int task = 0; task < 10; task++) {
            queue.submit("rare", null, NORMAL, "slow");
        }
        queue.credits = 1;
        queue.open();
        queue.run(50);

        assertThat(queue.scheduler.creditDemand(queue.now)).hasSize(2).allMatch(demand -> demand.since() == queue.now);
    }

    /** Otherwise a node that holds one credit would never seem to need more. */
    @Test
    void quietGroupsThatQueueUpClaimCreditsByTheirOwnWait() {
        queue.submit(1000, NORMAL, "large");
        queue.credits = 1;
        queue.open();
        queue.run(10);
        for (int group = 0; group < 100; group++) {
            queue.submit(1, NORMAL, "quiet" + group);
        }
        long readAt = queue.now + 10;
        queue.run(50);

        assertThat(queue.scheduler.creditDemand(queue.now))
                .extracting(CreditDemand::since)
                .containsExactly(readAt);
    }

    @Test
    void weightsHoldWhateverNamesTheGroupsUse() {
        queue.configure("{\"groups\": {\"weights\": {\"gold\": 5, \"free\": 0.5}}}");
        queue.submit(60_000, NORMAL, "free");
        IntStream.range(0, 60_000).forEach(task -> queue.submit("step" + task % 4, null, NORMAL, "plain"));
        queue.submit(60_000, NORMAL, "gold");
        queue.credits = 130;
        queue.open();
        queue.run(50);
        Map<String, Long> starts = byGroup(queue.run(300));
        assertThat(starts.get("gold")).isCloseTo(30_000, withinPercentage(2));
        assertThat(starts.get("plain")).isCloseTo(6000, withinPercentage(2));
        assertThat(starts.get("free")).isCloseTo(3000, withinPercentage(2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tenThousandBusyGroupsTakeTurnsInLevelMemory(boolean interleaved) {
        int each = 40;
        for (int task = 0; task < GROUPS * each; task++) {
            queue.submit("a", null, NORMAL, "g" + (interleaved ? task % GROUPS : task / each));
        }
        queue.credits = 50;
        queue.open();
        queue.runUntil(2200, () -> queue.started.size() >= 10 * GROUPS);
        assertThat(byGroup(queue.started))
                .hasSize(GROUPS)
                .allSatisfy((group, starts) -> assertThat(starts).isBetween(5L, 15L));
        assertThat(queue.recordsReadAgain).isLessThan(25L * queue.started.size());
        TaskRecord quiet = queue.submit("a", null, NORMAL, "quiet");
        assertThat(queue.run(2)).contains(quiet);

        queue.open();
        queue.credits = 1000;
        queue.runUntil(1500, () -> queue.started.size() == queue.submitted);
        assertThat(queue.mostWeight).isLessThan(48_000);
    }

    @Test
    void groupsThatComeOneByOneAllGetTheirTurns() {
        queue.credits = 1;
        queue.open();
        for (int group = 0; group < 30; group++) {
            queue.submit(10_000, NORMAL, "g" + group);
            queue.run(5);
        }
        queue.credits = 30;
        queue.run(10);
        assertThat(byGroup(queue.run(100)))
                .hasSize(30)
                .allSatisfy((group, starts) -> assertThat(starts).isBetween(95L, 105L));
    }

    @Test
    void aStreamOfNewGroupsDoesNotStarveABusyOne() {
        queue.submit(20_000, NORMAL, "busy");
        queue.open();
        queue.run(20);
        queue.started.clear();
        for (int round = 0; round < 200; round++) {
            for (int task = 0; task < queue.credits; task++) {
                queue.submit("a", null, NORMAL, "new" + queue.submitted);
            }
            queue.run(1);
        }
        assertThat(byGroup(queue.started).get("busy")).isGreaterThan(10);
    }

    @Test
    void groupsShareACappedNameFairlyAndOtherNamesGoOn() {
        queue.configure("{\"names\": {\"pay\": {\"paused\": false, \"concurrency\": 5}}}");
        IntStream.range(0, 100_000).forEach(task -> queue.submit("pay", null, NORMAL, "g" + task / 200));
        queue.submit(20_000, NORMAL, "g0");
        queue.credits = 55;
        queue.open();
        queue.run(450);
        assertThat(queue.started.stream()
                        .filter(task -> task.name().equals("a"))
                        .count())
                .isEqualTo(20_000);
        assertThat(byGroup(queue.started.stream()
                        .filter(task -> task.name().equals("pay"))
                        .toList()))
                .hasSize(500);
        assertThat(queue.scheduler.view(queue.now).lanes().heldBack())
                .containsExactly(new HeldBack(Limit.NAME_CONCURRENCY, "pay", queue.submitted - queue.started.size()));
    }

    @Test
    void tenThousandGroupsAtTheirRatesEachReachItAndHoldUpNoOther() {
        queue.configure("{\"groups\": {\"rate_limit\": 0.5, \"weights\": {}}}");
        IntStream.range(0, GROUPS * 20).forEach(task -> queue.submit("a", null, NORMAL, "g" + task / 20));
        queue.credits = 1000;
        queue.open();
        queue.run(500);
        TaskRecord quiet = queue.submit("a", null, NORMAL, "quiet");
        assertThat(queue.run(2)).contains(quiet);
        assertThat(byGroup(queue.run(1000)))
                .hasSize(GROUPS)
                .allSatisfy((group, starts) -> assertThat(starts).isBetween(4L, 6L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void groupsThatWaitOutADailyRateLeaveMemoryForNewOnes(boolean secondIsHigh) {
        queue.configure("{\"groups\": {\"rate_limit\": 0.00001, \"weights\": {}}}");
        queue.credits = 1000;
        queue.open();
        for (int group = 1; group <= 6 * GROUPS; group++) {
            String customer = "customer" + group;
            queue.submit("mail", customer, NORMAL, customer);
            queue.submit(secondIsHigh ? "mail" : "push", customer, secondIsHigh ? HIGH : NORMAL, customer);
            if (group % 500 == 0) {
                queue.run(1);
            }
        }
        queue.runUntil(300, () -> queue.started.size() == 6 * GROUPS);
        TaskRecord quiet = queue.submit("mail", null, NORMAL, "quiet");
        assertThat(queue.run(2)).containsExactly(quiet);
    }

    @Test
    void aKeyThatTwoGroupsShareKeepsItsOrderAndHoldsUpNothingElse() {
        queue.submit(50_000, NORMAL, "large");
        TaskRecord first = queue.submit("a", "shared", NORMAL, "large");
        TaskRecord second = queue.submit("a", "shared", NORMAL, "quiet");
        TaskRecord other = queue.submit("a", null, NORMAL, "quiet");
        TaskRecord urgent = queue.submit("a", "shared", HIGH, "quiet");
        queue.open();
        assertThat(queue.run(20)).contains(other, urgent).doesNotContain(first, second);
        queue.open();
        queue.credits = 1000;
        queue.runUntil(200, () -> queue.hasStarted(second));
        assertThat(queue.started.indexOf(first)).isBetween(0, queue.started.indexOf(second));
    }

    @Test
    void groupsThatEachHaveOneKeyAllRunAndAreCounted() {
        IntStream.range(0, 100_000).forEach(task -> queue.submit("a", "large", NORMAL, "large"));
        IntStream.range(0, 90_000).forEach(task -> queue.submit("a", "g" + task / 300, NORMAL, "g" + task / 300));
        queue.credits = 1000;
        queue.open();
        queue.runUntil(
                1000,
                () -> queue.started.size() > 90_000 && byGroup(queue.run(1)).size() == 1);
        TaskRecord high = queue.submit("a", null, HIGH, null);
        assertThat(queue.run(1)).contains(high);
        assertThat(queue.scheduler.view(queue.now).lanes().largestGroups().get(0))
                .isEqualTo(new GroupLoad("large", queue.submitted - queue.started.size(), 1));
    }

    private static Map<String, Long> byGroup(List<TaskRecord> tasks) {
        return tasks.stream().collect(groupingBy(task -> task.flow().group(), counting()));
    }
}
