package dev.tiffin.tasks.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.Priority;
import dev.tiffin.tasks.metrics.LaneTotals;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.scheduler.LaneReport;
import dev.tiffin.tasks.status.NodeQueueReport;
import java.util.List;
import java.util.Objects;

/**
 * The part of a queue's {@code stats} that says what its waiting tasks are made of.
 *
 * @param oldestAgeMillis of the whole backlog
 */
record WaitingStats(QueueSpec queue, List<NodeQueueReport> nodes, long backlog, long oldestAgeMillis) {
    private static final String WAITING = "waiting_by_priority";
    private static final String AGES = "oldest_age_ms_by_priority";

    static void putUnknown(ObjectNode stats) {
        stats.putNull(WAITING).putNull(AGES);
    }

    void put(ObjectNode stats, long now) {
        if (queue.readsAhead() && backlog > 0 && !everyPartitionIsRead()) {
            putUnknown(stats);
            return;
        }
        List<LaneReport> reports = nodes.stream()
                .map(NodeQueueReport::lanes)
                .filter(Objects::nonNull)
                .toList();
        long running = nodes.stream().mapToLong(NodeQueueReport::inFlight).sum();
        LaneTotals totals = new LaneTotals(queue, reports, backlog - running);
        ObjectNode waiting = stats.putObject(WAITING);
        ObjectNode ages = stats.putObject(AGES);
        for (Priority priority : Priority.values()) {
            long tasks = totals.waiting(priority);
            waiting.put(priority.label(), tasks);
            ages.put(
                    priority.label(),
                    tasks > 0 && reports.isEmpty() ? oldestAgeMillis : totals.ageMillis(priority, now));
        }
        if (LaneTotals.areReportedFor(queue)) {
            putGroupsAndLimits(stats, totals);
        }
    }

    private static void putGroupsAndLimits(ObjectNode stats, LaneTotals totals) {
        ArrayNode groups =
                stats.put("groups_with_work", totals.groupsWithWork()).putArray("largest_groups");
        totals.largestGroups()
                .forEach(load -> groups.addObject()
                        .put("group", load.group())
                        .put("waiting", load.waiting())
                        .put("running", load.running()));
        ArrayNode limits = stats.putArray("held_back");
        totals.heldBack()
                .forEach(held -> limits.addObject()
                        .put("limit", LaneTotals.settingOf(held.limit()))
                        .put("name", held.name())
                        .put("tasks", held.tasks()));
    }

    /** Only a partition's owner knows the priorities and groups in it. */
    private boolean everyPartitionIsRead() {
        return queue.clusters().consume().stream()
                .allMatch(cluster -> nodes.stream()
                                .filter(node -> node.lanes() != null)
                                .flatMap(node -> node.partitions().getOrDefault(cluster, List.of()).stream())
                                .distinct()
                                .count()
                        >= queue.partitions());
    }
}
