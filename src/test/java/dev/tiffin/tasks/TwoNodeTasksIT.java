package dev.tiffin.tasks;

import static dev.tiffin.tasks.TaskGuaranteeChecker.task;
import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.TestQueue.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two nodes on one broker and one dynalite. */
public class TwoNodeTasksIT {
    private static TestDeployment deployment;
    private static TestNode one;
    private static TestNode other;

    @BeforeAll
    static void start() {
        deployment = TestDeployment.dynamo().with("tasks.drain_timeout", "20s");
        one = deployment.start();
        other = deployment.start();
    }

    @AfterAll
    static void stop() {
        one.close();
        other.close();
    }

    public static void awaitOwners(TestQueue queue, int nodes) {
        eventually(() -> assertThat(queue.items("/partitions").stream()
                        .map(partition -> partition.get("node").textValue())
                        .distinct())
                .doesNotContainNull()
                .hasSize(nodes));
    }

    @Test
    void theyShareAQueueAndItsRateLimit() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':4}");
        try (SocketWorker here = queue.worker();
                SocketWorker there = queue.on(other.http()).worker()) {
            awaitOwners(queue, 2);
            queue.submit(IntStream.range(0, 4000).mapToObj(i -> task("cook", i).put("key", "k" + i % 100)));
            queue.checker().verify().exactlyOnce();
            assertThat(Stream.of(one, other).map(node -> queue.on(node.http()).metric("tiffin_task_ended_total")))
                    .allMatch(done -> done > 0);
            assertThat(queue.stats().get("workers").asInt()).isEqualTo(2);
            assertThat(one.http().get("/v1/nodes").json().get("items")).hasSize(2);

            queue.patch("{'names':{'limited':{'rate_limit':50}}}");
            eventually(() -> assertThat(
                            queue.on(other.http()).get("").at("/names/limited").isObject())
                    .isTrue());
            long start = System.nanoTime();
            queue.submit(IntStream.range(0, 150).mapToObj(i -> task("limited", "limited-" + i)));
            queue.checker().verify();
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(2900));
        }
    }

    @Test
    void partitionsThatStayKeepFlowingWhileOneThatMovesDrains() {
        // A node that is there from the start may take its partition before any task is held.
        other.close();
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':2}");
        try (SocketWorker here =
                queue.worker(500, delivery -> delivery.get("name").asText().equals("long") ? null : "done")) {
            queue.submit(IntStream.range(0, 20)
                    .mapToObj(i -> task("long", "long-" + i).put("key", "long-" + i)));
            eventually(() -> assertThat(here.held).hasSize(20));
            other = deployment.start();
            try (SocketWorker there = queue.on(other.http()).worker()) {
                // Once the revoke has begun, a probe for the partition that moves waits.
                AtomicInteger probes = new AtomicInteger();
                await().atMost(TaskGuaranteeChecker.PATIENCE)
                        .pollInterval(Duration.ofMillis(200))
                        .until(() -> {
                            queue.submit(IntStream.range(0, 20)
                                    .mapToObj(i -> task("probe", "probe-" + probes.incrementAndGet())));
                            return queue.checker().unfinished().size() > 80;
                        });
                int before = queue.checker().endedCount();
                queue.submit(IntStream.range(0, 5000)
                        .mapToObj(i -> task("cook", i).put("key", "k" + i % 100)));
                queue.checker().awaitEnded(before + 1500);
                assertThat(queue.on(other.http()).metric("tiffin_task_ended_total"))
                        .isZero();
                assertThat(here.stops).isEmpty();

                here.held.forEach(delivery -> here.settle(delivery, "done"));
                queue.checker().verify().exactlyOnce();
                awaitOwners(queue, 2);
            }
        }
    }

    @Test
    void aTaskCancelledWithNoWorkerNeverRunsAndAnyNodeKnowsAnAcceptedId() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':2,'track':true}");
        TestQueue elsewhere = queue.on(other.http());
        queue.submit("{'name':'cook','id':'unwanted','key':'k'}", "{'name':'cook','id':'wanted','key':'k'}");
        assertThat(elsewhere.state("unwanted")).isEqualTo("queued");
        other.http().get(queue.path("/tasks/never")).expect(404);
        other.http().delete(queue.path("/tasks/never")).expect(404);
        other.http().delete(queue.path("/tasks/unwanted")).expect(200);
        queue.checker().ended("unwanted");
        try (SocketWorker worker = queue.holdingWorker()) {
            JsonNode wanted = worker.next();
            assertThat(wanted.get("id").asText()).isEqualTo("wanted");
            other.http().delete(queue.path("/tasks/wanted")).expect(200);
            eventually(() -> assertThat(worker.stops)
                    .containsExactly(wanted.get("delivery").asText()));
            queue.awaitBacklog(0);
            queue.checker().ended("wanted");
            assertThat(queue.checker().verify().starts("unwanted")).isZero();
        }
    }

    @Test
    void aPausedScheduleSkipsItsTicksAndOutlastsADeploy() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        String path = "/v1/schedules/tidy";
        ObjectNode schedule =
                TestQueue.json("{'cron':'* * * * * *','task':{'name':'tidy'}}").put("queue", queue.name());
        List<Instant> ticks = new CopyOnWriteArrayList<>();
        try (SocketWorker worker = queue.worker(
                10,
                delivery -> ticks.add(Instant.parse(delivery.get("id").asText().substring("tidy@".length())))
                        ? "done"
                        : null)) {
            one.http().put(path, schedule.toString()).expect(200);
            eventually(
                    () -> assertThat(one.http().get(path).json().has("last_at")).isTrue());
            one.http()
                    .put(path, schedule.deepCopy().put("paused", true).toString())
                    .expect(200);
            JsonNode deployed =
                    other.http().put(path, schedule.toString()).expect(200).json();
            assertThat(deployed.get("paused").asBoolean()).isTrue();
            assertThat(deployed.get("cron").asText()).isEqualTo("* * * * * *");
            assertThat(deployed.has("next_at")).isFalse();

            // Both nodes have stored the pause, so both know of it.
            Instant paused = Instant.now();
            throughout(Duration.ofMillis(2500), () -> assertThat(ticks).noneMatch(paused::isBefore));
            Instant resumed = Instant.now();
            JsonNode running = other.http()
                    .put(path, schedule.put("paused", false).toString())
                    .expect(200)
                    .json();
            assertThat(running.has("last_at")).isTrue();
            eventually(() -> assertThat(ticks).anyMatch(resumed::isBefore));
            assertThat(ticks).noneMatch(tick -> tick.isAfter(paused) && tick.isBefore(resumed));
        } finally {
            one.http().delete(path);
        }
    }

    @Test
    void aScheduleFiresEachTickOnceUntilItIsDeleted() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        List<String> ticks = new CopyOnWriteArrayList<>();
        try (SocketWorker worker =
                queue.worker(10, delivery -> ticks.add(delivery.get("id").asText()) ? "done" : null)) {
            String schedule = "{'cron':'* * * * * *','timezone':'Asia/Kolkata','queue':'" + queue.name()
                    + "','task':{'name':'sweep'}}";
            assertThat(one.http()
                            .put("/v1/schedules/sweep", schedule.replace('\'', '"'))
                            .expect(200)
                            .json()
                            .has("next_at"))
                    .isTrue();
            eventually(() -> assertThat(ticks).hasSizeGreaterThan(3));
            assertThat(other.http()
                            .get("/v1/schedules")
                            .json()
                            .at("/items/0/last_at")
                            .isTextual())
                    .isTrue();
            other.http().delete("/v1/schedules/sweep").expect(204);
            one.http().get("/v1/schedules/sweep").expect(404);
            Instant deleted = Instant.now();
            throughout(
                    Duration.ofSeconds(2),
                    () -> assertThat(ticks)
                            .doesNotHaveDuplicates()
                            .allMatch(tick -> Instant.parse(tick.substring("sweep@".length()))
                                    .isBefore(deleted.plusSeconds(1))));
        }
    }
}
