package dev.tiffin.tasks.chains;

import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.TestQueue.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TaskGuaranteeChecker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.TestBroker;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import dev.tiffin.tools.devbroker.EmbeddedBroker;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Parked tasks, when a cluster is left and when it goes down. */
class ChainsAcrossClustersIT {
    private static final String ON_EAST = "{'partitions':1,'clusters':{'submit':{'east':1},'consume':['east']}}";
    private static final String ON_MAIN = "{'clusters':{'submit':{'main':1,'east':null},'consume':['main']}}";

    private static void endTenTasks(TestQueue first, String prefix, TestQueue next) {
        first.submit(IntStream.range(0, 10)
                .mapToObj(i -> json("{'name':'a','key':'k','id':'%s%d','then':{'queue':'%s','name':'b'}}"
                        .formatted(prefix, i, next.name()))));
        first.awaitBacklog(0);
        eventually(() -> assertThat(next.metric("tiffin_task_parked")).isGreaterThanOrEqualTo(10));
    }

    private static void assertAllArrive(TestQueue queue) {
        try (SocketWorker worker = queue.worker(100, delivery -> null)) {
            eventually(() -> assertThat(worker.held.stream()
                            .map(delivery -> delivery.get("id"))
                            .distinct())
                    .hasSize(10));
        }
    }

    @Test
    void theyLeaveAClusterThatDrainsAndWaitInAnotherForOneThatIsDown() {
        EmbeddedBroker east = TestBroker.start(Map.of());
        try (TestNode node = TestDeployment.sqlite()
                .with("kafka.clusters.east.bootstrap", east.bootstrap())
                .with("tasks.drain_timeout", "1s")
                .start()) {
            TestQueue first = TestQueue.create(node.http(), "{'partitions':1}");
            TestQueue moved = TestQueue.create(node.http(), ON_EAST);
            try (SocketWorker worker = first.worker()) {
                TestQueue missing = new TestQueue(node.http(), "missing", new TaskGuaranteeChecker());
                endTenTasks(first, "a", missing);
                eventually(() -> assertThat(node.http()
                                .get("/v1/clusters")
                                .json()
                                .at("/items/0/delayed")
                                .asInt())
                        .as("in east")
                        .isPositive());
                node.http()
                        .patch(moved.path("?force=true"), json(ON_MAIN).toString())
                        .expect(200);
                eventually(() -> assertThat(node.http()
                                .get("/v1/clusters")
                                .json()
                                .at("/items/0/drained")
                                .asBoolean())
                        .isTrue());
                assertAllArrive(TestQueue.create(node.http(), "missing", "{'partitions':1}", missing.checker()));

                TestQueue unreachable = TestQueue.create(node.http(), ON_EAST);
                east.close();
                endTenTasks(first, "b", unreachable);
                node.http()
                        .patch(unreachable.path("?force=true"), json(ON_MAIN).toString())
                        .expect(200);
                assertAllArrive(unreachable);
            }
        } finally {
            east.close();
        }
    }
}
