package perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The peer for tasks: a poll loop with Kafka's defaults. Each line of input starts a round. */
public final class PlainConsumer {
    private PlainConsumer() {}

    /** The arguments are the broker and the topic. */
    public static void main(String[] arguments) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", arguments[0], "group.id", "plain", "auto.offset.reset", "earliest");
        Tally tally = new Tally();
        for (Scanner rounds = new Scanner(System.in, UTF_8); rounds.hasNextLine(); rounds.nextLine()) {
            try (KafkaConsumer<byte[], byte[]> consumer =
                    new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                consumer.subscribe(List.of(arguments[1]));
                boolean drained = false;
                while (!drained) {
                    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                        drained |= tally.add(record.value());
                    }
                }
            }
        }
    }
}
