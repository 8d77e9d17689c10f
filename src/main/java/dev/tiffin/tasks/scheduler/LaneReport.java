package dev.tiffin.tasks.scheduler;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.LaneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that wait on this node, as far as it has read. Those that wait out a backoff are left out.
 *
 * @param oldestDueAt about when the longest waiting task of each priority fell due
 * @param groups how many have tasks waiting or running
 */
public record LaneReport(
        Map<Priority, Long> waiting,
        Map<Priority, Long> oldestDueAt,
        int groups,
        List<GroupLoad> largestGroups,
        List<HeldBack> heldBack) {
    public static final int MAX_GROUPS = 10;

    /** The common group has no name. */
    public record GroupLoad(@Nullable String group, long waiting, int running) {}

    public enum Limit {
        QUEUE_CONCURRENCY,
        NAME_CONCURRENCY,
        GROUP_CONCURRENCY,
        GROUP_RATE
    }

    /** Each task counts under the narrowest limit that is reached. {@code name} is that of a name's cap. */
    public record HeldBack(Limit limit, @Nullable String name, long tasks) {}

    /** Adds up one report. */
    static final class Builder {
        private final Map<Priority, Long> byPriority = new EnumMap<>(Priority.class);
        private final Map<Priority, Long> oldest = new EnumMap<>(Priority.class);
        private final Map<@Nullable String, GroupLoad> byGroup = new HashMap<>();
        private final Map<Limit, Long> byLimit = new EnumMap<>(Limit.class);
        private final Map<String, Long> byCappedName = new TreeMap<>();
        private final StartLimits limits;
        private final long now;

        Builder(StartLimits limits, long now) {
            this.limits = limits;
            this.now = now;
        }

        void add(Lane lane) {
            addWaiting(lane.id, lane.allWaiting());
            LongStream.concat(
                            lane.ready.stream().limit(1).mapToLong(first -> first.task.dueAt()),
                            lane.backlogs.stream().mapToLong(LaneBacklog::dueAt))
                    .filter(known -> known > 0)
                    .forEach(dueAt -> oldest.merge(lane.id.priority(), dueAt, Math::min));
        }

        void addWaiting(LaneId lane, long tasks) {
            if (tasks <= 0) {
                return;
            }
            byPriority.merge(lane.priority(), tasks, Long::sum);
            add(new GroupLoad(lane.group(), tasks, 0));
            long freeAt = limits.groupFreeAt(lane.group(), now);
            if (freeAt > now) {
                byLimit.merge(freeAt == Long.MAX_VALUE ? Limit.GROUP_CONCURRENCY : Limit.GROUP_RATE, tasks, Long::sum);
            } else if (limits.nameIsFull(lane.name(), now)) {
                byCappedName.merge(lane.name(), tasks, Long::sum);
            } else if (limits.queueRoom(now) <= 0) {
                byLimit.merge(Limit.QUEUE_CONCURRENCY, tasks, Long::sum);
            }
        }

        void addRunning(@Nullable String group) {
            add(new GroupLoad(group, 0, 1));
        }

        private void add(GroupLoad load) {
            byGroup.merge(
                    load.group,
                    load,
                    (sum, more) -> new GroupLoad(sum.group, sum.waiting + more.waiting, sum.running + more.running));
        }

        LaneReport build() {
            List<HeldBack> heldBack = new ArrayList<>();
            byLimit.forEach((limit, tasks) -> heldBack.add(new HeldBack(limit, null, tasks)));
            byCappedName.forEach((name, tasks) -> heldBack.add(new HeldBack(Limit.NAME_CONCURRENCY, name, tasks)));
            List<GroupLoad> largest = byGroup.values().stream()
                    .sorted(Comparator.comparingLong(load -> -(load.waiting + load.running)))
                    .limit(MAX_GROUPS)
                    .toList();
            return new LaneReport(byPriority, oldest, byGroup.size(), largest, heldBack);
        }
    }
}
