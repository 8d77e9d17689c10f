package dev.tiffin.tasks.delay;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Debounce;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the last task of each key for one partition of the debounce topic, and says what must be done with each record. It
 * goes by when tasks came, so a reader that is behind finds the same bursts. It belongs to the relay's thread.
 */
public final class DebounceBuffer {
    /** The next owner reads again from the oldest burst in memory, so none stays for much longer than this. */
    static final long MAX_HOLD_MS = 60_000;

    /** A burst with a longer wait stays this long, so that a busy key costs few writes to the store. */
    static final long LONG_WAIT_HOLD_MS = 2000;

    private static final long SWEEP_EVERY_MS = 250;

    /** Bursts past {@code maxWeight} are spilled. {@code reorderMillis} is as for {@link Burst#supersedes}. */
    public record Limits(int maxWeight, long reorderMillis) {}

    private record Key(String queueId, String debounceKey) {}

    /** An unfinished record. The next owner must read from {@code readFrom} to make the same of it. */
    private record Entry(Key key, TaskRecord task, long offset, long readFrom, long dueAt, int weight) {}

    /** {@code finished} is for one that an earlier owner has passed on. It is held only to supersede others again. */
    private record Held(Entry entry, Burst burst, boolean finished) {}

    private static final Comparator<Entry> BY_DUE_TIME =
            Comparator.comparingLong(Entry::dueAt).thenComparingLong(Entry::offset);

    private final Limits limits;
    private final DebouncePosition lastOwner;
    private final Map<Key, Held> held = new HashMap<>();
    private final NavigableSet<Entry> heldByDueTime = new TreeSet<>(BY_DUE_TIME);
    private final NavigableSet<Entry> leavingByDueTime = new TreeSet<>(BY_DUE_TIME);
    private final NavigableSet<Entry> unfinished =
            new TreeSet<>(Comparator.comparingLong(Entry::readFrom).thenComparingLong(Entry::offset));
    private final IdentityHashMap<DebounceStep, Entry> leaving = new IdentityHashMap<>();
    /** A key has one step under way at most. The others wait here. */
    private final Map<Key, Deque<DebounceStep>> nextSteps = new HashMap<>();

    private List<DebounceStep> ready = new ArrayList<>();
    private long frontier = -1;
    private long readThrough;
    private long lastReleasedDueAt;
    private long sweepAt;
    private int heldWeight;
    private int leavingWeight;

    public DebounceBuffer(Limits limits, @Nullable OffsetCommit last) {
        this.limits = limits;
        this.lastOwner = DebouncePosition.in(last);
    }

    public void add(String queueId, TaskRecord task, Burst.Arrival arrival, long now) {
        long offset = arrival.offset();
        frontier = offset + 1;
        readThrough = Math.max(readThrough, Math.min(arrival.storedAt(), now));
        Debounce debounce = task.flow().debounce();
        Key key = new Key(queueId, debounce == null ? "" : debounce.key());
        Held before = held.get(key);
        if (before != null) {
            unhold(before);
        }
        if (debounce == null || task.options().dueAt() != null) {
            // Only the store knows whether the burst in memory supersedes a spilled task, so that burst goes first.
            if (before != null) {
                leave(before, readThrough);
            }
            start(
                    new Entry(key, task, offset, offset, task.dueAt(), task.weight()),
                    new DebounceStep.Return(queueId, task));
            return;
        }
        // Of the node's clock and the broker's, one that is slow makes no task early, and one that is fast none late.
        long latestCameAt = Math.max(arrival.storedAt(), task.history().submittedAt());
        Burst burst = Burst.of(task, debounce, arrival, Math.min(latestCameAt, now));
        boolean finished =
                lastOwner.finished(offset, latestCameAt + debounce.quiet().toMillis());
        long readFrom = offset;
        if (before != null && burst.supersedes(before.burst, limits.reorderMillis)) {
            supersede(before, task, offset);
            burst = burst.continuing(before.burst, debounce.maxWait());
            readFrom = debounce.maxWait() == null ? offset : before.entry.readFrom;
        } else if (before != null && before.burst.supersedes(burst, limits.reorderMillis)) {
            Entry entry = new Entry(key, task, offset, offset, burst.dueAt(), task.weight());
            supersede(new Held(entry, burst, finished), before.entry.task, offset);
            hold(before);
            return;
        } else if (before != null) {
            leave(before, Math.max(readThrough, burst.firstAt()));
        }
        hold(new Held(new Entry(key, task, offset, readFrom, burst.dueAt(), task.weight()), burst, finished));
    }

