package dev.tiffin.task;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.bus.Futures;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.log.Position;
import dev.tiffin.task.log.TaskLog;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.List;
import java.util.Map;

/** Tells how long the oldest unfinished task has been due, reading each partition's only when it changes. */
public final class Ages {
    private record Place(String cluster, String queueId, int partition) {}

    private record Oldest(long offset, long dueAt) {}

    private final Clock clock;
    private final Map<Place, Oldest> known =
            Caffeine.newBuilder().maximumSize(20_000).<Place, Oldest>build().asMap();

    public Ages(Clock clock) {
        this.clock = clock;
    }

    /** In milliseconds, and 0 with no backlog. */
    public Future<Long> oldest(TaskLog log, QueueSpec queue, List<Position> positions) {
        return Futures.inTurns(
                        positions.stream()
                                .filter(position -> position.backlog() > 0)
                                .toList(),
                        1,
                        position -> dueAt(log, queue, position))
                .map(times -> times.stream()
                        .mapToLong(dueAt -> Math.max(0, clock.millis() - dueAt))
                        .max()
                        .orElse(0));
    }

    private Future<Long> dueAt(TaskLog log, QueueSpec queue, Position position) {
        Place place = new Place(log.cluster(), queue.id(), position.partition());
        long offset = position.checkpoint().offset();
        Oldest last = known.get(place);
        if (last != null && last.offset() == offset) {
            return Future.succeededFuture(last.dueAt());
        }
        return log.read(queue, position.partition(), offset, 1)
                .map(read -> read.records().isEmpty()
                        ? clock.millis()
                        : read.records().get(0).task().dueAt())
                .onSuccess(dueAt -> known.put(place, new Oldest(offset, dueAt)));
    }
}
