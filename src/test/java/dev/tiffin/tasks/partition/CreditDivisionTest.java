package dev.tiffin.tasks.partition;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.partition.DispatchFixture.DispatchingNode;
import dev.tiffin.tasks.scheduler.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How work divides between workers on different nodes. Each of the two owners has one partition. */
class CreditDivisionTest {
    private final DispatchFixture fixture = new DispatchFixture();
    private final TimedWorker.Observations seen = new TimedWorker.Observations();
    private final DispatchingNode first = fixture.startEmptyNode(true);
    private final DispatchingNode second = fixture.startEmptyNode(true);
    private final DispatchingNode api = fixture.startEmptyNode(false);
    private final InMemoryLink betweenOwners = fixture.link(first, second);
    private final InMemoryLink firstToApi = fixture.link(first, api);
    private int submitted;

    CreditDivisionTest() {
        fixture.link(second, api);
    }

    @AfterEach
    void noTaskRanTwiceOrOutsideAnOffer() {
        seen.assertNoBreach();
        assertThat(seen.done).doesNotHaveDuplicates();
    }

    @Test
    void workersOfDifferentNamesOnDifferentNodesRunThemAll() {
        TimedWorker charge = worker(first, 5, "charge");
        TimedWorker notify = worker(second, 5, "notify");
        assignPartitions();
        for (int partition = 0; partition < 2; partition++) {
            submit(partition, "charge", 50);
            submit(partition, "notify", 50);
        }
        fixture.pass(ofSeconds(3));

        assertThat(List.of(charge.done, notify.done)).containsOnly(100);
        assertThat(first.dispatcher.faults()).isEmpty();
    }

    @Test
    void soDoHandlersInNodesWithDifferentJars() {
        worker(first, Worker.Kind.ASYNC, Integer.MAX_VALUE, "charge");
        worker(second, Worker.Kind.BLOCKING, 5, "notify");
        assignPartitions();
        submit(0, "notify", 50);
        submit(1, "charge", 50);
        fixture.pass(ofSeconds(3));

        assertThat(seen.done).hasSize(100);
    }

    @Test
    void everyCreditIsUsedAndNeitherOwnerStarves() {
        TimedWorker small = worker(first, 2);
        TimedWorker large = worker(second, 38);
        assignPartitions();
        submit(0, "cook", 5000);
        submit(1, "cook", 5000);
        fixture.pass(ofSeconds(20));

        assertThat(small.done).isBetween(390, 400);
        assertThat(large.done).isBetween(19 * 390, 19 * 400);
        assertThat(fixture.unfinished(0)).isLessThan(3000);
        assertThat(fixture.unfinished(1)).isLessThan(3000);
    }

    @Test
    void oneCreditServesEveryOwner() {
        worker(api, 1);
        assignPartitions();
        for (int round = 0; round < 20; round++) {
            submit(round % 2, "cook", 1);
            fixture.pass(ofMillis(125));
            assertThat(seen.done).hasSize(round + 1);
        }
    }

    @Test
    void aLightLoadIsSpreadOverWorkersThatAttachLater() {
        worker(second, 100);
        assignPartitions();
        submit(0, "cook", 100);
        fixture.pass(ofSeconds(2));
        TimedWorker later = worker(api, 100);
        fixture.pass(ofSeconds(2));
        for (int round = 0; round < 20; round++) {
            submit(0, "cook", 1);
            fixture.pass(ofMillis(200));
        }

        assertThat(later.done).isEqualTo(10);
    }

    @Test
    void aNewTaskOnOneOwnerDoesNotWaitOutTheBacklogOfAnother() {
        worker(api, 200);
        assignPartitions();
        submit(0, "cook", 100_000);
        fixture.pass(ofSeconds(1));
        submit(1, "cook", 1);
        fixture.pass(ofSeconds(4));

        assertThat(fixture.unfinished(1)).isZero();
        assertThat(fixture.unfinished(0)).isPositive();
    }

