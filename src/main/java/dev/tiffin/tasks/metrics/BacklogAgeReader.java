package dev.tiffin.tasks.metrics;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.tasks.log.PartitionProgress;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.model.QueueSpec;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.List;

/** Tells how long the oldest unfinished task has been due, reading each partition's only when it changes. */
public final class BacklogAgeReader {
    private record PartitionId(String cluster, String queueId, int partition) {}

    private record OldestTask(long offset, long dueAt) {}

    private final Clock clock;
    private final Cache<PartitionId, OldestTask> known =
            Caffeine.newBuilder().maximumSize(20_000).build();

    public BacklogAgeReader(Clock clock) {
        this.clock = clock;
    }

    /** In milliseconds, and 0 with no backlog. */
    public Future<Long> oldestAgeMillis(TaskLog log, QueueSpec queue, List<PartitionProgress> positions) {
        return Futures.mapBounded(positions, 1, position -> dueAt(log, queue, position))
                .map(times -> Math.max(0, clock.millis() - times.stream().reduce(Long.MAX_VALUE, Math::min)));
    }

    /** The time that ages count up to. */
    public long now() {
        return clock.millis();
    }

    private Future<Long> dueAt(TaskLog log, QueueSpec queue, PartitionProgress position) {
        if (position.backlog() <= 0) {
            return Future.succeededFuture(Long.MAX_VALUE);
        }
        PartitionId place = new PartitionId(log.cluster(), queue.id(), position.partition());
        long offset = position.checkpoint().offset();
        OldestTask last = known.getIfPresent(place);
        if (last != null && last.offset() == offset) {
            return Future.succeededFuture(last.dueAt());
        }
        return log.read(queue, position.partition(), offset, 1)
                .map(read -> read.records().isEmpty()
                        ? clock.millis()
                        : read.records().get(0).task().dueAt())
                .onSuccess(dueAt -> known.put(place, new OldestTask(offset, dueAt)));
    }
}
