package dev.tiffin.tasks.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogKind;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.model.TaskFlow;
import java.util.Base64;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node of the first release may take a partition over at any commit, and reads only the commit's own text. */
class CheckpointForOlderNodesTest {
    private final FaultFreePartition partition = new FaultFreePartition();

    @BeforeEach
    void startAnUpgrade() {
        partition.olderNodes = true;
        partition.fails = task -> task.key() != null && task.key().startsWith("stuck");
    }

    @Test
    void manyStuckKeysWaitForTheEndOfTheUpgradeAndNothingRepeats() {
        for (int i = 0; i < 12_000; i++) {
            partition.submit("cook", (i % 4 == 0 ? "stuck-" : "healthy-") + i);
        }
        runWhileAnOlderNodeCouldTakeOver(12_000);
        assertThat(partition.scheduler.fetchPolicy().readLimit(partition.tracker, partition.now))
                .map(FetchPauseReason::reason)
                .hasValueSatisfying(reason -> assertThat(reason).contains("upgraded"));

        partition.olderNodes = false;
        partition.runUntil(200, () -> partition.finished.cardinality() == 9000);
        assertThat(partition.starts).isEqualTo(12_000);
    }

    @Test
    void oneStuckKeyAndHundredsOfLongLinesRepeatNothing() {
        partition.hangs = task -> task.key() != null && task.key().startsWith("long");
        partition.submit("cook", "stuck");
        partition.submit("cook", null);
        for (int i = 0; i < 50_000; i++) {
            partition.submit("cook", "long-" + i % 900);
        }
        runWhileAnOlderNodeCouldTakeOver(50_002);

        partition.hangs = task -> false;
        partition.runUntil(2000, () -> partition.finished.cardinality() == 50_001);
    }

    /** The first release sees neither the name nor the key of such a task, so it would take the task for finished. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBacklogWithATaskOfVersionTwoMakesAnOlderNodeReadEverythingAgain(boolean ofKey) {
        partition.names = Set.of("cook");
        partition.flow = new TaskFlow(Priority.NORMAL, null, null, null, null, null, null, null, true);
        for (int i = 0; i < 3000; i++) {
            partition.submit(ofKey ? "cook" : "untaken", ofKey ? "stuck" : null);
        }
        partition.run(20);
        assertThat(partition.stored.checkpoint().deferred()).isPositive();
        assertThat(firstReleaseReads(partition.stored.last())).isFalse();

        partition.handOver();
        partition.flow = TaskFlow.NONE;
        partition.submit("cook", null);
        partition.run(20);
        assertThat(firstReleaseReads(partition.stored.last())).isFalse();

        partition.names = Set.of();
        partition.fails = task -> false;
        partition.now += partition.backoff.multipliedBy(2).toMillis();
        partition.runUntil(4000, () -> partition.finished.cardinality() == 3001);
        partition.run(20);
        assertThat(firstReleaseReads(partition.stored.last())).isTrue();
    }

    @Test
    void aQueueThatOnceHadAPriorityRepeatsNothing() {
        partition.scheduler.configure(SampleTasks.queue(1000, 1_000_000).readingAhead(), partition.now);
        for (int i = 0; i < 30_000; i++) {
            partition.submit(i % 2 == 0 ? "cook" : "untaken", null);
        }
        partition.names = Set.of("cook");
        partition.run(50);
        assertThat(partition.stored.checkpoint().deferred()).isPositive();
        assertThat(firstReleaseReads(partition.stored.last())).isTrue();
    }

    /** It refuses another version, a first number above 1 and a lane in full, and then starts from the offset. */
    private static boolean firstReleaseReads(OffsetCommit commit) {
        return commit.metadata().startsWith("t1:")
                && Base64.getDecoder().decode(commit.metadata().substring(11))[0] <= 1
                && commit.checkpoint().backlogs().stream().noneMatch(backlog -> backlog.kind() == BacklogKind.LANE);
    }

    private void runWhileAnOlderNodeCouldTakeOver(int submitted) {
        for (int commit = 0; commit < 40; commit++) {
            partition.run(10);
            assertThat(partition.stored.last().checkpoint().unfinished(submitted))
                    .as("the tasks that an older node would run")
                    .isEqualTo(submitted - partition.finished.cardinality());
        }
    }
}
