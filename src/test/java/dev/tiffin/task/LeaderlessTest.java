package dev.tiffin.task;

import static dev.tiffin.task.Journal.task;
import static dev.tiffin.task.TestQueue.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.embedded.EmbeddedBroker;
import dev.tiffin.testing.Deployment;
import dev.tiffin.testing.Kafka;
import dev.tiffin.testing.Ports;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Test;

/** A second broker takes the only copy of one partition, and stops. */
class LeaderlessTest {
    @Test
    void aPartitionWithNoLeaderHoldsUpNeitherItsNeighboursNorOtherQueues() throws Exception {
        String controller = "127.0.0.1:" + Ports.free();
        String first = "127.0.0.1:" + Ports.free();
        try (EmbeddedBroker broker = Kafka.start(Map.of(
                        "listeners", "PLAINTEXT://" + first + ",CONTROLLER://" + controller,
                        "advertised.listeners", "PLAINTEXT://" + first,
                        "controller.quorum.voters", "1@" + controller));
                Admin admin = Admin.create(Map.of("bootstrap.servers", first));
                TestNode node = Deployment.sqlite(first).start()) {
            TestQueue hurt = TestQueue.create(node.http(), "{'partitions':2}");
            TestQueue sound = TestQueue.create(node.http(), "{'partitions':1}");
            hurt.submit(IntStream.range(0, 50).mapToObj(i -> task("cook", i).put("key", "k" + i)));
            sound.submit(IntStream.range(0, 50).mapToObj(i -> task("cook", i)));
            int reachable = hurt.items("/partitions").get(0).get("backlog").asInt();
            assertThat(reachable).isBetween(1, 49);
            strand(
                    admin,
                    controller,
                    new TopicPartition(hurt.get("").get("topic").asText(), 1));

            try (SocketWorker one = hurt.worker();
                    SocketWorker other = sound.worker()) {
                hurt.journal().awaitEnded(reachable);
                TopicPartition finished =
                        new TopicPartition(sound.get("").get("topic").asText(), 0);
                eventually(() -> assertThat(admin.listOffsets(Map.of(finished, OffsetSpec.earliest()))
                                .partitionResult(finished)
                                .get()
                                .offset())
                        .as("the trimmed tasks")
                        .isEqualTo(50));
            }
            assertThat(node.http().get("/v1/queues").expect(200).json().get("items"))
                    .extracting(queue -> queue.get("name").asText() + " " + queue.at("/stats/backlog"))
                    .containsExactlyInAnyOrder(hurt.name() + " null", sound.name() + " 0");
            assertThat(node.http().get(hurt.path("/partitions")).expect(503).detail())
                    .contains("no leader");
            node.http().delete(hurt.path("")).expect(503);
        }
    }

    private static void strand(Admin admin, String controller, TopicPartition partition) throws Exception {
        Path folder = Scratch.folder("kafka");
        Files.writeString(
                folder.resolve("meta.properties"),
                "version=1\nnode.id=2\ncluster.id="
                        + admin.describeCluster().clusterId().get());
        int port = Ports.free();
        try (EmbeddedBroker second = new EmbeddedBroker(
                folder,
                port,
                Map.of(
                        "process.roles",
                        "broker",
                        "node.id",
                        "2",
                        "listeners",
                        "PLAINTEXT://127.0.0.1:" + port,
                        "controller.quorum.voters",
                        "1@" + controller))) {
            second.start();
            admin.alterPartitionReassignments(Map.of(partition, Optional.of(new NewPartitionReassignment(List.of(2)))))
                    .all()
                    .get();
            eventually(() -> assertThat(describe(admin, partition).replicas())
                    .singleElement()
                    .matches(replica -> replica.id() == 2));
        }
        eventually(() -> assertThat(describe(admin, partition).leader()).isNull());
    }

    private static TopicPartitionInfo describe(Admin admin, TopicPartition partition) throws Exception {
        return admin.describeTopics(List.of(partition.topic()))
                .allTopicNames()
                .get()
                .get(partition.topic())
                .partitions()
                .get(partition.partition());
    }
}
