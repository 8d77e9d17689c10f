package dev.tiffin.tasks.partition;

import static dev.tiffin.tasks.partition.DispatchFixture.DRAIN_TIMEOUT;
import static dev.tiffin.tasks.partition.DispatchFixture.LINK_LEASE;
import static dev.tiffin.tasks.partition.DispatchFixture.MOMENT;
import static dev.tiffin.tasks.partition.DispatchFixture.STALL_AFTER;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.partition.DispatchFixture.DispatchingNode;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Caps and group rates as the workers of several nodes see them, while the queue changes hands. */
class SoleOwnershipTest {
    private static final long FOR_EVER = Duration.ofDays(1).toMillis();

    private final DispatchFixture fixture = new DispatchFixture();
    private final List<StickyCoordinator> coordinators = List.of(
            new StickyCoordinator(fixture.log.members, () -> fixture.queue.partitions()),
            new StickyCoordinator(fixture.log.candidates, () -> 1));
    private final List<DispatchingNode> nodes = new ArrayList<>();
    private final List<SlowToStopWorker> workers = new ArrayList<>();
    /** The most handlers that ran at once: in "all", and under each name and group. */
    private final Map<String, Long> most = new HashMap<>();

    private final Map<String, List<Long>> startsByGroup = new HashMap<>();
    private final Set<String> done = new HashSet<>();
    private LongSupplier taskMillis = () -> 100;
    private long stopMillis = 1500;
    private int submitted;

    SoleOwnershipTest() {
        fixture.eachTick.add(() -> coordinators.forEach(coordinator -> coordinator.step(fixture.now())));
        fixture.eachTick.add(() -> workers.forEach(SlowToStopWorker::finishDue));
    }

    @Test
    void aQueueWithNoCapsHoldsNoElection() {
        start(2);
        submit(10, "cook", null);
        fixture.pass(ofSeconds(2));

        assertThat(done).hasSize(10);
        assertThat(fixture.log.candidates).isEmpty();
        assertThat(fixture.log.ownerWrites.count).isZero();
    }

    @Test
    void aCapIsReachedWithOneWriteAndCostsNothingOnceIdle() {
        set("{'concurrency':5}");
        start(3);
        submit(100, "cook", null);
        fixture.pass(ofSeconds(5));
        int commits = fixture.log.commits.count;
        fixture.pass(ofSeconds(60));

        assertThat(done).hasSize(100);
        assertThat(most).containsEntry("all", 5L);
        assertThat(fixture.log.members).hasSize(1);
        assertThat(fixture.log.ownerWrites.count).isOne();
        assertThat(fixture.log.commits.count).isEqualTo(commits);
    }

    @Test
    void aCapAboveMaxInFlightIsReachedOnSeveralNodesWorkers() {
        set("{'concurrency':6,'max_in_flight':2}");
        start(3);
        linkAll();
        submit(100, "cook", null);
        fixture.pass(ofSeconds(2));

        assertThat(most).containsEntry("all", 6L);
    }

    @Test
    void aFullNameOrGroupHoldsUpNoOther() {
        set(
                "{'names':{'pay':{'paused':false,'concurrency':2}},'groups':{'concurrency':3,'weights':{}},'reads_ahead':true}");
        taskMillis = () -> FOR_EVER;
        start(2);
        submit(20, "pay", "a");
        submit(20, "cook", "b");
        submit(20, "cook", null);
        fixture.pass(ofSeconds(2));

        assertThat(most).containsEntry("pay", 2L).containsEntry("b", 3L).containsEntry("all", 8L);
    }

    @Test
    void aNewCapCountsTheTasksThatAnyNodeHadStarted() {
        taskMillis = () -> 5000;
        start(2);
        submit(8, "cook", null);
        fixture.pass(ofSeconds(1));
        set("{'concurrency':3}");
        submit(8, "cook", null);
        fixture.pass(ofSeconds(3));
        assertThat(fixture.started).hasSize(8);

        most.clear();
        fixture.pass(ofSeconds(3));
        assertThat(most).containsEntry("all", 3L);

        set("{'concurrency':null}");
        fixture.pass(ofSeconds(12));
        assertThat(done).hasSize(16);
        assertThat(nodes)
                .allMatch(node -> node.candidate.left
                        && node.report().partitions().get("main").size() == 1);
    }

    @Test
    void anOwnerSaysWhenANodeThatHasNotHeardOfTheCapKeepsPartitions() {
        start(2);
        nodes.get(1).staleQueue = fixture.queue;
        set("{'concurrency':3}");
        fixture.pass(STALL_AFTER.plusSeconds(2));

        assertThat(nodes.get(0).dispatcher.faults())
                .containsExactly(
                        "q is stalled",
                        "q starts no limited tasks: this node is its owner, but has not got all of its partitions");
    }

    @Test
    void aStoppingOwnerHandsOverWithNoWaitAndNoRepeat() {
        set("{'concurrency':2}");
        start(2);
        linkAll();
        submit(100, "cook", null);
        fixture.pass(ofSeconds(1));
        stop(owner());
        fixture.pass(ofSeconds(6));

        assertThat(fixture.started).hasSize(100);
        assertThat(done).hasSize(100);
        assertThat(most).containsEntry("all", 2L);
    }

