package dev.tiffin.tasks.status;

import dev.tiffin.tasks.scheduler.LaneReport;
import dev.tiffin.tasks.scheduler.SchedulerView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one node is doing for one queue.
 *
 * @param attached how many workers it has, of which {@code workers} may list only some
 * @param partitions the ones that it owns, by cluster
 * @param uncovered task names that wait there with no worker
 * @param lanes null if it reads none of the queue, if the queue has no priority, group or cap, or if the node is older
 */
public record NodeQueueReport(
        String node,
        int inFlight,
        int attached,
        List<SchedulerView.AttachedWorker> workers,
        List<SchedulerView.RunningTask> running,
        Map<String, List<Integer>> partitions,
        List<String> uncovered,
        boolean stalled,
        @Nullable LaneReport lanes) {

    public static NodeQueueReport idle(String node) {
        return new NodeQueueReport(node, 0, 0, List.of(), List.of(), Map.of(), List.of(), false, null);
    }
}
