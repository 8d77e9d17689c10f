package dev.tiffin.testkit;

import dev.tiffin.api.Debounce;
import dev.tiffin.tasks.delay.Burst;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** One queue's tasks that wait for their time, or for the end of their burst. Guarded by the kit's lock. */
final class InMemoryDelays {
    private record Delayed(TaskRecord task, long dueAt, long arrival) {}

    private record OpenBurst(TaskRecord last, Burst burst) {}

    /** When a debounced task is due, and which task it has superseded. That may be the task itself. */
    record Debounced(long dueAt, Optional<TaskRecord> superseded, TaskRecord survivor) {}

    private final NavigableSet<Delayed> byDueTime =
            new TreeSet<>(Comparator.comparingLong(Delayed::dueAt).thenComparingLong(Delayed::arrival));
    private final Map<Long, Delayed> byToken = new HashMap<>();
    private final Map<String, OpenBurst> bursts = new HashMap<>();
    private long arrivals;

    void add(TaskRecord task, long dueAt) {
        Delayed delayed = new Delayed(task, dueAt, arrivals++);
        byDueTime.add(delayed);
        byToken.put(task.history().token(), delayed);
    }

    Debounced addDebounced(TaskRecord task, Debounce debounce, long now) {
        Burst burst = Burst.of(task, debounce, new Burst.Arrival("memory", arrivals, now), now);
        OpenBurst before = bursts.get(debounce.key());
        if (before != null && before.burst.supersedes(burst, 0)) {
            return new Debounced(burst.dueAt(), Optional.of(task), before.last);
        }
        Optional<TaskRecord> superseded = Optional.empty();
        if (before != null && burst.supersedes(before.burst, 0)) {
            remove(before.last);
            superseded = Optional.of(before.last);
            burst = burst.continuing(before.burst, debounce.maxWait());
        }
        bursts.put(debounce.key(), new OpenBurst(task, burst));
        add(task, burst.dueAt());
        return new Debounced(burst.dueAt(), superseded, task);
    }

    void remove(TaskRecord task) {
        Delayed delayed = byToken.remove(task.history().token());
        Debounce debounce = task.flow().debounce();
        if (debounce != null) {
            bursts.computeIfPresent(
                    debounce.key(), (key, open) -> open.burst.last().is(task) ? null : open);
        }
        if (delayed != null) {
            byDueTime.remove(delayed);
        }
    }

    List<TaskRecord> takeDue(long now) {
        List<TaskRecord> due = new ArrayList<>();
        while (!byDueTime.isEmpty() && byDueTime.first().dueAt <= now) {
            due.add(byDueTime.first().task);
            remove(byDueTime.first().task);
        }
        return due;
    }

    Optional<Long> nextDueTime() {
        return byDueTime.stream().findFirst().map(Delayed::dueAt);
    }
}
