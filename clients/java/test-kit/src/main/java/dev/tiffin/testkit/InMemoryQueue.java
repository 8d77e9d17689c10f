package dev.tiffin.testkit;

import dev.tiffin.api.Debounce;
import dev.tiffin.platform.coordination.rate.PermitGrant;
import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.finding.FoundTask;
import dev.tiffin.tasks.finding.TaskRef;
import dev.tiffin.tasks.finding.WaitingState;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.scheduler.Attempt;
import dev.tiffin.tasks.scheduler.OffsetTracker;
import dev.tiffin.tasks.scheduler.PendingTask;
import dev.tiffin.tasks.scheduler.SchedulerEffects;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue that the node's own scheduler runs, with a list in place of Kafka. Guarded by the kit's lock. */
final class InMemoryQueue implements SchedulerEffects {
    private static final int RECORDS_PER_FETCH = 500;

    private final Clock clock;
    private final TaskScheduler scheduler;
    private final OffsetTracker partition = new OffsetTracker("memory:0", Checkpoint.at(0), 1);
    private final InMemoryStatuses statuses;
    private final List<FetchedTask> log = new ArrayList<>();
    private final InMemoryDelays delays = new InMemoryDelays();
    /** By submit token, as is {@link #cancelled}. */
    private final NavigableMap<Long, FoundTask> unfinished = new TreeMap<>();

    private final Set<Long> cancelled = new HashSet<>();
    private final BiConsumer<TaskRecord, TaskOutcome> onEnd;
    /** When the retries that hold their place in the log are due. */
    private final NavigableSet<Long> retryTimes = new TreeSet<>();
    /** The store's answers, which the scheduler must not get inside the call that asks for them. */
    private final Deque<Runnable> answers = new ArrayDeque<>();

    private final List<TaskRecord> deadLetters = new ArrayList<>();

    InMemoryQueue(QueueSpec spec, Clock clock, Duration retention, BiConsumer<TaskRecord, TaskOutcome> onEnd) {
        this.onEnd = onEnd;
        this.clock = clock;
        this.statuses = new InMemoryStatuses(clock, retention);
        // With no jitter, a test knows when each retry is due.
        this.scheduler = new TaskScheduler(spec, self -> this, () -> 0);
        scheduler.assign(partition);
        scheduler.ownershipConfirmed(partition, clock.millis(), Long.MAX_VALUE, clock.millis());
    }

    QueueSpec spec() {
        return scheduler.queue();
    }

    TaskScheduler scheduler() {
        return scheduler;
    }

    InMemoryStatuses statuses() {
        return statuses;
    }

    List<TaskRecord> deadLetters() {
        return List.copyOf(deadLetters);
    }

    /** The tasks that have not ended, from this submit token on. */
    Stream<FoundTask> unfinishedAfter(long token) {
        return unfinished.tailMap(token, false).values().stream();
    }

    void submit(TaskRecord given) {
        if (given.flow().hasPriorityOrGroup() && !spec().readsAhead()) {
            scheduler.configure(spec().readingAhead(), clock.millis());
        }
        TaskRecord task = statuses.recordSubmit(spec(), given);
        Debounce debounce = task.flow().debounce();
        if (debounce == null) {
            store(task);
            return;
        }
        InMemoryDelays.Debounced debounced = delays.addDebounced(task, debounce, clock.millis());
        list(task, null, debounced.dueAt());
        debounced
                .superseded()
                .ifPresent(loser -> end(
                        loser,
                        TaskOutcome.Dropped.supersededBy(debounced.survivor().id())));
    }

    private void store(TaskRecord task) {
        if (task.dueAt() > clock.millis()) {
            delays.add(task, task.dueAt());
            list(task, null, task.dueAt());
        } else {
            list(task, partition.ref(log.size()), task.dueAt());
            log.add(new FetchedTask(log.size(), task));
        }
    }

    private void list(TaskRecord task, @Nullable String placeInLog, long dueAt) {
        unfinished.put(
                task.history().token(),
                new FoundTask(
                        task, TaskRef.of(task, 0, 0), placeInLog, task.history().failures(), dueAt));
    }

    void cancel(FoundTask found) {
        TaskRecord task = found.task();
        if (found.state() == WaitingState.SCHEDULED) {
            delays.remove(task);
            end(task, TaskOutcome.Dropped.CANCELLED);
            return;
        }
        // The scheduler may not have read it yet.
        cancelled.add(task.history().token());
        unfinished.remove(task.history().token());
        statuses.recordOutcome(spec(), task, TaskOutcome.Dropped.CANCELLED);
        scheduler.withdraw(task.id(), this::outcomeIfWithdrawn, clock.millis());
    }

