package dev.tiffin.tasks.caps;

import static dev.tiffin.tasks.TaskGuaranteeChecker.task;
import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.TestQueue.throughout;
import static dev.tiffin.tasks.TwoNodeTasksIT.awaitOwners;
import static dev.tiffin.tasks.caps.RunningHandlers.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.server.NodeRole;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.TestBroker;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import dev.tiffin.tools.devbroker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Caps and group rates on two worker nodes and two clusters, one of which has the newer group protocol. */
class CapsIT {
    private static EmbeddedBroker secondBroker;
    private static StoreProxy store;
    private static TestDeployment deployment;
    private static TestNode api;
    private static final TestNode[] WORKER_NODES = new TestNode[2];

    private int submitted;

    @BeforeAll
    static void start() {
        secondBroker = TestBroker.start(Map.of());
        store = new StoreProxy();
        deployment = store.inFrontOf(TestDeployment.dynamo())
                .with("kafka.clusters.b.bootstrap", secondBroker.bootstrap())
                .with("kafka.clusters.b.properties.group.protocol", "consumer");
        api = new TestNode(deployment, EnumSet.of(NodeRole.API), List.of());
        WORKER_NODES[0] = deployment.start();
        WORKER_NODES[1] = deployment.start();
    }

    @AfterAll
    static void stop() {
        store.heal();
        List.of(WORKER_NODES).forEach(TestNode::close);
        api.close();
        store.close();
        secondBroker.close();
    }

    @Test
    void theDocumentedCapsAreReachedAndHoldThroughAnOutageOfTheStore() throws IOException {
        String page = Files.readString(Path.of("docs/reference/caps.md"));
        TestQueue queue = TestQueue.create(api.http(), "{'partitions':4}");
        try (RunningHandlers handlers = new RunningHandlers()) {
            List.of(WORKER_NODES).forEach(node -> handlers.attach(queue.on(node.http())));
            awaitOwners(queue, 2);
            queue.patch(StringUtils.substringBetween(page, "```json", "```"));
            awaitOwners(queue, 1);

            submit(queue, 8, "charge", "shop");
            eventually(() -> assertThat(handlers.running("shop")).isEqualTo(5));
            submit(queue, 4, "refund", "cafe");
            eventually(() -> assertThat(handlers.running("refund")).isEqualTo(2));
            IntStream.range(0, 40).forEach(group -> submit(queue, 5, "charge", "g" + group));
            eventually(() -> assertThat(handlers.running(ALL)).isEqualTo(20));

            store.inject(call -> StoreProxy.Fault.ERROR);
            try {
                handlers.letFinish(true);
                queue.checker().verify().exactlyOnce();
            } finally {
                store.heal();
            }
            assertThat(List.of(handlers.most(ALL), handlers.most("refund"), handlers.most("shop")))
                    .containsExactly(20, 2, 5);
            eventually(() -> queue.patch("{'concurrency':null,'names':null,'groups':null}"));
            awaitOwners(queue, 2);
        }
    }

    @Test
    void limitsHoldThroughMorePartitionsAMoveToAnotherClusterAndADeploy() {
        TestQueue queue = TestQueue.create(api.http(), "{'partitions':2,'concurrency':3}");
        TestQueue daily = TestQueue.create(api.http(), "{'partitions':1,'groups':{'rate_limit':0.00001}}");
        try (RunningHandlers handlers = new RunningHandlers();
                RunningHandlers mailers = new RunningHandlers()) {
            handlers.attach(queue);
            mailers.attach(daily);
            mailers.letFinish(true);
            submit(daily, 1, "mail", "first");
            daily.checker().verify();

            whileBusy(
                    queue,
                    handlers,
                    () -> api.http()
                            .patch(queue.path("?force=true"), "{\"partitions\":3}")
                            .expect(200));
            String both = "{'clusters':{'submit':{'main':0,'b':1},'consume':['main','b']}}";
            daily.patch(both);
            whileBusy(queue, handlers, () -> queue.patch(both));
            for (TestQueue moved : List.of(queue, daily)) {
                api.http()
                        .patch(moved.path("?force=true"), "{\"clusters\":{\"consume\":[\"b\"]}}")
                        .expect(200);
            }
            for (int i = 0; i < WORKER_NODES.length; i++) {
                int node = i;
                whileBusy(queue, handlers, () -> {
                    handlers.letFinish(true);
                    WORKER_NODES[node].close();
                    WORKER_NODES[node] = deployment.start();
                });
            }

            queue.checker().verify().exactlyOnce();
            assertThat(handlers.most(ALL)).isEqualTo(3);
            submit(daily, 1, "mail", "first");
            submit(daily, 1, "mail", "second");
            eventually(() -> assertThat(mailers.starts("second")).hasSize(1));
            throughout(
                    Duration.ofMillis(500),
                    () -> assertThat(mailers.starts("first")).hasSize(1));
        }
    }

    /** Makes the change while the cap is full and tasks wait, and then lets them all run. */
    private void whileBusy(TestQueue queue, RunningHandlers handlers, Runnable change) {
        handlers.letFinish(false);
        submit(queue, 60, "charge", "shop");
        eventually(() -> assertThat(handlers.running(ALL)).isEqualTo(3));
        change.run();
        handlers.letFinish(true);
        queue.checker().verify();
        queue.awaitBacklog(0);
    }

    @Test
    void aStoppedTaskKeepsItsSlotUntilItsWorkerAnswers() {
        TestQueue queue = TestQueue.create(api.http(), "{'partitions':1,'concurrency':1,'track':true}");
        queue.submit("{'name':'cook','id':'first'}", "{'name':'cook','id':'second'}");
        try (SocketWorker worker = queue.holdingWorker()) {
            JsonNode first = worker.next();
            long cancelledAt = System.nanoTime();
            api.http().delete(queue.path("/tasks/first"));
            eventually(() -> assertThat(worker.stops).hasSize(1));
            // On a slow enough machine the slot's 10 s are over.
            throughout(
                    Duration.ofMillis(500),
                    () -> assertThat(worker.held.isEmpty() || System.nanoTime() - cancelledAt > 10_000_000_000L)
                            .isTrue());

            worker.settle(first, "release");
            worker.settle(worker.next(), "done");
            queue.awaitState("second", "done");
            assertThat(queue.state("first")).isEqualTo("cancelled");
        }
    }

    private void submit(TestQueue queue, int count, String name, String group) {
        queue.submit(
                IntStream.range(0, count).mapToObj(i -> task(name, submitted++).put("group", group)));
    }
}
