package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.scheduler.ReadyLanes.FirstOfName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue's tasks that are first in their keys' order but not running: ready, asleep, or set aside for a moment. */
final class WaitingTasks {
    private final ReadyLanes ready;
    /** Ready too, but they were running in crashes, so each must run apart from the others. */
    private final List<PendingTask> suspects = new ArrayList<>();

    private final PriorityQueue<PendingTask> sleeping =
            new PriorityQueue<>(Comparator.comparingLong(pending -> pending.notBefore));
    /** Ready too, once the broker confirms that their partitions are still this node's. */
    private final Map<OffsetTracker, List<PendingTask>> unconfirmed = new HashMap<>();
    /** Ready too, once the task that has their key at another priority stops running. */
    private final Map<String, List<PendingTask>> byRunningKey = new HashMap<>();

    private long nextRank;

    WaitingTasks(ReadyLanes ready) {
        this.ready = ready;
    }

    void add(PendingTask pending, long now) {
        if (pending.notBefore > now) {
            pending.tracker.setState(pending, PendingTask.State.SLEEPING);
            sleeping.add(pending);
            return;
        }
        pending.rank = nextRank++;
        pending.readyAt = now;
        makeReady(pending, false);
    }

    private void makeReady(PendingTask pending, boolean first) {
        pending.tracker.setState(pending, PendingTask.State.READY);
        if (pending.tracker.draining()) {
            return;
        }
        if (RetryPolicy.runsApart(pending.crashes)) {
            suspects.add(pending);
        } else {
            ready.add(pending, first);
        }
    }

    /** The task waits outside its lane, so that it doesn't hold up that lane's tasks from another cluster. */
    void awaitConfirmation(PendingTask pending) {
        unconfirmed
                .computeIfAbsent(pending.tracker, tracker -> new ArrayList<>())
                .add(pending);
    }

    void confirmed(OffsetTracker tracker) {
        putBack(unconfirmed.remove(tracker));
    }

    void awaitKey(PendingTask pending, String key) {
        byRunningKey.computeIfAbsent(key, any -> new ArrayList<>(1)).add(pending);
    }

    /** Frees what waited for the task's key, or for room in its group. */
    void stoppedRunning(PendingTask pending, long now) {
        if (!byRunningKey.isEmpty() && pending.task.key() != null) {
            putBack(byRunningKey.remove(pending.task.key()));
        }
        releaseGroup(pending.task.flow().group(), now);
    }

    void releaseGroup(@Nullable String group, long now) {
        ready.releaseGroup(group, now);
    }

    void releaseGroups(long now) {
        ready.releaseGroups(now);
    }

    private void putBack(@Nullable List<PendingTask> tasks) {
        if (tasks != null) {
            for (int last = tasks.size() - 1; last >= 0; last--) {
                putBack(tasks.get(last));
            }
        }
    }

    /** For a task that was taken but could not start. It keeps its place, and its claim on the next credit. */
    void putBack(PendingTask pending) {
        makeReady(pending, true);
    }

    void wake(long now) {
        while (!sleeping.isEmpty() && sleeping.peek().notBefore <= now) {
            add(sleeping.remove(), now);
        }
    }

    /** Offers the suspects, and then the other ready tasks in their order. */
    void offer(Function<PendingTask, StartResult> start, long now) {
        for (PendingTask suspect : List.copyOf(suspects)) {
            StartResult result = start.apply(suspect);
            if (result == StartResult.STARTED || result == StartResult.SET_ASIDE) {
                suspects.remove(suspect);
            }
        }
        ready.offer(start, now);
    }

    /** Each suspect, and the next task of each name. */
    List<FirstOfName> firsts() {
        List<FirstOfName> firsts = ready.firsts();
        suspects.forEach(suspect -> firsts.add(new FirstOfName(suspect, 1, suspect.readyAt)));
        return firsts;
    }

    /** Takes out the tasks that match, and returns them. */
    List<PendingTask> remove(Predicate<PendingTask> which) {
        List<PendingTask> removed = all().filter(which).toList();
        if (!removed.isEmpty()) {
            ready.removeIf(which);
            suspects.removeIf(which);
            sleeping.removeIf(which);
            for (Map<?, List<PendingTask>> setAside : List.of(unconfirmed, byRunningKey)) {
                setAside.values().forEach(tasks -> tasks.removeIf(which));
                setAside.values().removeIf(List::isEmpty);
            }
        }
        return removed;
    }

    private Stream<PendingTask> all() {
        Stream<PendingTask> others = Stream.of(
                        unconfirmed.values(), byRunningKey.values(), List.of(suspects), List.of(sleeping))
                .flatMap(Collection::stream)
                .flatMap(Collection::stream);
        return Stream.concat(ready.tasks(), others);
    }

    Stream<PendingTask> asleep() {
        return sleeping.stream();
    }

    /** As {@link ReadyLanes#names}. */
    Set<String> readyNames() {
        return ready.names();
    }

    int readyWeight() {
        return ready.weight();
    }

    boolean isEmpty() {
        return ready.weight() == 0
                && suspects.isEmpty()
                && sleeping.isEmpty()
                && unconfirmed.isEmpty()
                && byRunningKey.isEmpty();
    }
}
