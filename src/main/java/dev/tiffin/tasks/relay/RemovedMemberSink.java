package dev.tiffin.tasks.relay;

import dev.tiffin.tasks.batches.MemberEndWriter;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.queues.QueueRegistry;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Counts as cancelled the delayed members of a queue that was purged or deleted, as they leave their tiers. No dispatcher
 * may ever read them.
 */
public record RemovedMemberSink(ClusterRelays.Sink next, QueueRegistry queues, MemberEndWriter ends, TaskLog log)
        implements ClusterRelays.Sink {

    @Override
    public Future<List<Future<Void>>> pass(String queueId, List<TaskRecord> tasks) {
        if (tasks.stream().noneMatch(ends::appliesTo)) {
            return next.pass(queueId, tasks);
        }
        return queues.withId(queueId).compose(queue -> {
            Future<Void> counted = ends.cancel(
                    log,
                    tasks.stream().filter(task -> isRemovedMember(queue, task)).toList());
            return next.pass(queueId, tasks)
                    .map(passed -> IntStream.range(0, tasks.size())
                            .mapToObj(i -> isRemovedMember(queue, tasks.get(i))
                                    ? counted.compose(stored -> passed.get(i))
                                    : passed.get(i))
                            .toList());
        });
    }

    private boolean isRemovedMember(Optional<QueueSpec> queue, TaskRecord task) {
        return ends.appliesTo(task) && (queue.isEmpty() || queue.get().purged(task));
    }
}