    @Test
    void aTaskThatOutlastsTheDrainKeepsItsSlotUnderTheNextOwner() {
        set("{'concurrency':2}");
        taskMillis = () -> FOR_EVER;
        stopMillis = 8000;
        start(2);
        submit(1, "cook", null);
        fixture.pass(ofSeconds(1));
        stop(owner());
        submit(3, "cook", null);
        fixture.pass(DRAIN_TIMEOUT.plusSeconds(2));
        assertThat(fixture.started).hasSize(2);

        fixture.pass(ofSeconds(10));
        assertThat(fixture.started).hasSize(3);
        assertThat(most).containsEntry("all", 2L);
    }

    @Test
    void anOwnerThatIsCutOffStopsItsTasksBeforeTheNextStartsAny() {
        set("{'concurrency':2}");
        taskMillis = () -> FOR_EVER;
        stopMillis = 4000;
        start(2);
        submit(4, "cook", null);
        fixture.pass(ofSeconds(30));
        assertThat(fixture.started).hasSize(2);

        cutOff(owner());
        fixture.pass(ofMillis(StickyCoordinator.SESSION_MS).plus(LINK_LEASE).plusSeconds(1));
        assertThat(fixture.started).hasSize(4);
        assertThat(most).containsEntry("all", 2L);
    }

    /** With a link, the only worker is on the other node. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTaskThatTimedOutKeepsItsSlotUntilItsHandlerEnds(boolean linked) {
        set("{'concurrency':1,'timeout':'1s'}");
        taskMillis = () -> FOR_EVER;
        stopMillis = 3000;
        if (linked) {
            nodes.addAll(List.of(fixture.startEmptyNode(true), fixture.startEmptyNode(false)));
            workers.add(new SlowToStopWorker(nodes.get(1)));
            linkAll();
        } else {
            start(1);
        }
        submit(2, "cook", null);
        fixture.pass(ofSeconds(5));

        assertThat(fixture.started).hasSize(2);
        assertThat(most).containsEntry("all", 1L);
    }

    @Test
    void aHandlerThatNeverAnswersLosesItsSlotInTheEnd() {
        set("{'concurrency':1,'timeout':'1s'}");
        taskMillis = () -> FOR_EVER;
        stopMillis = FOR_EVER;
        start(1);
        submit(2, "cook", null);
        fixture.pass(ofSeconds(10));
        assertThat(fixture.started).hasSize(1);

        fixture.pass(ofSeconds(2));
        assertThat(fixture.started).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSlowRateHoldsAcrossAHandoverAndDelaysNoOtherGroup(boolean clean) {
        set("{'groups':{'rate_limit':0.02,'weights':{}},'reads_ahead':true}");
        start(2);
        submit(2, "cook", "a");
        fixture.pass(ofSeconds(1));
        assertThat(startsByGroup.get("a")).hasSize(1);
        if (clean) {
            stop(owner());
        } else {
            cutOff(owner());
        }
        submit(1, "cook", "b");
        fixture.pass(ofSeconds(15));
        assertThat(startsByGroup.get("b")).hasSize(1);

        fixture.pass(ofSeconds(40));
        List<Long> starts = startsByGroup.get("a");
        assertThat(starts.get(1) - starts.get(0)).isBetween(50_000L, 51_100L);
        assertThat(nodes).allMatch(node -> node.dispatcher.faults().isEmpty() || node.member.expelled);
    }

    @Test
    void aSlowRatesTaskWaitsUntilItsStartIsRecordedOrTheRateIsLifted() {
        set("{'groups':{'rate_limit':0.5,'weights':{}},'reads_ahead':true}");
        start(1);
        fixture.log.ownerWrites.fail();
        submit(2, "cook", "a");
        fixture.pass(ofSeconds(10));
        assertThat(fixture.started).isEmpty();

        fixture.log.ownerWrites.heal();
        fixture.pass(ofSeconds(1));
        assertThat(fixture.started).hasSize(1);

        fixture.log.ownerWrites.fail();
        fixture.pass(ofSeconds(5));
        assertThat(fixture.started).hasSize(1);
        set("{'groups':null}");
        assertThat(fixture.started).hasSize(2);
    }

    static LongStream seeds() {
        return LongStream.range(0, 12);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noLimitIsPassedThroughDeploysCutsAndMorePartitions(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double rate = seed % 2 == 0 ? 0.5 : 5;
        set("{'concurrency':5,'timeout':'3s','names':{'pay':{'paused':false,'concurrency':2}},'reads_ahead':true,"
                + "'max_attempts':1000,'groups':{'concurrency':2,'rate_limit':" + rate + ",'weights':{}}}");
        taskMillis = () -> random.nextInt(20) == 0 ? 5000 : random.nextInt(1500);
        start(3);
        for (int step = 0; step < 25; step++) {
            for (int i = 0; i < 6; i++) {
                submit(1, random.nextBoolean() ? "pay" : "cook", "g" + random.nextInt(4));
            }
            DispatchingNode node = random.nextBoolean() && !owners().isEmpty()
                    ? owners().get(0)
                    : nodes.get(random.nextInt(nodes.size()));
            switch (random.nextInt(8)) {
                case 0, 1 -> {
                    stop(node);
                    start(1);
                }
                case 2 -> cutOff(node);
                case 3 -> set("{'partitions':" + (fixture.queue.partitions() + 1) + "}");
                case 4 -> fixture.log.ownerWrites.fail();
                default -> heal();
            }
            fixture.pass(ofMillis(random.nextInt(12_000)));
        }
        heal();
        for (int i = 0; i < 60 && done.size() < submitted; i++) {
            fixture.pass(ofSeconds(5));
            // The fixture has no relay to bring a retry back.
            fixture.log.delayed.forEach(retry -> done.add(retry.id()));
        }

        assertThat(done.size()).isEqualTo(submitted);
        assertThat(most.remove("all")).isBetween(3L, 5L);
        assertThat(most.remove("cook")).isPositive();
        assertThat(most.values()).allMatch(count -> count <= 2);
        long gap = rate < 1 ? 2000 : 150;
        startsByGroup.values().forEach(starts -> {
            for (int i = 1; i < starts.size(); i++) {
                assertThat(starts.get(i) - starts.get(i - 1)).isGreaterThanOrEqualTo(gap);
            }
        });
    }

    private void set(String patch) {
        fixture.changeQueue(SampleTasks.patched(fixture.queue, patch.replace('\'', '"')));
    }

    private void start(int count) {
        for (int i = 0; i < count; i++) {
            DispatchingNode node = fixture.startEmptyNode(true);
            nodes.add(node);
            workers.add(new SlowToStopWorker(node));
        }
        fixture.pass(MOMENT);
    }

    private void linkAll() {
        for (int i = 0; i < nodes.size(); i++) {
            for (int j = 0; j < i; j++) {
                fixture.link(nodes.get(i), nodes.get(j));
            }
        }
        fixture.pass(MOMENT);
    }

    private void submit(int count, String name, String group) {
        for (int i = 0; i < count; i++) {
            TaskRecord task = SampleTasks.task(submitted++, name, null, Priority.NORMAL, group);
            fixture.log
                    .partition(fixture.queue, submitted % fixture.queue.partitions())
                    .records
                    .add(task);
        }
    }

    private List<DispatchingNode> owners() {
        return nodes.stream()
                .filter(node -> node.member != null && !node.member.left)
                .toList();
    }

    private DispatchingNode owner() {
        assertThat(owners()).hasSize(1);
        return owners().get(0);
    }

    private void stop(DispatchingNode node) {
        node.draining = true;
        node.dispatcher.wake();
        nodes.remove(node);
    }

    private static void cutOff(DispatchingNode node) {
        Stream.of(node.member, node.candidate)
                .filter(member -> member != null && !member.left)
                .forEach(member -> member.expelled = true);
    }

    private void heal() {
        coordinators.forEach(StickyCoordinator::heal);
        fixture.log.ownerWrites.heal();
    }

    /** A bridge worker whose handlers run on for a while after they are told to stop. */
    private final class SlowToStopWorker implements Worker {
        private final QueueDispatcher.WorkerSession session;
        private final Map<WorkerAttempt, Long> endsAt = new LinkedHashMap<>();

