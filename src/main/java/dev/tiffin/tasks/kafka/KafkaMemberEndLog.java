package dev.tiffin.tasks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tiffin.platform.kafka.GroupLag;
import dev.tiffin.platform.kafka.KafkaCluster;
import dev.tiffin.platform.kafka.PartitionAvailability;
import dev.tiffin.platform.kafka.TopicSpec;
import dev.tiffin.tasks.batches.MemberEnd;
import dev.tiffin.tasks.batches.MemberEndLog;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A topic in each cluster, keyed by batch, so that one node usually counts all of a batch's ends there. */
public final class KafkaMemberEndLog implements MemberEndLog {
    private static final int PARTITIONS = 8;

    private final Map<String, KafkaCluster> clusters = new HashMap<>();
    private final Map<String, TopicSpec> topics = new HashMap<>();

    public KafkaMemberEndLog(Collection<KafkaCluster> all) {
        for (KafkaCluster cluster : all) {
            TopicSpec topic = TopicSpec.keptUntilTrimmed(cluster.qualify("batch-ends"), PARTITIONS);
            cluster.audit().expect(topic);
            clusters.put(cluster.name(), cluster);
            topics.put(cluster.name(), topic);
        }
    }

    public TopicSpec topic(String cluster) {
        return requireNonNull(topics.get(cluster));
    }

    /** Nodes start when they find the topic in any cluster. */
    @Override
    public Future<?> activate() {
        return Future.any(clusters.values().stream()
                .map(cluster -> cluster.ensureTopic(topic(cluster.name())))
                .toList());
    }

    @Override
    public Future<Void> append(String clusterName, List<MemberEnd> ends) {
        KafkaCluster cluster = requireNonNull(clusters.get(clusterName));
        TopicSpec topic = topic(clusterName);
        return cluster.ensureTopic(topic).compose(exists -> {
            PartitionAvailability partitions = cluster.availability(topic.name());
            return cluster.send(ends.stream()
                    .map(end -> new ProducerRecord<>(topic.name(), end.batch().getBytes(UTF_8), end.encode()))
                    .map(partitions::reroute)
                    .toList());
        });
    }

    @Override
    public Future<Long> uncounted(String cluster) {
        return requireNonNull(clusters.get(cluster)).lag(topic(cluster).name()).map(GroupLag::total);
    }
}
