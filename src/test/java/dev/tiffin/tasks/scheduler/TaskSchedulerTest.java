package dev.tiffin.tasks.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.SampleTasks;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TaskSchedulerTest {
    @Property(seed = "20261226", tries = 150, shrinking = ShrinkingMode.OFF)
    void inAnyOrderOfEventsNothingIsLostRepeatedOrOutOfOrder(@ForAll long seed) {
        SchedulerSimulation simulation = new SchedulerSimulation(seed);
        simulation.run(1500);
        simulation.finish();
    }

    @Property(seed = "20261229", tries = 50, shrinking = ShrinkingMode.OFF)
    void noCrashGivesATaskAnAttemptPastItsLast(@ForAll long seed, @ForAll @IntRange(min = 1, max = 3) int maxAttempts) {
        SchedulerSimulation simulation = new SchedulerSimulation(seed, maxAttempts);
        simulation.run(1500);
        simulation.finish();
    }

    @Test
    void theSimulationReachesTheBacklogs() {
        List<SchedulerSimulation> runs =
                LongStream.range(0, 10).mapToObj(SchedulerSimulation::new).toList();
        runs.forEach(simulation -> simulation.run(1500));
        assertThat(runs.stream().mapToInt(run -> run.catchUps).sum()).isGreaterThan(100);
        assertThat(runs.stream().mapToInt(run -> run.deferrals).sum()).isGreaterThan(10);
        assertThat(runs.stream().mapToInt(run -> run.commitsWithEvicted).sum()).isGreaterThan(100);
        assertThat(runs.stream().mapToInt(run -> run.stored.deltaWrites).sum()).isGreaterThan(100);
    }

    @Property(seed = "7", tries = 200)
    void aCommitFitsAndKeepsTheWholeCheckpoint(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<OffsetRun> runs = new ArrayList<>();
        long position = random.nextLong(1L << 40);
        for (int count = random.nextInt(3000); count > 0; count--) {
            OffsetRun run = new OffsetRun(
                    position + 1 + random.nextInt(200),
                    1 + random.nextInt(3),
                    new RetryState(random.nextInt(3), random.nextInt(4), random.nextBoolean(), 0));
            runs.add(run);
            position = run.start() + run.length();
        }
        Checkpoint whole = new Checkpoint(position, runs, List.of(), List.of(), 0, false);
        OffsetTracker tracker = new OffsetTracker("main:0", whole, 1);
        StoredCommits stored = new StoredCommits();
        tracker.commitFailed();
        stored.commit(tracker, 1);

        assertThat(stored.last().metadata()).hasSizeLessThanOrEqualTo(4096);
        assertThat(stored.last().offset()).isEqualTo(whole.offset());
        assertThat(stored.checkpoint()).isEqualTo(whole);
    }

    @Test
    void aPartitionThatHasMovedAwayIsForgotten() {
        TaskScheduler scheduler = new TaskScheduler(
                SampleTasks.queue(10, 1), self -> new SchedulerSimulation(1), new SplittableRandom(1));
        scheduler.assign(new OffsetTracker("main:0", Checkpoint.at(0), 8), 0, 1);
        WeakReference<OffsetTracker> moved = assignAndGiveUp(scheduler);
        scheduler.dispatch(10_000);

        System.gc();
        assertThat(moved.get()).isNull();
        assertThat(scheduler.isQuiet())
                .as("the scheduler, which is still in use")
                .isTrue();
    }

    private static WeakReference<OffsetTracker> assignAndGiveUp(TaskScheduler scheduler) {
        OffsetTracker tracker = new OffsetTracker("main:1", Checkpoint.at(0), 8);
        scheduler.assign(tracker, 0, 1);
        scheduler.unassign(tracker, 2);
        return new WeakReference<>(tracker);
    }

    @Test
    void onAFullNodeTasksThatCannotRunDoNotKeepAQueueFromReading() {
        TaskScheduler scheduler = new TaskScheduler(
                SampleTasks.queue(10, 1), self -> new SchedulerSimulation(1), new SplittableRandom(1));
        OffsetTracker tracker = new OffsetTracker("main:0", Checkpoint.at(0), 8);
        scheduler.assign(tracker);
        scheduler.fetched(
                tracker,
                IntStream.range(0, 2000)
                        .mapToObj(i -> new FetchedTask(i, SampleTasks.task(i, "unhandled", null)))
                        .toList(),
                1);
        FetchPolicy fetchPolicy = scheduler.fetchPolicy();
        assertThat(fetchPolicy.weight()).isEqualTo(512);
        scheduler.setPressure(new NodePressure(true, false, false, false));
        assertThat(fetchPolicy.holdsLittleRunnable(1)).isTrue();

        scheduler.fetched(
                tracker,
                IntStream.range(2000, 4000)
                        .mapToObj(i -> new FetchedTask(i, SampleTasks.task(i, "another", null)))
                        .toList(),
                1);
        assertThat(fetchPolicy.weight())
                .as("with only a floor for the second name")
                .isEqualTo(520);
    }
}