    private void supersede(Held loser, TaskRecord winner, long atOffset) {
        TaskRecord task = loser.entry.task;
        // An earlier owner has counted it, but may not have stored its status.
        boolean ended = loser.finished || (atOffset < lastOwner.frontier() && !task.tracked());
        if (!ended && !loser.burst.last().is(winner)) {
            DebounceStep step = new DebounceStep.Supersede(loser.entry.key.queueId, task, winner.id());
            track(loser.entry, step);
            ready.add(step);
        }
    }

    /** Every task that came before this time has been added. */
    public void caughtUp(long time) {
        readThrough = Math.max(readThrough, time);
    }

    /**
     * Lets go of the bursts that are due, or that must wait elsewhere.
     *
     * @param moved given a queue's id and a debounce key, whether their tasks now go to another cluster
     */
    public void release(BiPredicate<String, String> moved, long now) {
        while (!heldByDueTime.isEmpty() && heldByDueTime.first().dueAt <= readThrough) {
            lastReleasedDueAt = Math.max(lastReleasedDueAt, heldByDueTime.first().dueAt);
            letGo(heldByDueTime.first());
        }
        while (heldWeight > limits.maxWeight) {
            letGo(heldByDueTime.last());
        }
        if (now >= sweepAt) {
            sweepAt = now + SWEEP_EVERY_MS;
            held.values().stream()
                    .filter(each ->
                            isHeldTooLong(each) || moved.test(each.entry.key.queueId, each.entry.key.debounceKey))
                    .map(Held::entry)
                    .toList()
                    .forEach(this::letGo);
        }
    }

    private boolean isHeldTooLong(Held each) {
        long age = readThrough - each.burst.firstAt();
        return each.burst.dueAt() - readThrough > MAX_HOLD_MS
                ? age >= LONG_WAIT_HOLD_MS
                : age >= MAX_HOLD_MS && each.entry.readFrom < each.entry.offset;
    }

    /** When {@link #release} next has something to look at. */
    public long nextAt() {
        return held.isEmpty() ? Long.MAX_VALUE : Math.min(sweepAt, heldByDueTime.first().dueAt);
    }

    private void hold(Held burst) {
        held.put(burst.entry.key, burst);
        heldByDueTime.add(burst.entry);
        unfinished.add(burst.entry);
        heldWeight += burst.entry.weight;
    }

    private void unhold(Held burst) {
        held.remove(burst.entry.key);
        heldByDueTime.remove(burst.entry);
        unfinished.remove(burst.entry);
        heldWeight -= burst.entry.weight;
    }

    private void letGo(Entry entry) {
        Held burst = requireNonNull(held.get(entry.key));
        unhold(burst);
        leave(burst, readThrough);
    }

    private void leave(Held burst, long through) {
        Entry entry = burst.entry;
        if (!burst.finished) {
            start(entry, new DebounceStep.Leave(entry.key.queueId, entry.task, burst.burst, through));
        }
    }

    private void start(Entry entry, DebounceStep step) {
        track(entry, step);
        Deque<DebounceStep> next = nextSteps.get(entry.key);
        if (next == null) {
            nextSteps.put(entry.key, new ArrayDeque<>(0));
            ready.add(step);
        } else {
            next.add(step);
        }
    }

    private void track(Entry entry, DebounceStep step) {
        leaving.put(step, entry);
        leavingByDueTime.add(entry);
        unfinished.add(entry);
        leavingWeight += entry.weight;
    }

    /** The steps that may now be taken, in any order. Each ends with {@link #finished}. */
    public List<DebounceStep> takeReady() {
        List<DebounceStep> taken = ready;
        ready = new ArrayList<>();
        return taken;
    }

    public void finished(DebounceStep step) {
        Entry entry = requireNonNull(leaving.remove(step));
        leavingByDueTime.remove(entry);
        unfinished.remove(entry);
        leavingWeight -= entry.weight;
        if (!(step instanceof DebounceStep.Supersede)) {
            DebounceStep next = requireNonNull(nextSteps.get(entry.key)).poll();
            if (next == null) {
                nextSteps.remove(entry.key);
            } else {
                ready.add(next);
            }
        }
    }

    /** So it holds about twice its {@code maxWeight} at most. */
    public boolean wantsRecords() {
        return leavingWeight < limits.maxWeight;
    }

    public boolean hasRead(long offset) {
        return offset < frontier;
    }

    /** Empty until it has read all that the last owner had. */
    public Optional<OffsetCommit> commit() {
        if (frontier < lastOwner.frontier()) {
            return Optional.empty();
        }
        long through = Math.max(lastReleasedDueAt, lastOwner.finishedThrough());
        for (NavigableSet<Entry> some : List.of(heldByDueTime, leavingByDueTime)) {
            through = some.isEmpty() ? through : Math.min(through, some.first().dueAt - 1);
        }
        long offset = unfinished.isEmpty() ? frontier : unfinished.first().readFrom;
        return Optional.of(new DebouncePosition(frontier, through).commit(offset));
    }
}
