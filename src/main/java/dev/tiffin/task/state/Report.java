package dev.tiffin.task.state;

import dev.tiffin.task.core.Survey;
import java.util.List;
import java.util.Map;

/**
 * What one node is doing for one queue.
 *
 * @param attached how many workers it has, of which {@code workers} may list only some
 * @param partitions the ones that it owns, by cluster
 * @param uncovered task names that wait there with no worker
 */
public record Report(
        String node,
        int inFlight,
        int attached,
        List<Survey.Attached> workers,
        List<Survey.Running> running,
        Map<String, List<Integer>> partitions,
        List<String> uncovered,
        boolean stalled) {

    public static Report idle(String node) {
        return new Report(node, 0, 0, List.of(), List.of(), Map.of(), List.of(), false);
    }
}
