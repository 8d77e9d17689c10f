package dev.tiffin.task.kafka;

import dev.tiffin.task.core.Ladder;
import dev.tiffin.task.core.TaskRecord;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Runs a cluster's two relays, each from when its topic exists: a cluster that never delays a task has no ladder. */
public final class Relays {
    private static final long LOOK_EVERY_MS = 500;

    /** Stores tasks of the queue with this id in their next place. */
    @FunctionalInterface
    public interface Sink {
        Future<Void> take(String queueId, List<TaskRecord> tasks);
    }

    private final Vertx vertx;
    private final KafkaLog log;
    private final Map<String, Relay> unstarted = new HashMap<>();
    private final List<Relay> started = new ArrayList<>();

    /** {@code abandoned} tells whether no queue submits to the cluster any more. */
    public Relays(Vertx vertx, KafkaLog log, Clock clock, Sink delayed, Sink dead, BooleanSupplier abandoned) {
        this.vertx = vertx;
        this.log = log;
        unstarted.put(log.ladder.name(), new Relay(log, log.ladder, new Delays(delayed, abandoned), clock));
        unstarted.put(log.dead.name(), new Relay(log, log.dead, new Burials(dead), clock));
    }

    public synchronized void start() {
        if (!unstarted.isEmpty()) {
            log.offsets
                    .partitions(List.copyOf(unstarted.keySet()))
                    .onSuccess(partitions -> partitions.forEach(partition -> start(partition.topic())))
                    .onComplete(looked -> vertx.setTimer(LOOK_EVERY_MS, timer -> start()));
        }
    }

    private synchronized void start(String topic) {
        Relay relay = unstarted.remove(topic);
        if (relay != null) {
            relay.start();
            started.add(relay);
        }
    }

    public synchronized Future<Void> stop() {
        unstarted.clear();
        return Future.join(started.stream().map(Relay::leave).toList()).mapEmpty();
    }

    private record Delays(Sink sink, BooleanSupplier abandoned) implements Relay.Route {
        @Override
        public boolean sorted(int partition) {
            return partition % Ladder.RUNGS == 0;
        }

        @Override
        public long leavesAt(int partition, long since, TaskRecord task) {
            return Ladder.leavesAt(partition % Ladder.RUNGS, since, task.dueAt());
        }

        @Override
        public boolean evacuating() {
            return abandoned.getAsBoolean();
        }

        @Override
        public Future<Void> pass(String queueId, List<TaskRecord> tasks) {
            return sink.take(queueId, tasks);
        }
    }

    private record Burials(Sink sink) implements Relay.Route {
        @Override
        public boolean sorted(int partition) {
            return false;
        }

        @Override
        public long leavesAt(int partition, long since, TaskRecord task) {
            return 0;
        }

        @Override
        public boolean evacuating() {
            return false;
        }

        @Override
        public Future<Void> pass(String queueId, List<TaskRecord> tasks) {
            return sink.take(queueId, tasks);
        }
    }
}
