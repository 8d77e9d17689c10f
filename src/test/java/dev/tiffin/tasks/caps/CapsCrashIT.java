package dev.tiffin.tasks.caps;

import static dev.tiffin.tasks.TaskGuaranteeChecker.task;
import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.caps.RunningHandlers.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.server.NodeRole;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.NodeProcess;
import dev.tiffin.testing.OnPackagedProgram;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A capped queue's owner is frozen, and later killed, while its tasks run on another node's worker. */
@OnPackagedProgram
class CapsCrashIT {
    /** The session ends before the link's lease, so the next owner has the partitions while the old tasks still run. */
    private final TestDeployment deployment = TestDeployment.sqlite()
            .with("kafka.clusters.main.properties.session.timeout.ms", "3000")
            .with("kafka.clusters.main.properties.heartbeat.interval.ms", "500")
            .with("links.lease", "6s");

    @Test
    void theNextOwnerWaitsUntilTheTasksHaveStopped() {
        try (NodeProcess doomed = deployment.serve();
                TestNode api = new TestNode(deployment, EnumSet.of(NodeRole.API), List.of());
                RunningHandlers handlers = new RunningHandlers()) {
            TestQueue queue = TestQueue.create(api.http(), "{'partitions':2,'concurrency':3,'timeout':'1h'}");
            queue.checker().exemptFromOrder();
            handlers.attach(queue);
            fillTheCap(queue, handlers, 0);
            try (TestNode next = deployment.start()) {
                doomed.program().signal("STOP");
                awaitRepeats(queue, handlers);
                doomed.program().signal("CONT");
                finishAll(queue, handlers);
            }

            fillTheCap(queue, handlers, 100);
            try (TestNode next = deployment.start()) {
                doomed.close();
                awaitRepeats(queue, handlers);
                finishAll(queue, handlers);
            }
            assertThat(handlers.most(ALL)).isEqualTo(3);
        }
    }

    private static void fillTheCap(TestQueue queue, RunningHandlers handlers, int firstId) {
        handlers.letFinish(false);
        queue.submit(IntStream.range(firstId, firstId + 30).mapToObj(id -> task("charge", id)));
        eventually(() -> assertThat(handlers.running(ALL)).isEqualTo(3));
    }

    private static void awaitRepeats(TestQueue queue, RunningHandlers handlers) {
        queue.checker().crashed();
        int before = handlers.starts(ALL).size();
        eventually(() -> assertThat(handlers.starts(ALL)).hasSizeGreaterThanOrEqualTo(before + 3));
    }

    private static void finishAll(TestQueue queue, RunningHandlers handlers) {
        handlers.letFinish(true);
        queue.checker().verify();
        queue.awaitBacklog(0);
    }
}