        SlowToStopWorker(DispatchingNode node) {
            node.dispatcher.sessionOpened();
            session = node.dispatcher.new WorkerSession(this);
            session.attach(new Offer(100, Set.of()));
        }

        @Override
        public Kind kind() {
            return Kind.BRIDGE;
        }

        @Override
        public String label() {
            return "slow to stop";
        }

        @Override
        public void receive(List<WorkerAttempt> start, List<WorkerAttempt> stop) {
            for (WorkerAttempt attempt : start) {
                endsAt.put(attempt, fixture.now() + taskMillis.getAsLong());
                fixture.started.add(attempt.task().id());
                startsByGroup
                        .computeIfAbsent(attempt.task().flow().group(), group -> new ArrayList<>())
                        .add(fixture.now());
                labels(attempt).forEach(label -> most.merge(label, running(label), Math::max));
            }
            stop.forEach(attempt -> endsAt.computeIfPresent(attempt, (same, end) -> fixture.now() + stopMillis));
        }

        private long running(String label) {
            return workers.stream()
                    .flatMap(worker -> worker.endsAt.keySet().stream())
                    .filter(attempt -> labels(attempt).contains(label))
                    .count();
        }

        private static List<String> labels(WorkerAttempt attempt) {
            TaskRecord task = attempt.task();
            return List.of("all", task.name(), String.valueOf(task.flow().group()));
        }

        void finishDue() {
            for (WorkerAttempt attempt : List.copyOf(endsAt.keySet())) {
                if (endsAt.get(attempt) <= fixture.now()) {
                    endsAt.remove(attempt);
                    if (attempt.stopped()) {
                        session.handlerEnded(attempt);
                    } else {
                        done.add(attempt.task().id());
                        session.answer(WorkerAnswer.of(attempt, WorkerAnswer.Kind.DONE, null));
                    }
                }
            }
        }
    }
}
