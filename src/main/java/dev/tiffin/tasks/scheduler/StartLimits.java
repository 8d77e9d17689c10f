package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.QueueSpec.GroupRules;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds a queue's starts to its {@code concurrency} settings, and to each group's rate. */
final class StartLimits {
    /** Starts are looked at only so often, so a group may make up for this long. */
    private static final double LATENESS_MS = 50;

    private final Map<String, Integer> runningByName = new HashMap<>();
    private final Map<@Nullable String, Integer> runningByGroup = new HashMap<>();
    /** In the order of the groups' last starts. */
    private final Map<@Nullable String, Double> nextStartByGroup = new LinkedHashMap<>();

    private QueueSpec queue;
    private int running;

    StartLimits(QueueSpec queue) {
        this.queue = queue;
    }

    void configure(QueueSpec next, List<TaskRecord> runningTasks) {
        queue = next;
        running = 0;
        runningByName.clear();
        runningByGroup.clear();
        runningTasks.forEach(task -> count(task, 1));
    }

    /** How many more tasks the queue's own cap allows. */
    int queueRoom(long now) {
        return queue.concurrency() == null ? Integer.MAX_VALUE : queue.concurrency() - running;
    }

    boolean capsName(String name) {
        return queue.concurrencyOf(name) != null;
    }

    boolean nameIsFull(String name, long now) {
        Integer cap = queue.concurrencyOf(name);
        return cap != null && runningByName.getOrDefault(name, 0) >= cap;
    }

    /** When the group may next start a task: {@code now} or before, later under its rate, or never while it is at its cap. */
    long groupFreeAt(@Nullable String group, long now) {
        GroupRules rules = queue.groups();
        if (rules == null) {
            return now;
        }
        if (rules.concurrency() != null && runningByGroup.getOrDefault(group, 0) >= rules.concurrency()) {
            return Long.MAX_VALUE;
        }
        return rules.rateLimit() == null ? now : (long) Math.ceil(nextStartByGroup.getOrDefault(group, 0.0));
    }

    void started(TaskRecord task, long now) {
        count(task, 1);
        GroupRules rules = queue.groups();
        if (rules != null && rules.rateLimit() != null) {
            Double due = nextStartByGroup.remove(task.flow().group());
            double from = due == null ? now : Math.max(due, now - LATENESS_MS);
            nextStartByGroup.put(
                    task.flow().group(), from + 1000 / rules.rateLimit().doubleValue());
            var oldest = nextStartByGroup.values().iterator();
            while (oldest.next() < now - LATENESS_MS) {
                oldest.remove();
            }
        }
    }

    void ended(TaskRecord task) {
        count(task, -1);
    }

    private void count(TaskRecord task, int change) {
        running += change;
        if (capsName(task.name())) {
            runningByName.merge(task.name(), change, StartLimits::sumOrNone);
        }
        if (queue.groups() != null) {
            runningByGroup.merge(task.flow().group(), change, StartLimits::sumOrNone);
        }
    }

    private static @Nullable Integer sumOrNone(int count, int change) {
        return count + change == 0 ? null : count + change;
    }
}