    void runNow(FoundTask found) {
        TaskRecord task = found.task();
        if (found.state() == WaitingState.SCHEDULED) {
            delays.remove(task);
            TaskRecord due = task.withDueAt(clock.instant());
            statuses.recordOutcome(spec(), task, new TaskOutcome.Requeue(due));
            store(due);
        } else if (found.dueAt() > clock.millis()) {
            scheduler.retryNow(task.id(), found.runningRef(), clock.millis());
        }
    }

    /** The next time at which a task becomes due, if any will. */
    Stream<Long> nextDueTime() {
        return Stream.concat(delays.nextDueTime().stream(), Stream.ofNullable(retryTimes.higher(clock.millis())));
    }

    /** Does all that is due: it ends overdue attempts, and hands tasks to the workers that have a credit. */
    void dispatch() {
        long now = clock.millis();
        for (TaskRecord due : delays.takeDue(now)) {
            store(due.flow().debounce() == null ? due : due.released(clock.instant()));
        }
        // A task that should start first may lie at the log's end.
        while (spec().readsAhead() && partition.nextWantedOffset() < log.size()) {
            scheduler.fetched(partition, read(partition.nextWantedOffset()), now);
        }
        scheduler.tick(now);
        do {
            while (!answers.isEmpty()) {
                answers.remove().run();
            }
            scheduler.dispatch(now);
        } while (!answers.isEmpty() || fetch(now));
    }

    /** Returns whether the scheduler wanted any records. */
    private boolean fetch(long now) {
        scheduler.chooseBacklogsToRead(now);
        OptionalLong again = scheduler.fetchPolicy().nextCatchUp(partition, true, now);
        if (again.isPresent()) {
            List<FetchedTask> records = read(again.getAsLong());
            scheduler.caughtUp(partition, again.getAsLong(), again.getAsLong() + records.size(), records, now);
            return true;
        }
        List<FetchedTask> records = read(partition.nextWantedOffset());
        scheduler.fetched(partition, records, now);
        return !records.isEmpty();
    }

    private List<FetchedTask> read(long from) {
        return List.copyOf(log.subList((int) from, (int) Math.min(log.size(), from + RECORDS_PER_FETCH)));
    }

    @Override
    public void checkMayStart(Attempt attempt) {
        answers.add(() -> statuses.recordStart(spec(), attempt.task(), attempt.number())
                .ifPresentOrElse(
                        refusal -> scheduler.startRefused(attempt, refusal, clock.millis()),
                        () -> scheduler.startCleared(attempt, clock.millis())));
    }

    @Override
    public void commitBeforeStart(Attempt attempt, OffsetTracker tracker) {
        answers.add(() -> scheduler.startCleared(attempt, clock.millis()));
    }

    @Override
    public boolean storeOutcome(PendingTask pending, TaskOutcome outcome) {
        TaskRecord task = pending.task();
        if (outcome.ends()) {
            end(task, outcome);
            return true;
        }
        statuses.recordOutcome(spec(), task, outcome);
        if (outcome instanceof TaskOutcome.Requeue requeue) {
            store(requeue.task());
        } else if (outcome instanceof TaskOutcome.RetryInPlace retry) {
            retryTimes.add(retry.until());
            unfinished.computeIfPresent(
                    task.history().token(),
                    (token, was) ->
                            new FoundTask(task, was.ref(), was.runningRef(), pending.failures(), retry.until()));
        }
        return true;
    }

    private void end(TaskRecord task, TaskOutcome outcome) {
        unfinished.remove(task.history().token());
        cancelled.remove(task.history().token());
        statuses.recordOutcome(spec(), task, outcome);
        if (outcome instanceof TaskOutcome.Dead dead) {
            deadLetters.add(dead.task());
        }
        onEnd.accept(task, outcome);
    }

    @Override
    public @Nullable TaskOutcome outcomeIfWithdrawn(TaskRecord task) {
        return cancelled.contains(task.history().token()) ? TaskOutcome.Dropped.CANCELLED : null;
    }

    @Override
    public void reservePermits(String name, double rate, Consumer<PermitGrant> granted) {
        throw new IllegalStateException("an in-memory queue has no rate limit");
    }

    @Override
    public void attemptEnded(Attempt attempt, String how, long startedAt, long now) {}

    @Override
    public boolean tryLockSuspect() {
        return true;
    }

    @Override
    public void unlockSuspect() {}
}
