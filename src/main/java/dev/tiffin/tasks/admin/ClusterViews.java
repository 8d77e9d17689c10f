package dev.tiffin.tasks.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.batches.MemberEndLog;
import dev.tiffin.tasks.log.ProgressTracker;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.queues.QueueRegistry;
import io.vertx.core.Future;
import java.util.List;
import java.util.TreeMap;

/** What operators see of each Kafka cluster, and what still keeps it from being stopped. */
public record ClusterViews(
        QueueRegistry queues, TaskLogRouter logs, ProgressTracker progress, MemberEndLog memberEnds) {

    public Future<List<ObjectNode>> all() {
        return queues.allWithSystemQueues().compose(byName -> {
            List<QueueSpec> all = List.copyOf(new TreeMap<>(byName).values());
            return ClusterProgress.measure(logs, progress, all)
                    .compose(clusters -> Futures.all(clusters, cluster -> view(cluster, all)));
        });
    }

    private Future<ObjectNode> view(ClusterProgress cluster, List<QueueSpec> all) {
        TaskLog log = cluster.log();
        boolean measured = log.up() && all.stream().allMatch(cluster::has);
        Future<TaskLog.SharedBacklog> shared = measured ? log.sharedBacklog() : Future.failedFuture("it is down");
        Future<Long> uncounted = shared.compose(up -> memberEnds.uncounted(log.cluster()));
        return uncounted.compose(ends -> shared).otherwiseEmpty().map(waiting -> {
            ObjectNode json = Json.object().put("name", log.cluster()).put("status", waiting != null ? "up" : "down");
            ArrayNode submitting = json.putArray("submitting");
            ArrayNode consuming = json.putArray("consuming");
            for (QueueSpec queue : all) {
                if (queue.clusters().submit().getOrDefault(log.cluster(), 0) > 0) {
                    submitting.add(queue.name());
                }
                if (logs.consumed(queue).contains(log)) {
                    consuming.add(queue.name());
                }
            }
            if (waiting == null) {
                return json;
            }
            long backlog = all.stream().mapToLong(cluster::backlog).sum();
            return json.put("backlog", backlog)
                    .put("delayed", waiting.delayed())
                    .put("dead_letters", waiting.deadLetters())
                    .put(
                            "drained",
                            submitting.isEmpty()
                                    && backlog + waiting.delayed() + waiting.deadLetters() + uncounted.result() == 0);
        });
    }
}
