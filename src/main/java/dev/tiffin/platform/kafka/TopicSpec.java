package dev.tiffin.platform.kafka;

import static java.util.Map.entry;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** A topic that Tiffin creates for itself. {@link TopicAdmin} adds the replication and settings that keep it safe. */
public record TopicSpec(String name, int partitions, Map<String, String> config) {

    /** A topic of work, which never ages out: Tiffin deletes its records once they are finished. */
    public static TopicSpec keptUntilTrimmed(String name, int partitions) {
        return new TopicSpec(
                name,
                partitions,
                Map.ofEntries(
                        entry("cleanup.policy", "delete"),
                        entry("retention.ms", "-1"),
                        entry("retention.bytes", "-1"),
                        // Deleted records free their disk only when a whole segment goes.
                        entry("segment.bytes", Integer.toString(128 << 20)),
                        entry("segment.ms", Long.toString(Duration.ofHours(6).toMillis())),
                        entry("message.timestamp.type", "CreateTime"),
                        entry("max.message.bytes", Integer.toString(BoundedProducer.MAX_RECORD_BYTES))));
    }

    /** The same topic, whose records have the time at which the broker stored them. */
    public TopicSpec withBrokerTime() {
        Map<String, String> changed = new HashMap<>(config);
        changed.put("message.timestamp.type", "LogAppendTime");
        return new TopicSpec(name, partitions, Map.copyOf(changed));
    }

    /** A topic whose records age out. */
    public static TopicSpec keptFor(String name, int partitions, Duration retention) {
        // A record ages out only with its whole segment.
        long segment = Math.min(retention.toMillis(), Duration.ofDays(1).toMillis());
        return new TopicSpec(
                name,
                partitions,
                Map.ofEntries(
                        entry("cleanup.policy", "delete"),
                        entry("retention.ms", Long.toString(retention.toMillis())),
                        entry("retention.bytes", "-1"),
                        entry("segment.ms", Long.toString(segment))));
    }
}
