package dev.tiffin.tasks.partition;

import static dev.tiffin.tasks.partition.DispatchFixture.MOMENT;
import static dev.tiffin.tasks.partition.DispatchFixture.STALL_AFTER;
import static dev.tiffin.tasks.scheduler.WorkerAnswer.Kind.DONE;
import static dev.tiffin.tasks.scheduler.WorkerAnswer.Kind.FAIL;
import static dev.tiffin.tasks.scheduler.WorkerAnswer.Kind.RETRY;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.tasks.log.PartitionClaim;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.partition.DispatchFixture.DispatchingNode;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import io.vertx.core.Future;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An offset is committed only after what became of its task is durable. */
class DurableOutcomeTest {
    private final DispatchFixture fixture = new DispatchFixture();
    private final InMemoryTaskLog log = fixture.log;
    private final DispatchingNode node = fixture.startNode();
    private PartitionClaim claim;

    @BeforeEach
    void runTwoTasks() {
        fixture.submit(0, "first", null);
        fixture.submit(0, "second", null);
        claim = node.assign(0);
    }

    @ParameterizedTest
    @EnumSource(names = {"RETRY", "FAIL"})
    void aSlowRetryOrDeadLetterHoldsBackItsOwnOffsetAlone(WorkerAnswer.Kind kind) {
        log.produces.hang();
        node.answer("first", kind);
        node.answer("second", DONE);
        assertThat(fixture.commit(0).offset()).isZero();
        assertThat(fixture.unfinished(0)).isOne();

        log.produces.heal();
        fixture.pass(MOMENT);
        assertThat(kind == RETRY ? log.delayed : log.deadLetters)
                .extracting(TaskRecord::id)
                .containsExactly("first");
        assertThat(fixture.commit(0).offset()).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"RETRY", "FAIL"})
    void aWriteThatFailsIsRepeatedAndHealthSaysThatTheQueueIsStalled(WorkerAnswer.Kind kind) {
        node.answer("second", DONE);
        log.produces.fail();
        node.answer("first", kind);
        fixture.pass(STALL_AFTER.plusSeconds(2));
        assertThat(fixture.commit(0).offset()).isZero();
        assertThat(log.produces.count).as("tries, with a pause between").isBetween(10, 30);
        assertThat(node.dispatcher.faults()).containsExactly("q is stalled");

        log.produces.heal();
        fixture.pass(ofSeconds(2));
        assertThat(kind == RETRY ? log.delayed : log.deadLetters).hasSize(1);
        assertThat(fixture.commit(0).offset()).isEqualTo(2);
        assertThat(fixture.started).containsExactly("first", "second");
        assertThat(node.dispatcher.faults()).isEmpty();
    }

    @Test
    void theNextOwnerRepeatsAnAttemptWhoseOutcomeWasNeverStored() {
        log.produces.fail();
        node.answer("first", FAIL);
        node.answer("second", DONE);
        node.member.lose(claim);
        fixture.pass(MOMENT);
        log.produces.heal();

        DispatchingNode next = fixture.startNode();
        next.assign(0);
        fixture.pass(ofSeconds(2));
        assertThat(next.running()).containsExactly("first");
        assertThat(next.attempt("first").number()).isOne();
        assertThat(log.deadLetters).as("what the former owner stored").isEmpty();
    }

    @Test
    void anOperatorsFailIsAnsweredOnlyAfterTheDeadLetterAndItsCommit() {
        log.produces.hang();
        Future<?> failed = node.fail("first");
        node.answer("second", DONE);
        assertThat(node.running()).isEmpty();
        assertThat(failed.isComplete()).isFalse();

        log.commits.hang();
        log.produces.heal();
        fixture.pass(MOMENT);
        assertThat(log.deadLetters).hasSize(1);
        assertThat(failed.isComplete()).isFalse();

        log.commits.heal();
        fixture.pass(MOMENT);
        assertThat(failed.succeeded()).isTrue();
        assertThat(fixture.commit(0).offset()).isEqualTo(2);
    }

    /** A step of the task "first", which fails while told to. */
    private static final class CountingStep implements TaskEndStep {
        int calls;
        boolean fails;

        @Override
        public boolean appliesTo(TaskRecord task) {
            return task.id().equals("first");
        }

        @Override
        public Future<?> store(QueueSpec queue, TaskRecord task, TaskOutcome outcome) {
            calls++;
            return fails ? Future.failedFuture("down") : Future.succeededFuture();
        }
    }

    private CountingStep addStep(boolean fails) {
        CountingStep step = new CountingStep();
        step.fails = fails;
        fixture.endSteps.add(step);
        return step;
    }

    @ParameterizedTest
    @EnumSource(names = {"DONE", "FAIL"})
    void aTaskEndsOnlyAfterItsStepsAndNoneThatSucceededIsRepeated(WorkerAnswer.Kind kind) {
        CountingStep sound = addStep(false);
        CountingStep failing = addStep(true);
        node.answer("first", kind);
        node.answer("second", DONE);
        fixture.pass(ofSeconds(2));
        assertThat(fixture.commit(0).offset()).isZero();
        assertThat(fixture.unfinished(0)).isOne();
        assertThat(log.deadLetters).isEmpty();
        assertThat(failing.calls).isGreaterThan(1);

        failing.fails = false;
        log.produces.fail();
        int callsBefore = failing.calls;
        fixture.pass(ofSeconds(2));
        log.produces.heal();
        fixture.pass(ofSeconds(2));
        assertThat(fixture.commit(0).offset()).isEqualTo(2);
        assertThat(log.deadLetters).hasSize(kind == DONE ? 0 : 1);
        assertThat(List.of(sound.calls, failing.calls)).containsExactly(1, callsBefore + 1);
    }

    /** Otherwise a next task would be dropped as a duplicate of its parent, whose key was yet to be freed. */
    @Test
    void aStepWaitsForTheOneBeforeIt() {
        CountingStep earlier = addStep(true);
        CountingStep later = addStep(false);
        node.answer("first", DONE);
        fixture.pass(ofSeconds(2));
        assertThat(later.calls).isZero();

        earlier.fails = false;
        fixture.pass(ofSeconds(2));
        assertThat(later.calls).isOne();
    }

    @Test
    void theNextOwnerRepeatsATaskWhoseStepWasNeverStored() {
        CountingStep step = addStep(true);
        node.answer("first", DONE);
        node.answer("second", DONE);
        node.member.lose(claim);
        fixture.pass(MOMENT);
        int calls = step.calls;

        DispatchingNode next = fixture.startNode();
        next.assign(0);
        fixture.pass(ofSeconds(2));
        assertThat(next.running()).containsExactly("first");
        assertThat(step.calls).as("tries by the former owner").isEqualTo(calls);
    }

    @Test
    void aRetryIsNoEnd() {
        CountingStep step = addStep(false);
        node.answer("first", RETRY);
        assertThat(log.delayed).hasSize(1);
        assertThat(step.calls).isZero();
    }
}
