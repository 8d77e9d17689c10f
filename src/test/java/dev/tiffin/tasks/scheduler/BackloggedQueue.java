package dev.tiffin.tasks.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A queue of eight partitions on one node, with no faults, on a clock that moves 10 ms a round. Each round the worker
 * finishes all that it has, and each partition gets one fetch. All partitions share a few catch-up reads.
 */
final class BackloggedQueue extends UntrackedQueueEffects {
    private static final int PARTITIONS = 8;
    private static final int READ = 1000;
    private static final int CATCH_UPS_A_ROUND = 4;

    private static final class Partition {
        final List<TaskRecord> log = new ArrayList<>();
        final StoredCommits stored = new StoredCommits();
        OffsetTracker tracker;
        long position;
        /** A purge has deleted the records below this. */
        long beginning;

        List<FetchedTask> read(long from) {
            return LongStream.range(Math.max(from, beginning), endOfRead(from))
                    .mapToObj(offset -> new FetchedTask(offset, log.get((int) offset)))
                    .toList();
        }

        long endOfRead(long from) {
            return Math.min(log.size(), Math.max(from, beginning) + READ);
        }
    }

    final List<TaskRecord> started = new ArrayList<>();
    private final Set<TaskRecord> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final List<Partition> partitions =
            IntStream.range(0, PARTITIONS).mapToObj(any -> new Partition()).toList();
    private final SplittableRandom random = new SplittableRandom(1);
    private final StubWorker worker = new StubWorker(Worker.Kind.BRIDGE, attempt -> {
        if (!seen.add(attempt.task())) {
            throw new AssertionError("a task started twice: " + attempt.task());
        }
        started.add(attempt.task());
    });

    private QueueSpec queue =
            SampleTasks.queue(PARTITIONS, 1000, 1, Duration.ofDays(1)).readingAhead();
    private int nextToRead;
    TaskScheduler scheduler;
    int credits = 10;
    long now = 1;
    int submitted;
    long recordsReadAgain;
    int mostWeight;
    int mostStuckEntries;

    void configure(String patch) {
        queue = SampleTasks.patched(queue, patch);
        if (scheduler != null) {
            scheduler.configure(queue, now);
        }
    }

    TaskRecord submit(String name, String key, Priority priority, String group) {
        TaskRecord sample = SampleTasks.task(submitted++, name, key, priority, group);
        TaskRecord task = sample.redriven(submitted);
        int partition = key == null ? random.nextInt(PARTITIONS) : Math.floorMod(key.hashCode(), PARTITIONS);
        partitions.get(partition).log.add(task);
        return task;
    }

    void submit(int count, Priority priority, String group) {
        IntStream.range(0, count).forEach(any -> submit("a", null, priority, group));
    }

    /** Purges every task so far, and deletes the records. Later tasks are not covered. */
    void purge() {
        queue = queue.withPurge(QueueSpec.ALL_NAMES, Instant.ofEpochMilli(submitted + 1));
        scheduler.configure(queue, now);
        partitions.forEach(partition -> partition.beginning = partition.log.size());
    }

    /** Also as at a deploy. */
    void open() {
        if (scheduler != null) {
            partitions.forEach(partition -> scheduler.drain(partition.tracker, now));
            finishRunning();
            partitions.forEach(partition -> partition.stored.commit(partition.tracker, now));
        }
        scheduler = new TaskScheduler(queue, self -> this, random.split());
        for (Partition partition : partitions) {
            int end = partition.log.size();
            partition.tracker =
                    new OffsetTracker("main", partition.stored.checkpoint().within(0, end), PARTITIONS);
            partition.position = 0;
            scheduler.assign(partition.tracker, end, now);
            scheduler.ownershipConfirmed(partition.tracker, now, Long.MAX_VALUE, now);
        }
    }

    void runUntil(int maxRounds, BooleanSupplier done) {
        for (int round = 0; !done.getAsBoolean(); round++) {
            assertThat(round)
                    .as("rounds, with %d tasks started", started.size())
                    .isLessThan(maxRounds);
            run(1);
        }
    }

    /** Returns the tasks that started. */
    List<TaskRecord> run(int rounds) {
        int before = started.size();
        scheduler.attach(worker, new Worker.Offer(credits, Set.of()));
        for (int round = 0; round < rounds; round++) {
            now += 10;
            scheduler.tick(now);
            partitions.forEach(this::fetch);
            catchUp();
            mostWeight = Math.max(mostWeight, scheduler.fetchPolicy().weight());
            mostStuckEntries =
                    Math.max(mostStuckEntries, scheduler.fetchPolicy().stuckEntries());
            finishRunning();
            scheduler.dispatch(now);
        }
        return List.copyOf(started.subList(before, started.size()));
    }

    private void fetch(Partition partition) {
        if (scheduler.fetchPolicy().wantsRecords(now) && scheduler.fetchPolicy().hasRoom(partition.tracker)) {
            long from = Math.max(partition.position, partition.tracker.nextWantedOffset());
            List<FetchedTask> records = partition.read(from);
            partition.position = partition.endOfRead(from);
            scheduler.dispatch(now);
            scheduler.fetched(partition.tracker, records, now);
        }
    }

    private void catchUp() {
        for (int reads = 0, asked = 0; reads < CATCH_UPS_A_ROUND && asked < PARTITIONS; asked++) {
            Partition partition = partitions.get(nextToRead++ % PARTITIONS);
            long from = scheduler
                    .fetchPolicy()
                    .nextCatchUp(partition.tracker, true, now)
                    .orElse(-1);
            if (from >= 0) {
                List<FetchedTask> records = partition.read(from);
                assertThat(partition.endOfRead(from))
                        .as("the end of a catch-up read")
                        .isGreaterThan(from);
                recordsReadAgain += records.size();
                scheduler.caughtUp(partition.tracker, from, partition.endOfRead(from), records, now);
                reads++;
                asked = -1;
            }
        }
    }

    private void finishRunning() {
        worker.running.forEach(attempt ->
                scheduler.answered(new WorkerAnswer(attempt, WorkerAnswer.Kind.DONE, null, null, null), now));
        worker.running.clear();
    }

    boolean hasStarted(TaskRecord task) {
        return seen.contains(task);
    }

    @Override
    public boolean storeOutcome(PendingTask pending, TaskOutcome outcome) {
        return true;
    }

    @Override
    public void commitBeforeStart(Attempt attempt, OffsetTracker of) {
        throw new AssertionError("no task runs in the node");
    }

    @Override
    public void attemptEnded(Attempt attempt, String how, long startedAt, long at) {}
}
