package dev.tiffin.tasks.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.CommitDraft;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One partition, its scheduler and two workers, driven by a seed through every order of events, crashes included. */
final class SchedulerSimulation extends UntrackedQueueEffects {
    /** Small, so that a few tasks make backlogs. */
    private static final PartitionBuffer.BufferLimits LIMITS = new PartitionBuffer.BufferLimits(12, 2, 4, 40);

    private static final long LEASE_MS = 5000;
    private static final List<String> NAMES = List.of("a", "b", "c");

    private static final List<String> SETTINGS = List.of(
            "{}",
            "{\"reads_ahead\": true}",
            "{\"concurrency\": 2}",
            "{\"names\": {\"a\": {\"paused\": false, \"concurrency\": 1}}}",
            "{\"groups\": {\"concurrency\": 1, \"weights\": {\"g1\": 3}}}",
            "{\"groups\": {\"rate_limit\": 2, \"weights\": {}}}");

    private final SplittableRandom random;
    private final int plainTasks;
    private final int groups;
    private final int keys;
    private final int failsOneIn;
    private final List<TaskRecord> log = new ArrayList<>();
    private final List<StubWorker> workers = List.of(
            new StubWorker(Worker.Kind.BRIDGE, this::started), new StubWorker(Worker.Kind.ASYNC, this::started));
    private final List<Runnable> events = new ArrayList<>();
    private final Set<Integer> finished = new HashSet<>();
    private Set<Integer> finishedAtCommit = Set.of();
    final StoredCommits stored = new StoredCommits();
    private QueueSpec queue;
    /** A purge has deleted the records below this. */
    private int beginning;

    private TaskScheduler scheduler;
    private OffsetTracker tracker;
    private long position;
    private boolean reading;
    private long now = 1;
    private boolean confirming;
    private long confirmedUntil;
    boolean purges;
    int purgesWithLanes;
    int catchUps;
    int deferrals;
    int mostLanes;
    int commitsWithEvicted;

    SchedulerSimulation(long seed) {
        this(seed, 1_000_000);
    }

    SchedulerSimulation(long seed, int maxAttempts) {
        this(seed, maxAttempts, false);
    }

    /** With {@code flowControl}, tasks begin at some point to have priorities and groups, and the queue may have caps. */
    SchedulerSimulation(long seed, int maxAttempts, boolean flowControl) {
        this.random = new SplittableRandom(seed);
        QueueSpec plain = SampleTasks.queue(1 + random.nextInt(8), maxAttempts);
        this.queue = flowControl ? SampleTasks.patched(plain, SETTINGS.get(random.nextInt(SETTINGS.size()))) : plain;
        this.plainTasks = flowControl ? random.nextInt(3) * 40 : Integer.MAX_VALUE;
        this.groups = flowControl ? 1 + random.nextInt(6) : 1;
        this.keys = 1 + random.nextInt(random.nextBoolean() ? 12 : 60);
        this.failsOneIn = 2 + random.nextInt(3);
        restart();
    }

    void run(int steps) {
        for (int step = 0; step < steps; step++) {
            StubWorker worker = workers.get(random.nextInt(workers.size()));
            int roll = random.nextInt(100);
            if (roll < 30) {
                submit();
            } else if (roll < 45) {
                fetch();
            } else if (roll < 70) {
                answer(
                        worker,
                        random.nextInt(failsOneIn) > 0
                                ? WorkerAnswer.Kind.DONE
                                : random.nextBoolean() ? WorkerAnswer.Kind.RETRY : WorkerAnswer.Kind.RELEASE);
            } else if (roll < 85) {
                completeOne();
            } else if (roll < 89) {
                commit();
            } else if (roll < 90) {
                failToWrite();
            } else if (roll < 94) {
                scheduler.attach(
                        worker,
                        new Worker.Offer(
                                1 + random.nextInt(4),
                                Set.copyOf(NAMES.subList(random.nextInt(2), 2 + random.nextInt(2)))));
            } else if (roll < 95 && worker.kind() == Worker.Kind.BRIDGE) {
                worker.running.clear();
                scheduler.workerGone(worker, true, false, now);
            } else if (roll < 96) {
                restart();
            } else if (roll < 97 && purges) {
                purge();
            } else {
                scheduler.setPressure(new NodePressure(random.nextInt(4) == 0, false, false, random.nextInt(5) == 0));
                now += random.nextInt(3000);
            }
            pump();
        }
    }

