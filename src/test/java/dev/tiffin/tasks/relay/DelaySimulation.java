package dev.tiffin.tasks.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.delay.OverduePositions;
import dev.tiffin.tasks.delay.SetAsidePartition;
import dev.tiffin.tasks.kafka.KafkaTaskRecords;
import dev.tiffin.tasks.kafka.TaskPartitioner;
import dev.tiffin.tasks.model.TaskCodec;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The last delay tier and two partitions of overdue tasks, in memory, on a clock moved by hand. Each key is a destination. */
final class DelaySimulation implements RelayStrategy {
    private static final int STEP_MS = 20;
    private static final TopicPartition ANY = new TopicPartition("t", 0);

    /** A partition, its commit, and its owner's consumer. */
    final class Log {
        final List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        private final PartitionRelay.Factory factory;
        private PartitionRelay owner;
        private @Nullable OffsetCommit commit;
        private int position;
        boolean down;
        long reads;

        private Log(PartitionRelay.Factory factory) {
            this.factory = factory;
            this.owner = factory.open(ANY, null, () -> {});
        }

        private void turn() {
            if (down) {
                return;
            }
            owner.collect(now, false);
            owner.send(now, now);
            owner.commit().ifPresent(next -> commit = next);
            owner.seek(now).ifPresent(offset -> position = (int) offset);
            int end = Math.min(position + 1000, records.size());
            if (owner.wantsRecords(now) && position < end) {
                owner.add(List.copyOf(records.subList(position, end)), now);
                reads += end - position;
                position = end;
            }
        }

        /** Gives it to a new owner, as when a node comes or goes. */
        void move() {
            owner.collect(now, true);
            while (owner.hasGaps() || owner.sentWeight() > 0) {
                if (owner.sentWeight() == 0) {
                    owner.send(PartitionRelay.ALL, now);
                }
                owner.collect(now, true);
            }
            owner.commit().ifPresent(next -> commit = next);
            crash();
        }

        void crash() {
            owner = factory.open(ANY, commit, () -> {});
            position = (int) committed();
        }

        long committed() {
            return commit == null ? 0 : commit.offset();
        }
    }

    private final Map<String, Supplier<Future<Void>>> troubles = new HashMap<>();
    private final Map<String, List<Long>> submitted = new HashMap<>();
    private final Map<String, List<Long>> arrived = new HashMap<>();
    private final Map<String, Long> worstDelay = new HashMap<>();
    private final Set<Promise<Void>> unanswered = new HashSet<>();
    private long token;
    long now;
    long lastSetAsideAt;
    int payloadBytes;

    final Log lastTier = new Log((partition, last, wake) -> new TimedPartitionRelay(partition, last, this, wake, now));
    final List<Log> overdue = IntStream.range(0, 2)
            .mapToObj(i -> new Log((partition, last, wake) -> new OverduePartitionRelay(partition, last, this, wake)))
            .toList();

    void fail(String key) {
        answer(key, () -> Future.failedFuture(Problems.unavailable("no leader", null)));
    }

    /** Its writes get no answer until {@link #timeOut}. */
    void silence(String key) {
        answer(key, () -> {
            Promise<Void> promise = Promise.promise();
            unanswered.add(promise);
            return promise.future();
        });
    }

    void timeOut() {
        unanswered.forEach(promise -> promise.fail(Problems.outcomeUnknown("no answer", null)));
        unanswered.clear();
    }

    void answer(String key, Supplier<Future<Void>> result) {
        troubles.put(key, result);
    }

    void heal(String key) {
        troubles.remove(key);
    }

    void moveAll() {
        lastTier.move();
        overdue.forEach(Log::move);
    }

    /** Every 20 ms, this many tasks of each key fall due. */
    void run(long millis, int each, String... keys) {
        for (long end = now + millis; now < end; ) {
            now += STEP_MS;
            for (String key : keys) {
                IntStream.range(0, each).forEach(i -> add(key));
            }
            lastTier.turn();
            overdue.forEach(Log::turn);
        }
    }

    void idle(long millis) {
        run(millis, 0);
    }

    private void add(String key) {
        submitted.computeIfAbsent(key, first -> new ArrayList<>()).add(token);
        TaskRecord task = new TaskRecord(
                "t",
                "cook",
                key,
                Map.of(),
                new TaskRecord.Payload(new byte[payloadBytes], false),
                TaskRecord.Options.NONE,
                new TaskRecord.History(now, token++, 0, 0, null),
                TaskFlow.NONE);
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>(
                "t", 0, lastTier.records.size(), null, task.payload().bytes());
        record.headers().add("tiffin", TaskCodec.envelope(task)).add("tiffin.queue", "q".getBytes(UTF_8));
        lastTier.records.add(record);
    }

    List<Long> submitted(String key) {
        return submitted.getOrDefault(key, List.of());
    }

    List<Long> arrived(String key) {
        return arrived.getOrDefault(key, List.of());
    }

    /** The latest that any of its tasks arrived since this was last asked. */
    long takeWorstDelay(String key) {
        return requireNonNull(worstDelay.remove(key));
    }

    @Override
    public boolean sorted(int partition) {
        return true;
    }

    @Override
    public long leavesAt(int partition, long since, TaskRecord task) {
        return task.dueAt();
    }

    @Override
    public int destination(String queueId, TaskRecord task) {
        // Even, so that all prefer the first partition.
        return TaskPartitioner.destination(requireNonNull(task.key())) & ~1;
    }

    @Override
    public Future<List<Future<Void>>> pass(String queueId, List<TaskRecord> tasks) {
        return Future.succeededFuture(tasks.stream().map(this::store).toList());
    }

    private Future<Void> store(TaskRecord task) {
        String key = requireNonNull(task.key());
        return troubles.getOrDefault(key, Future::succeededFuture).get().onSuccess(stored -> {
            arrived.computeIfAbsent(key, first -> new ArrayList<>())
                    .add(task.history().token());
            worstDelay.merge(key, now - task.dueAt(), Math::max);
        });
    }

    @Override
    public OptionalLong minStayMillis() {
        return OptionalLong.empty();
    }

    @Override
    public int asidePartition(int preferred) {
        return overdue.get(preferred & 1).down ? ~preferred & 1 : preferred & 1;
    }

    @Override
    public Future<List<Future<Void>>> setAside(SetAsidePartition place, List<ConsumerRecord<byte[], byte[]>> records) {
        Log log = overdue.get(place.partition());
        if (log.down) {
            return Future.failedFuture("down");
        }
        for (ConsumerRecord<byte[], byte[]> record : records) {
            ConsumerRecord<byte[], byte[]> copy =
                    new ConsumerRecord<>("o", place.partition(), log.records.size(), null, record.value());
            KafkaTaskRecords.overdue("o", place, now, record).headers().forEach(copy.headers()::add);
            log.records.add(copy);
        }
        lastSetAsideAt = now;
        return Future.succeededFuture(Collections.nCopies(records.size(), Future.succeededFuture()));
    }

    @Override
    public Optional<Progress> asideProgress(int partition) {
        Log log = overdue.get(partition);
        return Optional.ofNullable(log.commit)
                .filter(commit -> !log.down)
                .map(commit -> new Progress(now, log.records.size(), OverduePositions.in(commit)));
    }
}
