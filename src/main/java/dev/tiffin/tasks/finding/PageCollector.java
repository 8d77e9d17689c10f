package dev.tiffin.tasks.finding;

import dev.tiffin.api.Debounce;
import dev.tiffin.tasks.delay.Burst;
import dev.tiffin.tasks.model.TaskRecord;
import java.time.Clock;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gathers one page's tasks, within its bounds on count, size and time. Threads use it one after another. */
final class PageCollector {
    /** In kibibytes. */
    static final int MAX_WEIGHT = 4096;

    private static final Comparator<FoundTask> LATEST_LAST = Comparator.comparingLong(
                    (FoundTask each) -> each.task().history().token())
            .thenComparingLong(FoundTask::dueAt);

    private record Submit(String id, long token, long submittedAt) {}

    private final Predicate<FoundTask> wanted;
    private final int limit;
    private final Clock clock;
    private final long deadline;

    /** By {@link Submit}, since a task that is moving has two records for a moment, or else by debounce key. */
    private final Map<Object, FoundTask> found = new LinkedHashMap<>();

    private int weight;
    private boolean hasRead;

    PageCollector(Predicate<FoundTask> wanted, int limit, Clock clock, long budgetMillis) {
        this.wanted = wanted;
        this.limit = limit;
        this.clock = clock;
        this.deadline = clock.millis() + budgetMillis;
    }

    /** Give it every task that is read, since a debounced one replaces an earlier one even if it isn't wanted itself. */
    void offer(FoundTask candidate) {
        TaskRecord task = candidate.task();
        Debounce debounce = task.flow().debounce();
        boolean isWanted = wanted.test(candidate);
        if (!isWanted && debounce == null) {
            return;
        }
        Object identity = debounce != null && !ranksOutOfOrder(candidate, found.get(debounce.key()))
                ? debounce.key()
                : new Submit(task.id(), task.history().token(), task.history().submittedAt());
        FoundTask earlier = found.get(identity);
        if (earlier != null && LATEST_LAST.compare(candidate, earlier) < 0) {
            return;
        }
        if (earlier != null) {
            weight -= earlier.task().weight();
            found.remove(identity);
        }
        if (isWanted) {
            weight += task.weight();
            found.put(identity, candidate);
        }
    }

    /** Then neither hides the other: the first to be submitted runs if they are one burst, and both run if not. */
    private static boolean ranksOutOfOrder(FoundTask one, @Nullable FoundTask other) {
        if (other == null) {
            return false;
        }
        return LATEST_LAST.compare(one, other) < 0
                ? Burst.outranks(one.task(), other.task())
                : Burst.outranks(other.task(), one.task());
    }

    boolean hasRoom() {
        return found.size() < limit && weight < MAX_WEIGHT;
    }

    /** Ask before each read. The first is always allowed, so that every page gets further. */
    boolean mayRead() {
        boolean allowed = hasRoom() && (!hasRead || clock.millis() < deadline);
        hasRead = true;
        return allowed;
    }

    List<FoundTask> tasks() {
        return List.copyOf(found.values());
    }
}
