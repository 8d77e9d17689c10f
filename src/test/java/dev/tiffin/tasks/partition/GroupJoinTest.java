package dev.tiffin.tasks.partition;

import static dev.tiffin.tasks.partition.DispatchFixture.WORKER_GRACE;
import static dev.tiffin.tasks.scheduler.WorkerAnswer.Kind.DONE;
import static dev.tiffin.tasks.scheduler.WorkerAnswer.Kind.FAIL;
import static dev.tiffin.tasks.scheduler.WorkerAnswer.Kind.RETRY;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.log.PartitionClaim;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.partition.DispatchFixture.DispatchingNode;
import dev.tiffin.tasks.scheduler.Worker;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** When a node joins and leaves a queue's consumer group, as its workers and the queue itself come and go. */
class GroupJoinTest {
    private final DispatchFixture fixture = new DispatchFixture();
    private final InMemoryTaskLog log = fixture.log;

    @Test
    void aWorkerThatIsBackWithinTheGraceCausesNoRebalance() {
        DispatchingNode node = fixture.startNode();
        fixture.submit(0, "interrupted", null);
        PartitionClaim claim = node.assign(0);
        node.session.end();
        fixture.pass(WORKER_GRACE.minusSeconds(2));
        assertThat(node.needed).isTrue();

        node.attachWorker(Worker.Kind.BRIDGE);
        fixture.pass(WORKER_GRACE);
        assertThat(node.running()).containsExactly("interrupted");
        assertThat(claim.released()).isFalse();
        assertThat(log.members).hasSize(1);
    }

    @Test
    void afterTheGraceTheNodeLeavesAndNoLongerNeedsItsDispatcher() {
        DispatchingNode node = fixture.startNode();
        fixture.submit(0, "done", null);
        node.assign(0);
        node.answer("done", DONE);
        node.session.end();
        fixture.pass(WORKER_GRACE.plusSeconds(4));

        assertThat(node.member.left).isTrue();
        assertThat(node.needed).isFalse();
        assertThat(fixture.commit(0).offset()).isOne();
    }

    @Test
    void aWorkerWaitsForAQueueThatDoesNotExistYet() {
        QueueSpec later = fixture.queue;
        fixture.queue = null;
        DispatchingNode node = fixture.startNode();
        fixture.pass(WORKER_GRACE.multipliedBy(2));
        assertThat(log.members).isEmpty();
        assertThat(node.needed).isTrue();

        fixture.changeQueue(later);
        assertThat(log.members).hasSize(1);
    }

    @Test
    void aDeletedQueueStopsItsTasksAndGivesBackItsMemory() {
        DispatchingNode node = fixture.startNode();
        fixture.submit(0, "running", null);
        node.assign(0);
        long allButOneKib = (DispatchFixture.BUFFER_BYTES >> 10) - 1;
        assertThat(node.budget.add(allButOneKib, 0, 0, false).memoryFull()).isTrue();

        fixture.changeQueue(null);
        assertThat(node.running()).isEmpty();
        assertThat(node.member.left).isTrue();
        assertThat(node.budget.add(0, 0, 0, false).memoryFull()).isFalse();
    }

    @Test
    void aQueueThatIsMadeAgainGetsTheWorkersAndNothingElseOfTheOld() {
        DispatchingNode node = fixture.startNode();
        fixture.submit(0, "late", "k");
        fixture.submit(0, "unstored", null);
        node.assign(0);
        log.produces.fail();
        node.answer("unstored", RETRY);

        log.produces.heal();
        ObjectNode recreated = Json.MAPPER.valueToTree(fixture.queue);
        fixture.changeQueue(Json.MAPPER.convertValue(recreated.put("incarnation", "1"), QueueSpec.class));
        assertThat(log.members.get(0).left).isTrue();
        assertThat(node.member.queue.incarnation()).isEqualTo("1");
        fixture.submit(0, "new", "k");
        node.assign(0);
        node.answer("late", FAIL);
        fixture.pass(ofSeconds(2));

        assertThat(node.running()).containsExactly("new");
        assertThat(fixture.unfinished(0)).isOne();
        assertThat(log.delayed).isEmpty();
        assertThat(log.deadLetters).isEmpty();
    }

    @Test
    void morePartitionsMeanADrainAndANewJoin() {
        DispatchingNode node = fixture.startNode();
        fixture.submit(0, "running", null);
        node.assign(0);
        fixture.changeQueue(SampleTasks.queue(3, 5000, 3, Duration.ofDays(1)));
        assertThat(node.member.left).isFalse();

        node.answer("running", DONE);
        assertThat(fixture.commit(0).offset()).isOne();
        assertThat(log.members).extracting(member -> member.queue.partitions()).containsExactly(2, 3);
    }
}
