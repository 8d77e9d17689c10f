package dev.tiffin.tasks;

import static dev.tiffin.tasks.TaskGuaranteeChecker.task;
import static dev.tiffin.tasks.TestQueue.eventually;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two nodes, and a worker on the first that answers only when the test does, so that the order doesn't depend on speed. */
class PrioritiesAndGroupsIT {
    /** More than the nodes keep in memory. */
    private static final int BACKLOG = 24_000;

    private static TestDeployment deployment;
    private static TestNode one;
    private static TestNode other;

    @BeforeAll
    static void start() {
        deployment = TestDeployment.dynamo();
        one = deployment.start();
        other = deployment.start();
    }

    @AfterAll
    static void stop() {
        one.close();
        other.close();
    }

    @Test
    void highTasksPassABacklogOnEveryNodeAndKeepTheirPriorityThroughDelaysRetriesAndRedrives() {
        TestQueue queue = TestQueue.create(one.http(), "{'backoff':{'min':'1ms','max':'1ms'}}");
        queue.submit(IntStream.range(0, BACKLOG).mapToObj(id -> task("cook", id).put("priority", "low")));
        try (SocketWorker worker = attachOnceSpread(queue, delivery -> null)) {
            queue.on(other.http())
                    .submit(IntStream.range(0, 16)
                            .mapToObj(id -> task("cook", "vip-" + id).put("priority", "high")));
            awaitHigh(queue, 16);
            // A node may start one low task before it hears that the other still has high ones.
            assertThat(finish(worker, 2 * 16 + 1).stream()
                            .filter(delivery ->
                                    delivery.get("priority").asText().equals("high"))
                            .count())
                    .isEqualTo(16);

            queue.submit("{'name':'cook','id':'late','priority':'high','group':'g','delay':'100ms'}");
            worker.settle(nextHigh(queue, worker), "retry");
            worker.settle(nextHigh(queue, worker), "fail");
            queue.awaitDead(1);
            queue.checker().crashed();
            assertThat(queue.countOf("/dead/redrive", "{'ids':['late']}")).isEqualTo(1);
            assertThat(nextHigh(queue, worker).get("group").asText()).isEqualTo("g");
        }
        queue.http().delete(queue.path("?force=true"));
    }

    /** The credit is with a low task until the high one has been read. */
    private static JsonNode nextHigh(TestQueue queue, SocketWorker worker) {
        for (int passed = 0; passed < 5; passed++) {
            JsonNode delivery = worker.next();
            if (delivery.get("priority").asText().equals("high")) {
                return delivery;
            }
            awaitHigh(queue, 1);
            worker.settle(delivery, "done");
        }
        throw new AssertionError("low tasks kept passing a high one");
    }

    @Test
    void quietGroupsPassALargeOneAndNothingIsLostOrOutOfOrderWhenANodeLeaves() {
        TestQueue queue = TestQueue.create(one.http(), "{}");
        queue.submit(IntStream.range(0, BACKLOG)
                .mapToObj(id -> task("step-" + id % 3, id).put("group", "large").put("key", "order-" + id / 3)));
        AtomicBoolean holding = new AtomicBoolean(true);
        try (SocketWorker worker = attachOnceSpread(queue, delivery -> holding.get() ? null : "done")) {
            queue.submit(IntStream.range(0, 20)
                    .mapToObj(id -> task("step-0", "quiet-" + id).put("group", "quiet-" + id)));
            eventually(() -> assertThat(queue.stats().path("largest_groups")).hasSize(10));
            assertThat(queue.stats().at("/largest_groups/0/group").asText()).isEqualTo("large");
            List<String> quiet = new ArrayList<>();
            for (int started = 0; quiet.size() < 20; started++) {
                assertThat(started)
                        .as("starts before every quiet group had one")
                        .isLessThan(BACKLOG / 10);
                JsonNode delivery = finish(worker, 1).get(0);
                if (!delivery.get("group").asText().equals("large")) {
                    quiet.add(delivery.get("id").asText());
                }
            }
            JsonNode held = worker.next();
            holding.set(false);
            worker.settle(held, "done");
            worker.attach(queue.name(), 500);
            other.close();
            other = deployment.start();
            queue.checker().awaitEnded(BACKLOG + 20);
            queue.checker().exactlyOnce();
        }
    }

    @Test
    void weightsHoldWithWorkersOnBothNodes() {
        TestQueue queue = TestQueue.create(one.http(), "{'groups':{'weights':{'gold':3}}}");
        for (String group : List.of("plain", "gold")) {
            queue.submit(IntStream.range(0, 2000)
                    .mapToObj(id -> task("cook", group + id).put("group", group)));
        }
        try (SocketWorker here = queue.worker(2, delivery -> null);
                SocketWorker there = queue.on(other.http()).worker(2, delivery -> null)) {
            eventually(() ->
                    assertThat(queue.stats().path("groups_with_work").asInt()).isEqualTo(2));
            Map<String, Long> starts = IntStream.range(0, 400)
                    .mapToObj(turn -> finish(turn % 2 == 0 ? here : there, 1).get(0))
                    .collect(groupingBy(delivery -> delivery.get("group").asText(), counting()));
            assertThat(starts.get("plain")).isCloseTo(100, withinPercentage(10));
        }
        queue.http().delete(queue.path("?force=true"));
    }

    /** A task that it held would keep its partition from moving. */
    private static SocketWorker attachOnceSpread(TestQueue queue, SocketWorker.Behaviour behaviour) {
        SocketWorker worker = queue.worker(1, behaviour, "no-such-name");
        eventually(() -> assertThat(queue.items("/partitions").stream()
                        .map(each -> each.get("node"))
                        .distinct())
                .hasSize(2)
                .noneMatch(JsonNode::isNull));
        return worker.attach(queue.name(), 1);
    }

    private static void awaitHigh(TestQueue queue, int count) {
        eventually(
                () -> assertThat(queue.stats().at("/waiting_by_priority/high").asInt())
                        .isEqualTo(count));
    }

    private static List<JsonNode> finish(SocketWorker worker, int count) {
        List<JsonNode> deliveries = new ArrayList<>();
        while (deliveries.size() < count) {
            JsonNode delivery = worker.next();
            worker.settle(delivery, "done");
            deliveries.add(delivery);
        }
        return deliveries;
    }
}
