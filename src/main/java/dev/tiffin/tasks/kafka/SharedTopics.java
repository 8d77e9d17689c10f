package dev.tiffin.tasks.kafka;

import dev.tiffin.platform.kafka.PartitionAvailability;
import dev.tiffin.platform.kafka.RecordLog;
import dev.tiffin.platform.kafka.TopicSpec;
import dev.tiffin.tasks.delay.DelayTiers;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The topics that all of a cluster's queues share. Each is created when it is first needed. */
public record SharedTopics(TopicSpec delays, TopicSpec overdue, TopicSpec debounce, TopicSpec dead) {

    /** {@code qualify} adds the deployment's prefix to a name. */
    public SharedTopics(UnaryOperator<String> qualify) {
        this(
                TopicSpec.keptUntilTrimmed(qualify.apply("delays"), DelayTiers.COUNT * TaskPartitioner.DELAY_SHARDS),
                TopicSpec.keptUntilTrimmed(qualify.apply("overdue"), 4),
                TopicSpec.keptUntilTrimmed(qualify.apply("debounce"), TaskPartitioner.DEBOUNCE_PARTITIONS)
                        .withBrokerTime(),
                TopicSpec.keptUntilTrimmed(qualify.apply("dead"), 2));
    }

    /** The records that put these tasks in their delay tiers. */
    public List<ProducerRecord<byte[], byte[]>> delayed(
            RecordLog log, QueueSpec queue, List<TaskRecord> tasks, long now) {
        PartitionAvailability partitions = log.availability(delays.name());
        return tasks.stream()
                .map(task -> KafkaTaskRecords.inSharedTopic(
                        delays.name(), TaskPartitioner.delayPartition(partitions, task, now), now, queue, task))
                .toList();
    }

    /** The records that put these tasks in the debounce topic. */
    public List<ProducerRecord<byte[], byte[]>> debounced(QueueSpec queue, List<TaskRecord> tasks, long now) {
        return tasks.stream()
                .map(task -> KafkaTaskRecords.inSharedTopic(
                        debounce.name(), TaskPartitioner.debouncePartition(queue, task), now, queue, task))
                .toList();
    }

    public ProducerRecord<byte[], byte[]> deadLetter(RecordLog log, QueueSpec queue, TaskRecord task, long now) {
        return log.availability(dead.name())
                .reroute(KafkaTaskRecords.inSharedTopic(dead.name(), null, now, queue, task));
    }
}
