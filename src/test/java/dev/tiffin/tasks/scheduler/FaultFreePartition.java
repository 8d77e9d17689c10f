package dev.tiffin.tasks.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * One large partition with one worker and no faults, on a clock that moves 10 ms a round. A task's id is its offset. It
 * checks that each key's tasks run in order, and that no finished task starts.
 */
final class FaultFreePartition extends UntrackedQueueEffects {
    private static final int READ = 1000;
    private static final TaskRecord.Options NO_TIMEOUT =
            new TaskRecord.Options(null, null, null, Duration.ofDays(1), null);

    final StoredCommits stored = new StoredCommits();
    final BitSet finished = new BitSet();
    final List<TaskOutcome> endings = new ArrayList<>();
    private final List<TaskRecord> log = new ArrayList<>();
    private final List<Integer> previousInKey = new ArrayList<>();
    private final Map<String, Integer> lastOfKey = new HashMap<>();
    private final StubWorker worker = new StubWorker(Worker.Kind.BRIDGE, this::started);
    Predicate<TaskRecord> fails = task -> false;
    Predicate<TaskRecord> hangs = task -> false;
    Duration backoff = Duration.ofHours(1);
    Set<String> names = Set.of();
    /** Of the tasks that are submitted from now on. */
    TaskFlow flow = TaskFlow.NONE;

    boolean olderNodes;
    boolean stuckEntriesFull;
    TaskScheduler scheduler;
    OffsetTracker tracker;
    long now = 1;
    int starts;
    int catchUps;
    int mostWeight;
    private long position;

    FaultFreePartition() {
        open();
    }

    void submit(String name, String key) {
        Integer previous = key == null ? null : lastOfKey.put(key, log.size());
        previousInKey.add(previous);
        TaskRecord task = SampleTasks.task(log.size(), name, key);
        log.add(new TaskRecord(task.id(), name, key, Map.of(), task.payload(), NO_TIMEOUT, task.history(), flow));
    }

    /** As at a deploy. */
    void handOver() {
        scheduler.abandon(tracker, now);
        worker.running.clear();
        stored.commit(tracker, now);
        open();
    }

    private void open() {
        position = 0;
        scheduler = new TaskScheduler(SampleTasks.queue(1000, 1_000_000), self -> this, new SplittableRandom(1));
        tracker = new OffsetTracker("main:0", stored.checkpoint().within(0, log.size()), 1);
        scheduler.assign(tracker);
        scheduler.ownershipConfirmed(tracker, now, Long.MAX_VALUE, now);
    }

    void runUntil(int maxRounds, BooleanSupplier done) {
        for (int round = 0; !done.getAsBoolean(); round++) {
            assertThat(round)
                    .as("rounds, with %d tasks finished", finished.cardinality())
                    .isLessThan(maxRounds);
            run(1);
        }
    }

    void run(int rounds) {
        scheduler.attach(worker, new Worker.Offer(1000, names));
        FetchPolicy fetchPolicy = scheduler.fetchPolicy();
        for (int round = 0; round < rounds; round++) {
            now += 10;
            scheduler.setPressure(new NodePressure(false, stuckEntriesFull, false, olderNodes));
            scheduler.tick(now);
            scheduler.dispatch(now);
            if (fetchPolicy.wantsRecords(now) && fetchPolicy.hasRoom(tracker)) {
                List<FetchedTask> records = read(Math.max(position, tracker.nextWantedOffset()));
                position = Math.max(position, tracker.nextWantedOffset()) + records.size();
                scheduler.fetched(tracker, records, now);
            }
            fetchPolicy.nextCatchUp(tracker, true, now).ifPresent(from -> {
                List<FetchedTask> records = read(from);
                catchUps++;
                scheduler.caughtUp(tracker, from, from + records.size(), records, now);
            });
            mostWeight = Math.max(mostWeight, fetchPolicy.weight());
            scheduler.dispatch(now);
            answer();
            if (now % 100 == 1) {
                stored.commit(tracker, now);
            }
        }
    }

    private void answer() {
        worker.running.removeIf(attempt -> {
            if (hangs.test(attempt.task())) {
                return false;
            }
            WorkerAnswer.Kind kind = fails.test(attempt.task()) ? WorkerAnswer.Kind.RETRY : WorkerAnswer.Kind.DONE;
            scheduler.answered(new WorkerAnswer(attempt, kind, null, null, backoff), now);
            return true;
        });
    }

    private List<FetchedTask> read(long from) {
        return LongStream.range(from, Math.min(log.size(), from + READ))
                .mapToObj(offset -> new FetchedTask(offset, log.get((int) offset)))
                .toList();
    }

    private void started(WorkerAttempt attempt) {
        int offset = (int) ((Attempt) attempt).pending.offset;
        Integer previous = previousInKey.get(offset);
        if (finished.get(offset) || (previous != null && !finished.get(previous))) {
            throw new AssertionError("task " + offset + " started again, or out of its key's order");
        }
        starts++;
    }

    @Override
    public boolean storeOutcome(PendingTask pending, TaskOutcome outcome) {
        if (!(outcome instanceof TaskOutcome.RetryInPlace)) {
            finished.set((int) pending.offset);
        }
        if (outcome instanceof TaskOutcome.Dead || outcome instanceof TaskOutcome.Dropped) {
            endings.add(outcome);
        }
        return true;
    }

    @Override
    public void commitBeforeStart(Attempt attempt, OffsetTracker of) {
        throw new AssertionError("no task runs in the node");
    }

    @Override
    public void attemptEnded(Attempt attempt, String how, long startedAt, long at) {}
}
