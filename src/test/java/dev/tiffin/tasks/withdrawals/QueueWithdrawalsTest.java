package dev.tiffin.tasks.withdrawals;

import static dev.tiffin.tasks.TestQueue.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.ScratchStateStore;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.Withdrawal;
import dev.tiffin.tasks.model.Withdrawal.Kind;
import io.vertx.core.Future;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** On a real store, with a clock that the test moves. Each copy is as on another node. */
class QueueWithdrawalsTest {
    private static final QueueSpec QUEUE = SampleTasks.queue(1, 1);
    private static final long START = 1_000_000;
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final TaskRecord TASK = dueAt(START + DAY);

    private final AtomicLong now = new AtomicLong(START);
    private final Clock clock = ((InstantSource) () -> Instant.ofEpochMilli(now.get())).withZone(ZoneOffset.UTC);
    private final AtomicBoolean down = new AtomicBoolean();
    private final AtomicInteger calls = new AtomicInteger();

    @AutoClose
    private final ScratchStateStore scratch = new ScratchStateStore();

    private final StateStore real = scratch.at(clock);
    private final StateStore store = (StateStore) Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {StateStore.class}, (proxy, method, arguments) -> {
                calls.incrementAndGet();
                return down.get()
                        ? Future.failedFuture(Problems.unavailable("the store is down", null))
                        : method.invoke(real, arguments);
            });

    private static TaskRecord dueAt(long time) {
        return SampleTasks.task("a", "cook", null).afterFailures(0, null, Instant.ofEpochMilli(time));
    }

    private QueueWithdrawals node() {
        return new WithdrawalRegistry(store, clock).of(QUEUE);
    }

    private QueueWithdrawals nodeThatHasRead() {
        QueueWithdrawals copy = node();
        copy.read().await();
        return copy;
    }

    private void add(Kind kind, TaskRecord task) {
        node().add(Withdrawal.of(kind, task)).await();
    }

    @Test
    void aCancelCoversRetriesOfItsSubmitAndNoOtherSubmit() {
        add(Kind.CANCELLED, TASK);
        QueueWithdrawals copy = nodeThatHasRead();

        assertThat(copy.covering(TASK).outcome()).isEqualTo(TaskOutcome.Dropped.CANCELLED);
        assertThat(copy.covering(TASK.afterFailures(1, "x", Instant.EPOCH))).isNotNull();
        assertThat(copy.covering(TASK.redriven(START))).isNull();
        assertThat(copy.covering(SampleTasks.task("b", "cook", null))).isNull();
    }

    @Test
    void anOriginalThatWasRunEarlyHasNoEndOfItsOwnEvenIfItsCopyIsCancelled() {
        add(Kind.SUPERSEDED, TASK);
        assertThat(nodeThatHasRead().covering(dueAt(START))).isNull();

        add(Kind.CANCELLED, TASK);
        QueueWithdrawals copy = nodeThatHasRead();
        assertThat(copy.covering(TASK).outcome()).isEqualTo(new TaskOutcome.Superseded());
        assertThat(copy.covering(dueAt(START)).outcome()).isEqualTo(TaskOutcome.Dropped.CANCELLED);
        assertThat(copy.countDelayed(QUEUE)).isEqualTo(1);
        assertThat(copy.countDelayed(QUEUE.withPurge("cook", clock.instant()))).isZero();
        now.addAndGet(DAY);
        assertThat(copy.countDelayed(QUEUE)).isZero();
    }

    @Test
    void noStartUsesACopyThatIsOlderThanTheWaitBeforeACancelsAnswer() {
        QueueWithdrawals copy = nodeThatHasRead();
        add(Kind.CANCELLED, TASK);
        calls.set(0);
        for (int start = 0; start < 1000; start++) {
            assertThat(copy.isRecent(now.get())).isTrue();
        }
        assertThat(calls).hasValue(0);

        now.addAndGet(QueueWithdrawals.MAX_AGE_MS);
        copy.readForStart().await();
        assertThat(copy.covering(TASK)).isNotNull();
    }

    @Test
    void inAnOutageOnlyANodeThatHasReadThemGoesOnAndItCatchesUpAfterwards() {
        QueueWithdrawals copy = nodeThatHasRead();
        now.addAndGet(1000);
        add(Kind.CANCELLED, TASK);
        down.set(true);
        now.addAndGet(60_000);

        copy.readForStart().await();
        assertThat(copy.isRecent(now.get())).isTrue();
        assertThatThrownBy(() -> node().readForStart().await()).hasMessageContaining("the store is down");

        down.set(false);
        copy.read().await();
        assertThat(copy.covering(TASK)).isNotNull();
    }

    @Test
    void itLastsUntilItsOwnRecordHasEndedAndIsThenForgotten() {
        add(Kind.CANCELLED, TASK);
        QueueWithdrawals copy = nodeThatHasRead();
        copy.taskEnded(dueAt(START)).await();
        now.addAndGet(300 * DAY);
        assertThat(nodeThatHasRead().covering(TASK)).isNotNull();

        copy.taskEnded(TASK).await();
        assertThat(nodeThatHasRead().covering(TASK)).isNotNull();
        now.addAndGet(DAY);
        copy.read().await();
        eventually(() -> assertThat(copy.size()).isZero());
        assertThat(copy.covering(TASK)).isNull();
    }

    @Test
    void aPurgeEndsThoseWhoseRecordsItMayHaveDeleted() {
        add(Kind.CANCELLED, dueAt(START - 1));
        add(Kind.SUPERSEDED, TASK);

        node().endPurged(QUEUE.withPurge("", clock.instant())).await();
        now.addAndGet(DAY / 2);

        assertThat(nodeThatHasRead().size()).isEqualTo(1);
        assertThat(nodeThatHasRead().covering(TASK)).isNotNull();
    }

    /** Stats, gauges and delayed submits all ask for it, on event loops, and a queue may have 100,000 withdrawals. */
    @Test
    void countingTheDelayedAllocatesNothingForEachWithdrawal() {
        int count = 10_000;
        StateStore takesAll = (StateStore) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StateStore.class},
                (proxy, method, arguments) -> Future.succeededFuture());
        QueueWithdrawals copy = new WithdrawalRegistry(takesAll, clock).of(QUEUE);
        for (int token = 0; token < count; token++) {
            copy.add(new Withdrawal(Kind.CANCELLED, "a", "cook", token, 1, START + DAY))
                    .await();
        }
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        assertThat(copy.countDelayed(QUEUE)).isEqualTo(count);

        long before = threads.getCurrentThreadAllocatedBytes();
        long counted = copy.countDelayed(QUEUE);
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(counted).isEqualTo(count);
        assertThat(allocated).isLessThan(count);
    }

    @Test
    void itIsStoredInFormatOne() {
        add(Kind.CANCELLED, TASK);

        StateItem item = real.list("withdrawals/q.0", null, 2).await().get(0);
        assertThat(item.sort()).startsWith("000000001000000/");
        assertThat(item.value()).asString(UTF_8).isEqualTo("""
                {"format":1,"withdrawal":{"kind":"CANCELLED","id":"a","name":"cook","token":1,"submitted_at":1,\
                "due_at":87400000},"ended":false}""");
    }
}