    private void submit() {
        String name = NAMES.get(random.nextInt(3));
        String key = random.nextInt(4) == 0 ? null : "k" + random.nextInt(keys);
        if (log.size() < plainTasks) {
            append(SampleTasks.task(log.size(), name, key));
        } else {
            Priority priority = random.nextBoolean()
                    ? Priority.NORMAL
                    : List.of(Priority.values()).get(random.nextInt(3));
            int group = random.nextInt(groups);
            append(SampleTasks.task(log.size(), name, key, priority, group == 0 ? null : "g" + group));
        }
    }

    /** Where there are purges, a task's offset is the time of its submit. */
    private void append(TaskRecord task) {
        TaskRecord.History history = new TaskRecord.History(log.size(), 1, 0, 0, null);
        log.add(
                purges
                        ? new TaskRecord(
                                task.id(),
                                task.name(),
                                task.key(),
                                task.headers(),
                                task.payload(),
                                task.options(),
                                history,
                                task.flow())
                        : task);
    }

    /** A purge of all names may delete the records too. */
    private void purge() {
        int before = random.nextInt(log.size() + 1);
        boolean all = random.nextBoolean();
        purgesWithLanes +=
                tracker.checkpoint(now).backlogs().stream().anyMatch(backlog -> backlog.contents() != null) ? 1 : 0;
        queue = queue.withPurge(all ? QueueSpec.ALL_NAMES : NAMES.get(random.nextInt(3)), Instant.ofEpochMilli(before));
        scheduler.configure(queue, now);
        if (all && random.nextBoolean()) {
            beginning = Math.max(beginning, before);
            IntStream.range(0, beginning).forEach(finished::add);
        }
        // An owner learns of deleted records only from a later one.
        submit();
    }

    /** With willing workers and no more faults, everything must finish. */
    void finish() {
        workers.forEach(worker -> scheduler.attach(worker, new Worker.Offer(4, Set.of())));
        for (int round = 0;
                round < 50 * log.size() + 1000
                        && (finished.size() < log.size()
                                || tracker.unfinished() > 0
                                || tracker.checkpoint(now).offset() < log.size());
                round++) {
            pump();
            now += 100;
            pump();
            if (round % 20 == 0) {
                commit();
            }
            fetch();
            completeOne();
            workers.forEach(worker -> answer(worker, WorkerAnswer.Kind.DONE));
        }
        assertThat(finished).hasSameSizeAs(log);
        commit();
        assertThat(stored.last().offset()).isEqualTo(log.size());
    }

    private void pump() {
        scheduler.tick(now);
        scheduler.dispatch(now);
        if (tracker.awaitsConfirmation() && !confirming) {
            confirming = true;
            long askedAt = now;
            events.add(() -> {
                confirming = false;
                confirmedUntil = askedAt + LEASE_MS;
                scheduler.ownershipConfirmed(tracker, askedAt, confirmedUntil, now);
            });
        }
        if (!reading) {
            scheduler.fetchPolicy().nextCatchUp(tracker, true, now).ifPresent(from -> {
                reading = true;
                events.add(() -> {
                    long to = Math.min(log.size(), Math.max(from, beginning) + 1 + random.nextInt(30));
                    reading = false;
                    catchUps++;
                    scheduler.caughtUp(tracker, from, to, records(from, to), now);
                });
            });
        }
    }

    private void fetch() {
        if (scheduler.fetchPolicy().hasRoom(tracker)) {
            long from = Math.max(Math.max(position, beginning), tracker.nextWantedOffset());
            position = Math.min(log.size(), from + 1 + random.nextInt(20));
            scheduler.fetched(tracker, records(from, position), now);
        }
    }

    private List<FetchedTask> records(long from, long to) {
        return LongStream.range(Math.max(from, beginning), to)
                .mapToObj(offset -> new FetchedTask(offset, log.get((int) offset)))
                .toList();
    }

    private void completeOne() {
        if (!events.isEmpty()) {
            events.remove(random.nextInt(events.size())).run();
        }
    }

    private void commit() {
        int weight = tracker.weight();
        tracker.takeCommit(now).ifPresent(taken -> {
            deferrals += tracker.weight() < weight ? 1 : 0;
            stored.store(tracker, taken);
            commitsWithEvicted += stored.checkpoint().evicted().isEmpty() ? 0 : 1;
            finishedAtCommit = Set.copyOf(finished);
            // A backlog's count includes its deleted tasks, since they were never read again.
            assertThat(stored.checkpoint().unfinished(log.size()) - (log.size() - finished.size()))
                    .as("the backlog's excess")
                    .isBetween(0L, (long) beginning);
            Predicate<FetchedTask> unfinished = stored.checkpoint().unfinishedTasks();
            assertThat(records(0, log.size()).stream()
                            .filter(record -> unfinished.test(record) == finished.contains((int) record.offset())))
                    .as("tasks that the checkpoint is wrong about")
                    .isEmpty();
            mostLanes = Math.max(mostLanes, (int) stored.checkpoint().backlogs().stream()
                    .filter(backlog -> backlog.contents() != null)
                    .count());
        });
    }

