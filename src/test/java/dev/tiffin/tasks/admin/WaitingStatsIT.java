package dev.tiffin.tasks.admin;

import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.TestQueue.json;
import static dev.tiffin.tasks.TestQueue.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.tasks.TwoNodeTasksIT;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What two nodes say, in {@code stats} and in their metrics, of the tasks that wait. */
class WaitingStatsIT {
    private static final String ODD_GROUP = "a \"b\"\\ {é}";

    private static TestNode one;
    private static TestNode other;

    @BeforeAll
    static void start() {
        TestDeployment deployment =
                TestDeployment.dynamo().with("tasks.stall_after", "1s").with("tasks.drain_timeout", "1s");
        one = deployment.start();
        other = deployment.start();
    }

    @AfterAll
    static void stop() {
        one.close();
        other.close();
    }

    private static void submit(TestQueue queue, int count, ObjectNode task) {
        queue.http()
                .post(
                        queue.path("/tasks"),
                        Json.MAPPER
                                .createArrayNode()
                                .addAll(IntStream.range(0, count)
                                        .mapToObj(i -> task)
                                        .toList())
                                .toString())
                .expect(202);
    }

    private static double fleetSum(TestQueue queue, String metric, String... labels) {
        return queue.on(one.http()).metric(metric, labels)
                + queue.on(other.http()).metric(metric, labels);
    }

    @Test
    void prioritiesAndGroupsAreAddedUpOverTheOwners() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':4,'paused':true}");
        submit(queue, 300, json("{'name':'cook','priority':'low'}").put("group", ODD_GROUP));
        for (int key = 0; key < 20; key++) {
            submit(
                    queue,
                    2,
                    json("{'name':'cook','priority':'high','group':'small'}").put("key", "k" + key));
        }
        submit(queue, 1, json("{'name':'cook'}"));
        assertThat(queue.stats().get("waiting_by_priority").isNull())
                .as("with no owner")
                .isTrue();

        try (SocketWorker first = queue.worker();
                SocketWorker second = queue.on(other.http()).worker()) {
            TwoNodeTasksIT.awaitOwners(queue, 2);
            for (TestNode node : List.of(one, other)) {
                eventually(() -> {
                    JsonNode stats = queue.on(node.http()).stats();
                    assertThat(stats.get("waiting_by_priority")).hasToString("{\"high\":40,\"normal\":1,\"low\":300}");
                    assertThat(stats.at("/oldest_age_ms_by_priority/low").asLong())
                            .isGreaterThan(
                                    stats.at("/oldest_age_ms_by_priority/high").asLong());
                    assertThat(stats.get("groups_with_work").asInt()).isEqualTo(3);
                    assertThat(stats.get("largest_groups"))
                            .map(load -> load.get("group").asText() + "=" + load.get("waiting"))
                            .containsExactly(ODD_GROUP + "=300", "small=40", "null=1");
                });
            }
            eventually(() -> {
                assertThat(fleetSum(queue, "tiffin_queue_waiting", "priority=\"high\""))
                        .isEqualTo(40);
                assertThat(fleetSum(queue, "tiffin_group_waiting")).isEqualTo(341);
                assertThat(fleetSum(queue, "tiffin_group_waiting", "group=\"a \\\"b\\\"\\\\ {é}\""))
                        .isPositive();
            });

            queue.patch("{'paused':false}");
            eventually(() -> {
                assertThat(queue.stats().get("waiting_by_priority")).hasToString("{\"high\":0,\"normal\":0,\"low\":0}");
                assertThat(fleetSum(queue, "tiffin_group_waiting")).isZero();
                assertThat(fleetSum(queue, "tiffin_queue_waiting_age_seconds")).isZero();
            });
        }
    }

    @Test
    void aPlainQueuesTasksAreAllNormalAndItHasNoFurtherSeries() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        submit(queue, 25, json("{'name':'cook'}"));
        try (SocketWorker worker = queue.holdingWorker()) {
            eventually(() -> assertThat(queue.on(other.http()).stats().get("waiting_by_priority"))
                    .hasToString("{\"high\":0,\"normal\":15,\"low\":0}"));
            assertThat(queue.stats().has("largest_groups")).isFalse();
            for (TestNode node : List.of(one, other)) {
                assertThat(node.http().get("/metrics").body().lines())
                        .noneMatch(line -> line.startsWith("tiffin_queue_waiting") && line.contains(queue.name()));
            }
        }
    }

    @Test
    void aCapHoldsBackWhatIsUnreadToo() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':2,'concurrency':2,'max_in_flight':10}");
        for (int i = 0; i < 6; i++) {
            submit(queue, 1000, json("{'name':'cook'}"));
        }
        try (SocketWorker worker = queue.holdingWorker()) {
            eventually(() -> {
                assertThat(queue.on(other.http()).stats().get("held_back"))
                        .hasToString("[{\"limit\":\"concurrency\",\"name\":null,\"tasks\":5998}]");
                assertThat(fleetSum(queue, "tiffin_queue_held_back", "limit=\"concurrency\""))
                        .isEqualTo(5998);
            });
        }
    }

    @Test
    void aQueueThatAGroupsRateHoldsBackIsNotStalled() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':2,'groups':{'rate_limit':0.001}}");
        submit(queue, 5, json("{'name':'cook','group':'slow'}"));
        try (SocketWorker worker = queue.worker()) {
            eventually(() -> {
                JsonNode stats = queue.stats();
                assertThat(stats.at("/held_back/0/limit").asText()).isEqualTo("groups.rate_limit");
                assertThat(stats.get("in_flight").asInt()).isZero();
                assertThat(stats.get("stalled").asBoolean()).isFalse();
            });
            throughout(
                    Duration.ofSeconds(4),
                    () -> assertThat(queue.stats().get("stalled").asBoolean()).isFalse());
        }
    }
}