    /** The worker is beside the low tasks, beside the high ones, or on a node of its own. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void creditsGoToTheOwnerWithTheHighestPriorityAndTheOtherKeepsASmallShare(int workersNode) {
        fixture.changeQueue(fixture.queue.readingAhead());
        worker(List.of(first, second, api).get(workersNode), 10);
        assignPartitions();
        submit(0, Priority.LOW, 5000);
        fixture.pass(ofSeconds(3));
        int firstHigh = submitted;
        submit(1, Priority.HIGH, 5000);
        fixture.pass(ofMillis(250));
        int before = seen.done.size();
        fixture.pass(ofSeconds(20));

        List<String> done = seen.done.subList(before, seen.done.size());
        assertThat(done).hasSizeGreaterThan(1900);
        assertThat(done.stream().filter(id -> Integer.parseInt(id) < firstHigh).count())
                .as("low tasks")
                .isBetween(10L, 200L);
    }

    @Test
    void anIdleWorkerElsewhereGetsTheTasksBehindAnotherNamesBacklog() {
        worker(first, 1, "slow");
        TimedWorker quick = worker(api, 5, "quick");
        assignPartitions();
        submit(0, "slow", 30_000);
        submit(0, "quick", 5);
        fixture.pass(ofSeconds(3));

        assertThat(quick.done).isEqualTo(5);
    }

    @Test
    void nodesWithTheSameHandlersKeepTheirTasks() {
        worker(first, Worker.Kind.ASYNC, Integer.MAX_VALUE, "cook");
        worker(second, Worker.Kind.ASYNC, Integer.MAX_VALUE, "cook");
        assignPartitions();
        int before = betweenOwners.messages;
        submit(0, "cook", 20_000);
        submit(1, "cook", 10);
        fixture.pass(ofSeconds(3));

        assertThat(seen.done).hasSize(20_010);
        assertThat(betweenOwners.messages).isEqualTo(before);
    }

    @Test
    void aSteadyFlowCostsOneDeliveryAndOneAnswerForEachTaskAndAnIdleQueueNothing() {
        worker(api, 10);
        assignPartitions();
        submit(0, "cook", 1);
        fixture.pass(ofSeconds(2));
        int before = firstToApi.messages;
        for (int round = 0; round < 10; round++) {
            submit(0, "cook", 1);
            fixture.pass(ofMillis(200));
        }
        fixture.pass(ofSeconds(30));

        assertThat(firstToApi.messages - before).isEqualTo(20);
    }

    @Test
    void maxInFlightBoundsANodesWorkersWhoeverOwnsTheTasks() {
        fixture.changeQueue(SampleTasks.queue(2, 6, 3, Duration.ofDays(1)));
        TimedWorker charge = worker(api, 100, "charge");
        TimedWorker notify = worker(api, 100, "notify");
        assignPartitions();
        submit(0, "charge", 60);
        submit(1, "notify", 60);
        fixture.pass(ofSeconds(1));
        assertThat(charge.done + notify.done).isBetween(48, 60);

        fixture.pass(ofSeconds(2));
        assertThat(seen.done).hasSize(120);
    }

    @Test
    void aFrozenOwnerDoesNotKeepTheCreditsThatItWasLent() {
        worker(api, 1);
        assignPartitions();
        submit(0, "cook", 1);
        fixture.pass(ofSeconds(1));
        firstToApi.silent = true;
        submit(0, "cook", 1);
        submit(1, "cook", 1);
        fixture.pass(ofSeconds(3));
        assertThat(fixture.unfinished(1)).isZero();

        firstToApi.silent = false;
        fixture.pass(ofSeconds(1));
        assertThat(seen.done).hasSize(3);
    }

    @Test
    void anOwnerThatWaitsBehindAnothersLongTaskIsNotStalled() {
        new TimedWorker(fixture, first, seen, Worker.Kind.BRIDGE, new Worker.Offer(1, Set.of()), () -> 60_000);
        assignPartitions();
        submit(1, "cook", 1);
        fixture.pass(ofSeconds(1));
        submit(0, "cook", 1);
        fixture.pass(ofSeconds(40));
        assertThat(first.dispatcher.faults()).isEmpty();

        submit(1, "cook", 1);
        fixture.pass(ofSeconds(60));
        assertThat(second.dispatcher.faults()).isEmpty();
        assertThat(seen.done).hasSize(1);
    }

    /** Each seed has its own workers, names and keys. Workers crash, and links stall and close. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void everyTaskRunsInOrderThroughFaults(long seed) {
        fixture.changeQueue(SampleTasks.queue(2, seed % 2 == 0 ? 5 : 5000, 1000, ofSeconds(2)));
        SplittableRandom random = new SplittableRandom(seed);
        List<DispatchingNode> nodes = List.of(first, second, api);
        List<String> names = List.of("a", "b", "c");
        List<TimedWorker> workers = new ArrayList<>();
        Runnable addWorker = () -> workers.add(new TimedWorker(
                fixture,
                nodes.get(random.nextInt(3)),
                seen,
                Worker.Kind.BRIDGE,
                new Worker.Offer(
                        1 + random.nextInt(6), Set.copyOf(names.subList(random.nextInt(2), 2 + random.nextInt(2)))),
                () -> random.nextInt(30) == 0 ? 3000 : random.nextInt(200)));
        new TimedWorker(fixture, second, seen, Worker.Kind.BLOCKING, new Worker.Offer(2, Set.of()), () -> 25);
        worker(first, 1, "none");
        assignPartitions();
        InMemoryLink link = firstToApi;
        for (int step = 0; step < 600; step++) {
            int roll = random.nextInt(100);
            if (roll < 80) {
                int key = random.nextInt(8);
                fixture.log
                        .partition(fixture.queue, key % 2)
                        .records
                        .add(SampleTasks.task(submitted++, names.get(random.nextInt(3)), key < 2 ? null : "k" + key));
            } else if (roll < 85) {
                addWorker.run();
            } else if (roll < 88 && !workers.isEmpty()) {
                workers.remove(random.nextInt(workers.size())).crash();
            } else if (roll < 97) {
                link.silent = random.nextBoolean();
            } else if (roll < 98) {
                link.close();
                fixture.pass(ofMillis(random.nextInt(100)));
                link.endLease();
                link = fixture.link(first, api);
            }
            fixture.pass(ofMillis(random.nextInt(3) * 25L));
        }
        link.silent = false;
        fixture.pass(Duration.ofMinutes(2));

        assertThat(fixture.unfinished(0) + fixture.unfinished(1)).isZero();
        assertThat(fixture.log.deadLetters).isEmpty();
        // An unkeyed task that timed out waits in a delay tier, and an answer that a link lost makes a repeat.
        Set<String> accounted = new HashSet<>(seen.done);
        fixture.log.delayed.forEach(task -> accounted.add(task.id()));
        assertThat(accounted).hasSize(submitted);
        seen.done.clear();
    }

    @CanIgnoreReturnValue
    private TimedWorker worker(DispatchingNode node, int credits, String... names) {
        return worker(node, Worker.Kind.BRIDGE, credits, names);
    }

    /** Its tasks take 100 ms. */
    @CanIgnoreReturnValue
    private TimedWorker worker(DispatchingNode node, Worker.Kind kind, int credits, String... names) {
        return new TimedWorker(fixture, node, seen, kind, new Worker.Offer(credits, Set.of(names)), () -> 100);
    }

    private void assignPartitions() {
        fixture.pass(DispatchFixture.MOMENT);
        first.assign(0);
        second.assign(1);
    }

    private void submit(int partition, Priority priority, int count) {
        for (int i = 0; i < count; i++) {
            fixture.log
                    .partition(fixture.queue, partition)
                    .records
                    .add(SampleTasks.task(submitted++, "cook", null, priority, null));
        }
    }

    private void submit(int partition, String name, int count) {
        for (int i = 0; i < count; i++) {
            fixture.log.partition(fixture.queue, partition).records.add(SampleTasks.task(submitted++, name, null));
        }
    }
}
