package dev.tiffin.task.kafka;

import static java.util.Objects.requireNonNull;

import dev.tiffin.backend.Cluster;
import dev.tiffin.bus.Futures;
import dev.tiffin.task.core.Commit;
import dev.tiffin.task.log.TaskLog.Extent;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Measures and trims topics, each of which is read by the group of its own name. A failure is Kafka's own. */
record Offsets(Cluster cluster) {

    /** Four requests, however many topics there are. */
    Future<Map<String, List<Extent>>> extents(Collection<String> topics) {
        return partitions(topics).compose(partitions -> {
            if (partitions.isEmpty()) {
                return Future.succeededFuture(Map.of());
            }
            // The ends come last, so that no commit can seem to lie past one.
            return commits(partitions)
                    .compose(commits -> at(partitions, OffsetSpec.earliest())
                            .compose(beginnings -> at(partitions, OffsetSpec.latest())
                                    .map(ends -> {
                                        Map<String, List<Extent>> extents = new HashMap<>();
                                        for (TopicPartition partition : partitions) {
                                            extents.computeIfAbsent(partition.topic(), topic -> new ArrayList<>())
                                                    .add(new Extent(
                                                            partition.partition(),
                                                            requireNonNull(beginnings.get(partition)),
                                                            requireNonNull(ends.get(partition)),
                                                            commits.get(partition)));
                                        }
                                        return extents;
                                    })));
        });
    }

    /** A topic that doesn't exist has none. */
    Future<List<TopicPartition>> partitions(Collection<String> topics) {
        return Futures.all(cluster
                        .adminEach(admin ->
                                admin.describeTopics(topics).topicNameValues().values())
                        .stream()
                        .map(described -> described
                                .map(topic -> topic.partitions().stream()
                                        .map(info -> new TopicPartition(topic.name(), info.partition()))
                                        .toList())
                                .recover(failure -> failure instanceof UnknownTopicOrPartitionException
                                        ? Future.succeededFuture(List.of())
                                        : Future.failedFuture(failure)))
                        .toList())
                .map(each -> each.stream().flatMap(List::stream).toList());
    }

    private Future<Map<TopicPartition, Commit>> commits(List<TopicPartition> partitions) {
        Map<String, ListConsumerGroupOffsetsSpec> groups = new HashMap<>();
        partitions.forEach(partition -> groups.putIfAbsent(partition.topic(), new ListConsumerGroupOffsetsSpec()));
        return cluster.admin(admin -> admin.listConsumerGroupOffsets(groups).all())
                .map(all -> {
                    Map<TopicPartition, Commit> commits = new HashMap<>();
                    all.forEach((group, offsets) -> offsets.forEach((partition, offset) -> {
                        if (offset != null && partition.topic().equals(group)) {
                            commits.put(partition, new Commit(offset.offset(), offset.metadata()));
                        }
                    }));
                    return commits;
                });
    }

    private Future<Map<TopicPartition, Long>> at(List<TopicPartition> partitions, OffsetSpec spec) {
        Map<TopicPartition, OffsetSpec> asked =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> spec));
        return cluster.admin(admin -> admin.listOffsets(asked).all())
                .map(answers -> answers.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, answer -> answer.getValue().offset())));
    }

    Future<Void> trim(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, RecordsToDelete> below = new HashMap<>();
        offsets.forEach((partition, offset) -> below.put(partition, RecordsToDelete.beforeOffset(offset)));
        return cluster.admin(admin -> admin.deleteRecords(below).all());
    }

    Future<Void> cut(String topic, Instant before) {
        // Kafka reads a negative time as a code, and -1 as "the end".
        long millis = Math.max(0, before.toEpochMilli());
        // The ends come first, so that a record that arrives meanwhile is not taken for an old one.
        return partitions(List.of(topic))
                .compose(partitions -> at(partitions, OffsetSpec.latest())
                        .compose(ends -> at(partitions, OffsetSpec.forTimestamp(millis))
                                .compose(firstKept -> {
                                    Map<TopicPartition, Long> offsets = new HashMap<>(ends);
                                    firstKept.forEach((partition, offset) -> offsets.computeIfPresent(
                                            partition, (same, end) -> offset < 0 ? end : offset));
                                    return trim(offsets);
                                })));
    }
}
