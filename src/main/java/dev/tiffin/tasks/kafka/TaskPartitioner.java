package dev.tiffin.tasks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.platform.kafka.PartitionAvailability;
import dev.tiffin.tasks.delay.DelayTiers;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;

/** Chooses tasks' partitions. A task that isn't tied to one avoids those that are unavailable. */
public final class TaskPartitioner {
    /** A partition's tier is its number modulo the tiers, so a later release can add shards. */
    static final int DELAY_SHARDS = 2;

    static final int DEBOUNCE_PARTITIONS = 8;

    private TaskPartitioner() {}

    static List<ProducerRecord<byte[], byte[]>> inQueue(
            String topic, PartitionAvailability partitions, List<TaskRecord> tasks) {
        return tasks.stream()
                .map(task -> {
                    ProducerRecord<byte[], byte[]> record = KafkaTaskRecords.inQueue(topic, task);
                    return task.key() == null ? partitions.reroute(record) : record;
                })
                .toList();
    }

    /** A number for the task's queue, cluster and partition, which every node works out alike. */
    public static int destination(QueueSpec queue, TaskRecord task) {
        String key = task.key();
        String cluster = queue.clusters().clusterFor(requireNonNullElse(key, task.id()));
        int partition = key == null ? -1 : hash(key) % queue.partitions();
        return hash(queue.id() + "/" + cluster + "/" + partition);
    }

    /** For a task of which only the queue's id is known. */
    public static int destination(String queueId) {
        return hash(queueId);
    }

    /** The task must have a {@code debounce}. */
    static int debouncePartition(QueueSpec queue, TaskRecord task) {
        return hash(queue.id() + "/" + requireNonNull(task.flow().debounce()).key()) % DEBOUNCE_PARTITIONS;
    }

    private static int hash(String text) {
        return Utils.toPositive(Utils.murmur2(text.getBytes(UTF_8)));
    }

    /**
     * The task's own tier in either shard, or else a lower one, which never overshoots. Tier 0 is held in memory, so it
     * stands in only for the shortest wait.
     */
    static int delayPartition(PartitionAvailability partitions, TaskRecord task, long now) {
        int shard = Math.floorMod(requireNonNullElse(task.key(), task.id()).hashCode(), DELAY_SHARDS);
        int own = DelayTiers.tierFor(task.dueAt(), now);
        for (int tier = own; tier >= (own > 1 ? 1 : 0); tier--) {
            for (int step = 0; step < DELAY_SHARDS; step++) {
                int partition = (shard + step) % DELAY_SHARDS * DelayTiers.COUNT + tier;
                if (partitions.isAvailable(partition)) {
                    return partition;
                }
            }
        }
        return shard * DelayTiers.COUNT + own;
    }
}
