package dev.tiffin.tasks.metrics;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.scheduler.LaneReport;
import dev.tiffin.tasks.scheduler.LaneReport.GroupLoad;
import dev.tiffin.tasks.scheduler.LaneReport.HeldBack;
import dev.tiffin.tasks.scheduler.LaneReport.Limit;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a queue's waiting tasks are made of, added up from the reports of their owners. It belongs to one thread. */
public final class LaneTotals {
    private static final int SHOWN_GROUPS = 10;
    private static final int SHOWN_LIMITS = 20;

    private record NamedLimit(Limit limit, @Nullable String name) {}

    private final Map<Priority, Long> waiting = new EnumMap<>(Priority.class);
    private final Map<Priority, Long> oldestDueAt = new EnumMap<>(Priority.class);
    private final Map<Optional<String>, GroupLoad> groups = new LinkedHashMap<>();
    private final Map<NamedLimit, Long> heldBack = new LinkedHashMap<>();
    private int groupsOnOneNode;

    /** Whether the queue's owners report on their lanes. For any other queue the report would only cost writes. */
    public static boolean areReportedFor(QueueSpec queue) {
        return queue.readsAhead() || queue.hasOneOwner();
    }

    /** @param notRunning the backlog of the reports' partitions, less the tasks that run */
    public LaneTotals(QueueSpec queue, Collection<LaneReport> reports, long notRunning) {
        reports.forEach(this::add);
        long read = waiting();
        // The backlog is older than the reports, and an owner that has nothing waiting has left nothing unread.
        if (!queue.readsAhead() && notRunning > read && (read > 0 || reports.isEmpty())) {
            addUnread(notRunning - read);
        }
    }

    private void add(LaneReport report) {
        report.waiting().forEach((priority, tasks) -> waiting.merge(priority, tasks, Long::sum));
        report.oldestDueAt().forEach((priority, dueAt) -> oldestDueAt.merge(priority, dueAt, Math::min));
        report.largestGroups().forEach(this::add);
        report.heldBack()
                .forEach(held -> heldBack.merge(new NamedLimit(held.limit(), held.name()), held.tasks(), Long::sum));
        groupsOnOneNode = Math.max(groupsOnOneNode, report.groups());
    }

    private void add(GroupLoad load) {
        groups.merge(
                Optional.ofNullable(load.group()),
                load,
                (one, other) ->
                        new GroupLoad(one.group(), one.waiting() + other.waiting(), one.running() + other.running()));
    }

    /** They are all normal and in the common group, so any limit but a name's holds them back as it does those ahead. */
    private void addUnread(long tasks) {
        waiting.merge(Priority.NORMAL, tasks, Long::sum);
        add(new GroupLoad(null, tasks, 0));
        heldBack.keySet().stream()
                .filter(held -> held.limit() != Limit.NAME_CONCURRENCY)
                .findFirst()
                .ifPresent(held -> heldBack.merge(held, tasks, Long::sum));
    }

    long waiting() {
        return waiting.values().stream().mapToLong(Long::longValue).sum();
    }

    public long waiting(Priority priority) {
        return waiting.getOrDefault(priority, 0L);
    }

    /** How long the first waiting task of this priority has been due, or 0. */
    public long ageMillis(Priority priority, long now) {
        return Math.max(0, now - oldestDueAt.getOrDefault(priority, now));
    }

    /** At least this many have work. Nodes count theirs without naming them, and may count the same ones. */
    public int groupsWithWork() {
        return Math.max(groupsOnOneNode, groups.size());
    }

    /** The largest first. */
    public List<GroupLoad> largestGroups() {
        return groups.values().stream()
                .sorted(Comparator.comparingLong(GroupLoad::waiting).reversed())
                .limit(SHOWN_GROUPS)
                .toList();
    }

    /** The limits that hold back the most, in that order. */
    public List<HeldBack> heldBack() {
        return heldBack.entrySet().stream()
                .map(held -> new HeldBack(held.getKey().limit(), held.getKey().name(), held.getValue()))
                .sorted(Comparator.comparingLong(HeldBack::tasks).reversed())
                .limit(SHOWN_LIMITS)
                .toList();
    }

    long heldBack(Limit limit) {
        return heldBack.entrySet().stream()
                .filter(held -> held.getKey().limit() == limit)
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** The setting that one would raise. */
    public static String settingOf(Limit limit) {
        return switch (limit) {
            case QUEUE_CONCURRENCY -> "concurrency";
            case NAME_CONCURRENCY -> "names.concurrency";
            case GROUP_CONCURRENCY -> "groups.concurrency";
            case GROUP_RATE -> "groups.rate_limit";
        };
    }
}