    private void failToWrite() {
        tracker.takeCommit(now).ifPresent(taken -> {
            tracker.commitFailed();
            if (taken instanceof CommitDraft.AfterWrite) {
                tracker.checkpointWritten(false);
            }
        });
    }

    /** All that survives a crash is the last commit. What finished since then counts as not finished. */
    private void restart() {
        finished.retainAll(finishedAtCommit);
        IntStream.range(0, beginning).forEach(finished::add);
        workers.forEach(worker -> worker.running.clear());
        events.clear();
        reading = false;
        confirming = false;
        confirmedUntil = 0;
        unlockSuspect();
        position = 0;
        scheduler = new TaskScheduler(queue, self -> this, random.split());
        tracker = new OffsetTracker("main:0", stored.checkpoint().within(beginning, log.size()), LIMITS);
        scheduler.assign(tracker);
    }

    private void started(WorkerAttempt delivered) {
        Attempt attempt = (Attempt) delivered;
        int id = Integer.parseInt(attempt.task().id());
        String key = attempt.task().key();
        assertThat(now).as("the time of a start").isLessThan(confirmedUntil);
        assertThat(finished).as("a finished task started").doesNotContain(id);
        assertThat(queue.purged(attempt.task())).as("a purged task started").isFalse();
        assertThat(attempt.number()).as("the attempt").isBetween(1, queue.maxAttempts());
        assertThat(workers.stream().flatMap(worker -> worker.running.stream()))
                .as("what runs beside %s", attempt.task())
                .hasSizeLessThan(queue.maxInFlight())
                .noneMatch(other -> other.task().id().equals(attempt.task().id())
                        || (key != null && key.equals(other.task().key())));
        assertThat(IntStream.range(0, id)
                        .filter(earlier -> key != null
                                && key.equals(log.get(earlier).key())
                                && log.get(earlier).flow().priority()
                                        == attempt.task().flow().priority()
                                && !finished.contains(earlier)))
                .as("unfinished tasks before %s", attempt.task())
                .isEmpty();
        checkCap(queue.concurrency(), other -> true);
        checkCap(
                queue.concurrencyOf(attempt.task().name()),
                other -> other.name().equals(attempt.task().name()));
        checkCap(
                queue.groups() == null ? null : queue.groups().concurrency(),
                other -> Objects.equals(
                        other.flow().group(), attempt.task().flow().group()));
    }

    private void checkCap(Integer cap, Predicate<TaskRecord> counts) {
        if (cap != null) {
            assertThat(workers.stream()
                            .flatMap(worker -> worker.running.stream())
                            .map(WorkerAttempt::task)
                            .filter(counts))
                    .as("what runs under a cap")
                    .hasSizeLessThan(cap);
        }
    }

    @Override
    public boolean storeOutcome(PendingTask pending, TaskOutcome outcome) {
        Runnable durable = () -> {
            if (outcome instanceof TaskOutcome.Requeue) {
                append(SampleTasks.task(log.size(), pending.task.name(), null).withFlow(pending.task.flow()));
            }
            if (!(outcome instanceof TaskOutcome.RetryInPlace)) {
                finished.add((int) pending.offset);
            }
        };
        if (random.nextBoolean()) {
            durable.run();
            return true;
        }
        events.add(() -> {
            durable.run();
            scheduler.outcomeStored(pending, outcome, now);
        });
        return false;
    }

    @Override
    public void commitBeforeStart(Attempt attempt, OffsetTracker of) {
        events.add(() -> {
            commit();
            scheduler.startCleared(attempt, now);
        });
    }

    @Override
    public void attemptEnded(Attempt attempt, String how, long startedAt, long at) {
        workers.forEach(worker -> worker.running.remove(attempt));
    }

    private void answer(StubWorker worker, WorkerAnswer.Kind kind) {
        if (!worker.running.isEmpty()) {
            Duration delay = random.nextBoolean() ? null : Duration.ofMillis(random.nextInt(30_000));
            Attempt attempt = (Attempt) worker.running.remove(random.nextInt(worker.running.size()));
            scheduler.answered(new WorkerAnswer(attempt, kind, null, null, delay), now);
        }
    }
}
