package dev.tiffin.tasks.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tiffin.tasks.checkpoint.CommitDraft;
import dev.tiffin.tasks.model.TaskOutcome;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ManyStuckKeysTest {
    private final FaultFreePartition partition = new FaultFreePartition();

    @Test
    void aHundredThousandHoldUpNothingAndAHandOverRepeatsNothing() {
        int stuck = 100_000;
        submitStuckAmongHealthy(stuck);
        submitStuckAmongHealthy(stuck);
        partition.runUntil(2000, () -> partition.finished.cardinality() == 2 * stuck);
        assertThat(partition.starts).isEqualTo(3 * stuck);
        assertThat(partition.mostWeight).as("tasks in memory").isLessThan(6000);
        assertThat(partition.stored.bytesWritten).isLessThan(100L * stuck);

        partition.handOver();
        partition.run(200);
        long written = partition.stored.bytesWritten;
        for (int commit = 0; commit < 100; commit++) {
            partition.submit("cook", "new-" + commit);
            partition.submit("cook", "stuck-new-" + commit);
            partition.run(10);
        }
        assertThat(partition.starts).isEqualTo(3 * stuck + 200);
        assertThat(partition.stored.bytesWritten - written)
                .as("bytes for 100 commits")
                .isLessThan(10_000);
        assertThat(partition.stored.checkpoint().unfinished(4L * stuck + 200)).isEqualTo(2L * stuck + 100);

        partition.fails = task -> false;
        partition.now += Duration.ofHours(2).toMillis();
        partition.runUntil(5000, () -> partition.finished.cardinality() == 4 * stuck + 200);
        partition.runUntil(2000, () -> partition.stored.last().offset() == 4L * stuck + 200);
        assertThat(partition.starts).isEqualTo(5 * stuck + 300);
        assertThat(partition.stored.last().pointer()).isEmpty();
        assertThat(partition.tracker.stuckEntries()).isZero();
    }

    /** Commits are drafted on an event loop. What a draft allocates stands for its time, which depends on the machine. */
    @Test
    void draftingAWholeCheckpointCostsNoMoreForManyStuckKeys() {
        submitStuckAmongHealthy(40_000);
        submitStuckAmongHealthy(40_000);
        partition.runUntil(2000, () -> partition.finished.cardinality() == 80_000);
        partition.run(20);

        partition.tracker.checkpointWritten(false);
        assertWholeDraftIsCheap();
        partition.handOver();
        partition.tracker.commitFailed();
        assertWholeDraftIsCheap();
    }

    private void assertWholeDraftIsCheap() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        CommitDraft draft = partition.tracker.takeCommit(partition.now).orElseThrow();
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1 << 20);

        assertThat(((CommitDraft.AfterWrite) draft).whole()).isTrue();
        partition.stored.store(partition.tracker, draft);
        assertThat(partition.stored.checkpoint().unfinished(160_000)).isEqualTo(80_000);
    }

    @Test
    void retriesThatNeverEndAndNewTasksEachGetAShare() {
        partition.backoff = Duration.ofMillis(50);
        submitStuckAmongHealthy(20_000);
        partition.runUntil(500, () -> partition.finished.cardinality() == 20_000);

        int before = partition.starts;
        for (int i = 0; i < 50_000; i++) {
            partition.submit("cook", null);
        }
        partition.runUntil(300, () -> partition.finished.cardinality() == 70_000);
        assertThat(partition.starts - before - 50_000).as("retries meanwhile").isGreaterThan(5000);
    }

    @Test
    void stuckKeysWhoseNameLosesItsWorkerHoldUpNoOtherNameAndItsRetries() {
        partition.backoff = Duration.ofSeconds(5);
        submitStuckAmongHealthy(30_000);
        partition.runUntil(500, () -> partition.finished.cardinality() == 30_000);

        partition.names = Set.of("deliver");
        partition.run(700);
        for (int i = 0; i < 3000; i++) {
            partition.submit("deliver", "stuck-rider-" + i);
        }
        partition.run(50);
        partition.fails = task -> false;
        partition.runUntil(700, () -> partition.finished.cardinality() == 33_000);
        assertThat(partition.mostWeight).isLessThan(8000);
    }

    @Test
    void aHundredThousandKeysOfANameWithNoWorkerHoldUpNoOtherKey() {
        partition.names = Set.of("cook");
        for (int i = 0; i < 100_000; i++) {
            partition.submit("deliver", "rider-" + i);
            partition.submit("cook", "cook-" + i);
        }
        partition.runUntil(1000, () -> partition.finished.cardinality() == 100_000);
    }

    @Test
    void hundredsOfLongTasksWithLongLinesHoldUpNoOtherKey() {
        partition.hangs = task -> task.key() != null;
        for (int i = 0; i < 50_000; i++) {
            partition.submit("cook", "long-" + i % 900);
        }
        partition.submit("cook", null);
        partition.runUntil(2000, () -> partition.finished.cardinality() == 1);

        partition.hangs = task -> false;
        partition.runUntil(2000, () -> partition.finished.cardinality() == 50_001);
    }

    @Test
    void anEvictedTaskCanBeFailedOrCancelled() {
        submitStuckAmongHealthy(3000);
        partition.submit("cook", "stuck-2500");
        partition.run(50);
        partition.handOver();
        partition.run(50);
        assertThat(partition.tracker.checkpoint(partition.now).evicted()).anyMatch(task -> task.offset() == 5000);
        int starts = partition.starts;

        assertThat(partition.scheduler.fail("5000", "main:0:5002", partition.now))
                .isEmpty();
        assertThat(partition.scheduler.fail("5000", "main:0:5000", partition.now))
                .hasSize(1);
        partition.scheduler.cancel("5002", 0, partition.now);
        partition.scheduler.cancel("5004", -1, partition.now);
        assertThat(partition.tracker.hasFinished(5000)).isFalse();
        partition.run(10);

        assertThat(partition.tracker.hasFinished(5000)).isTrue();
        assertThat(partition.endings).hasSize(2).endsWith(TaskOutcome.Dropped.CANCELLED);
        assertThat(((TaskOutcome.Dead) partition.endings.get(0))
                        .task()
                        .history()
                        .failures())
                .isOne();
        assertThat(partition.starts).as("with the next of the failed one's key").isEqualTo(starts + 1);
    }

    @Test
    void anEvictedTaskCanBeWithdrawnOrRetriedNow() {
        submitStuckAmongHealthy(3000);
        partition.run(50);
        partition.handOver();
        partition.run(50);
        assertThat(partition.tracker.checkpoint(partition.now).evicted()).anyMatch(task -> task.offset() == 5000);
        partition.fails = task -> false;
        int starts = partition.starts;

        assertThat(partition.scheduler.retryNow("5000", "main:0:5002", partition.now))
                .isFalse();
        assertThat(partition.scheduler.retryNow("5000", "main:0:5000", partition.now))
                .isTrue();
        partition.scheduler.withdraw("5002", task -> TaskOutcome.Dropped.CANCELLED, partition.now);
        partition.scheduler.withdraw("5004", task -> null, partition.now);
        partition.run(20);

        assertThat(partition.starts).isEqualTo(starts + 1);
        assertThat(partition.tracker.hasFinished(5000)).isTrue();
        assertThat(partition.tracker.hasFinished(5002)).isTrue();
        assertThat(partition.tracker.hasFinished(5004)).isFalse();
    }

    @Test
    void whenTheNodeHasNoMoreRoomTheLimitIsNamedAndEndsWithTheFailures() {
        partition.stuckEntriesFull = true;
        submitStuckAmongHealthy(10_000);
        partition.run(100);

        FetchPolicy fetchPolicy = partition.scheduler.fetchPolicy();
        assertThat(fetchPolicy.readLimit(partition.tracker, partition.now)).contains(FetchPauseReason.STUCK_KEYS);
        assertThat(fetchPolicy.stuckEntries()).isLessThan(3000);

        partition.fails = task -> false;
        partition.now += Duration.ofHours(2).toMillis();
        partition.runUntil(500, () -> partition.finished.cardinality() == 20_000);
        assertThat(fetchPolicy.readLimit(partition.tracker, partition.now)).isEmpty();
    }

    @Test
    void aQueueWithNothingStuckWritesNoCheckpointAndReadsNothingTwice() {
        for (int i = 0; i < 100_000; i++) {
            partition.submit("cook", i % 2 == 0 ? null : "k" + i % 5000);
        }
        partition.runUntil(500, () -> partition.finished.cardinality() == 100_000);

        assertThat(partition.stored.bytesWritten).isZero();
        assertThat(partition.catchUps).isZero();
    }

    private void submitStuckAmongHealthy(int keys) {
        partition.fails = task -> task.key() != null && task.key().startsWith("stuck");
        for (int i = 0; i < keys; i++) {
            partition.submit("cook", "stuck-" + i);
            partition.submit("cook", "healthy-" + i);
        }
    }
}
