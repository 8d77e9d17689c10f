package dev.tiffin.task;

import static dev.tiffin.task.Journal.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tiffin.embedded.EmbeddedBroker;
import dev.tiffin.testing.Deployment;
import dev.tiffin.testing.Kafka;
import dev.tiffin.testing.TestNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queues that have been empty for so long that their members leave the fetching to the lookout. */
class DozingTest {
    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aDozingQueueWakesForATaskAndForALeavingNode(String protocol) {
        Deployment deployment = Deployment.dynamo().with("kafka.clusters.main.properties.group.protocol", protocol);
        TestNode other = deployment.start();
        try (TestNode one = deployment.start()) {
            TestQueue alone = TestQueue.create(one.http(), "{'partitions':4}");
            TestQueue shared = TestQueue.create(one.http(), "{'partitions':4}");
            try (SocketWorker only = alone.worker();
                    SocketWorker here = shared.worker();
                    SocketWorker there = shared.on(other.http()).worker()) {
                FleetTest.awaitOwners(shared, 2);
                awaitDozing(alone, 1);
                awaitDozing(shared, 2);

                alone.submit(Stream.of(task("cook", "first")));
                alone.journal().verify().exactlyOnce();
                other.close();
                shared.submit(
                        IntStream.range(0, 40).mapToObj(i -> task("cook", i).put("key", "k" + i)));
                shared.journal().verify().exactlyOnce();

                // Once the first is trimmed, the same topic is watched anew.
                awaitDozing(alone, 1);
                alone.submit(Stream.of(task("cook", "second")));
                alone.journal().verify().exactlyOnce();
            }
        }
    }

    @Test
    void aDozingQueueWakesThoughItsNeighboursTopicIsGoneAndTheBrokerWasDown() throws Exception {
        try (EmbeddedBroker broker = Kafka.start(Map.of());
                TestNode node = Deployment.sqlite(broker.bootstrap()).start()) {
            TestQueue bereft = TestQueue.create(node.http(), "{'partitions':1}");
            TestQueue early = TestQueue.create(node.http(), "{'partitions':1}");
            TestQueue late = TestQueue.create(node.http(), "{'partitions':1}");
            try (SocketWorker one = bereft.worker();
                    SocketWorker two = early.worker();
                    SocketWorker three = late.worker()) {
                Stream.of(bereft, early, late).forEach(queue -> awaitDozing(queue, 1));
                try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrap()))) {
                    admin.deleteTopics(List.of(bereft.get("").get("topic").asText()))
                            .all()
                            .get();
                }
                early.submit(Stream.of(task("cook", "early")));
                early.journal().verify().exactlyOnce();

                broker.close();
                broker.start();
                late.awaitBacklog(0);
                late.submit(Stream.of(task("cook", "late")));
                late.journal().verify().exactlyOnce();
            }
        }
    }

    private static void awaitDozing(TestQueue queue, int members) {
        String thread = "tiffin-consume-" + queue.get("").get("topic").asText();
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().entrySet())
                        .filteredOn(each -> each.getKey().getName().equals(thread))
                        .hasSize(members)
                        .allMatch(each -> Stream.of(each.getValue())
                                .anyMatch(frame -> frame.getMethodName().equals("sleepLightly"))));
    }
}
