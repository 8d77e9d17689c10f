package dev.tiffin.tasks.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.ScratchStateStore;
import dev.tiffin.tasks.model.DedupeClaim;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskRecord.History;
import dev.tiffin.tasks.model.TaskRecord.Options;
import dev.tiffin.tasks.model.TaskRecord.Payload;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.model.TaskStatus.State;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TaskStatusStoreTest {
    private static final Duration RETENTION = Duration.ofDays(7);
    private static final QueueSpec QUEUE = QueueSpec.withDefaults("q", "0", "kitchen", 10, Duration.ofSeconds(5));

    @AutoClose
    private final ScratchStateStore scratch = new ScratchStateStore();

    private TaskStatusStore onDay(int day) {
        Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofDays(day));
        return new TaskStatusStore(scratch.at(clock), clock, RETENTION);
    }

    private static TaskRecord task(long token, String dedupeKey, Instant dueAt) {
        return task(new Options(dedupeKey, dueAt, null, null, null), 1, token);
    }

    private static TaskRecord expiring(long token, Instant expiresAt) {
        return task(new Options("once", null, expiresAt, null, null), token, token);
    }

    private static TaskRecord task(Options options, long submittedAt, long token) {
        History history = new History(submittedAt, token, 0, 0, null);
        return new TaskRecord(
                "a", "cook", null, Map.of(), new Payload(new byte[0], false), options, history, TaskFlow.NONE);
    }

    private static State shown(TaskStatusStore statuses, QueueSpec queue) {
        return statuses.get(queue, "a").await().orElseThrow().stateAt(queue, System.currentTimeMillis());
    }

    private static void assertStatusFollows(TaskStatusStore statuses, QueueSpec queue, TaskRecord task) {
        assertThat(statuses.recordStart(queue, task, 1).await()).isEmpty();
        assertThat(shown(statuses, queue)).isEqualTo(State.RUNNING);
        statuses.recordOutcome(queue, task, new TaskOutcome.RetryInPlace(0, "no gas"))
                .await();
        assertThat(shown(statuses, queue)).isEqualTo(State.QUEUED);
        statuses.recordOutcome(queue, task, new TaskOutcome.Done(null, null)).await();
        assertThat(shown(statuses, queue)).isEqualTo(State.DONE);
    }

    private static TaskOutcome end(State state, TaskRecord task) {
        return switch (state) {
            case DONE -> new TaskOutcome.Done(null, null);
            case DEAD -> new TaskOutcome.Dead(task);
            default -> new TaskOutcome.Dropped(state, "dropped");
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"DEAD", "CANCELLED", "EXPIRED"})
    void aRepeatOfATaskThatEndedBeforeItStartedIsANewSubmit(State state) {
        TaskStatusStore statuses = onDay(0);
        TaskRecord first = statuses.recordSubmit(QUEUE, task(1, "once", null)).await();
        statuses.recordOutcome(QUEUE, first, end(state, first)).await();

        TaskRecord again = statuses.recordSubmit(QUEUE, task(2, "once", null)).await();
        assertThat(shown(statuses, QUEUE)).isEqualTo(State.QUEUED);
        assertStatusFollows(statuses, QUEUE, again);
    }

    @ParameterizedTest
    @EnumSource(names = {"DONE", "DEAD", "CANCELLED", "EXPIRED"})
    void aRepeatOfATaskThatRanLeavesItsStatusOnlyWhileTheKeyHolds(State state) {
        TaskRecord first = onDay(0).recordSubmit(QUEUE, task(1, "once", null)).await();
        onDay(0).recordStart(QUEUE, first, 1).await();
        TaskStatusStore held = onDay(5);
        if (state == State.CANCELLED) {
            held.cancel(QUEUE, "a").await();
        }
        held.recordOutcome(QUEUE, first, end(state, first)).await();
        TaskRecord duplicate = held.recordSubmit(QUEUE, task(2, "once", null)).await();
        assertThat(shown(held, QUEUE)).isEqualTo(state);
        held.recordOutcome(
                        QUEUE,
                        duplicate,
                        held.recordStart(QUEUE, duplicate, 1).await().orElseThrow())
                .await();
        assertThat(shown(held, QUEUE)).isEqualTo(state);

        TaskStatusStore lapsed = onDay(8);
        TaskRecord again = lapsed.recordSubmit(QUEUE, task(3, "once", null)).await();
        assertThat(shown(lapsed, QUEUE)).isEqualTo(State.QUEUED);
        assertStatusFollows(lapsed, QUEUE, again);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRepeatIsANewSubmitThoughNoDispatcherHasYetSeenTheFirstExpiredOrPurged(boolean purged) {
        TaskStatusStore statuses = onDay(0);
        QueueSpec queue = purged ? QUEUE.withPurge("cook", Instant.ofEpochMilli(2)) : QUEUE;
        TaskRecord first = statuses.recordSubmit(queue, expiring(1, purged ? null : Instant.EPOCH))
                .await();
        TaskRecord again = statuses.recordSubmit(queue, expiring(2, null)).await();
        assertThat(shown(statuses, queue)).isEqualTo(State.QUEUED);

        statuses.recordOutcome(queue, first, end(purged ? State.CANCELLED : State.EXPIRED, first))
                .await();
        assertThat(shown(statuses, queue)).isEqualTo(State.QUEUED);
        assertStatusFollows(statuses, queue, again);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ofTwoThatWaitTheStatusFollowsTheOneThatDoesNotExpire(boolean firstExpires) {
        TaskStatusStore statuses = onDay(0);
        Instant soon = Instant.now().plusSeconds(3600);
        TaskRecord first = statuses.recordSubmit(QUEUE, expiring(1, firstExpires ? soon : null))
                .await();
        TaskRecord second = statuses.recordSubmit(QUEUE, expiring(2, firstExpires ? null : soon))
                .await();

        TaskRecord expired = firstExpires ? first : second;
        statuses.recordOutcome(QUEUE, expired, end(State.EXPIRED, expired)).await();
        assertThat(shown(statuses, QUEUE)).isEqualTo(State.QUEUED);
        assertStatusFollows(statuses, QUEUE, firstExpires ? second : first);
    }

    @Test
    void aSubmitThatIsCancelledAloneStaysCancelledAndStartsNoNextTask() {
        TaskStatusStore statuses = onDay(0);
        TaskRecord earlier = statuses.recordSubmit(QUEUE, task(1, null, null)).await();
        TaskRecord running = statuses.recordSubmit(QUEUE, task(2, null, null)).await();
        statuses.recordStart(QUEUE, running, 1).await();

        statuses.cancelSubmit(QUEUE, running).await();
        statuses.cancelSubmit(QUEUE, running).await();

        assertThat(statuses.recordEnding(QUEUE, running).await()).isFalse();
        statuses.recordOutcome(QUEUE, running, new TaskOutcome.Done(null, null)).await();
        assertThat(shown(statuses, QUEUE)).isEqualTo(State.CANCELLED);
        assertThat(statuses.recordStart(QUEUE, earlier, 1).await()).isEmpty();
    }

    @Test
    void aSubmitWhoseNextTaskIsOnItsWayCannotBeCancelled() {
        TaskStatusStore statuses = onDay(0);
        TaskRecord task = statuses.recordSubmit(QUEUE, task(1, null, null)).await();
        statuses.recordEnding(QUEUE, task).await();

        assertThatThrownBy(() -> statuses.cancelSubmit(QUEUE, task).await()).hasMessageContaining("on its way");
    }

    @Test
    void aRepeatThatStartsTakesTheStatusOverUnlessTheIdWasCancelled() {
        TaskStatusStore statuses = onDay(0);
        TaskRecord first = statuses.recordSubmit(QUEUE, task(1, "once", null)).await();
        TaskRecord second = statuses.recordSubmit(QUEUE, task(2, "once", null)).await();
        statuses.recordOutcome(QUEUE, first, end(State.CANCELLED, first)).await();
        assertStatusFollows(statuses, QUEUE, second);

        statuses.recordSubmit(QUEUE, task(3, "other", null)).await();
        TaskRecord repeat = statuses.recordSubmit(QUEUE, task(4, "other", null)).await();
        statuses.cancel(QUEUE, "a").await();
        assertThat(statuses.recordStart(QUEUE, repeat, 1).await()).contains(TaskOutcome.Dropped.CANCELLED);
    }

    @Test
    void aDuplicateWithAStatusOfItsOwnDoesNotStayQueued() {
        TaskStatusStore statuses = onDay(0);
        assertStatusFollows(
                statuses,
                QUEUE,
                statuses.recordSubmit(QUEUE, task(1, "once", null)).await());
        assertStatusFollows(
                statuses,
                QUEUE,
                statuses.recordSubmit(QUEUE, task(2, null, null)).await());

        TaskRecord duplicate =
                statuses.recordSubmit(QUEUE, task(3, "once", null)).await();
        statuses.recordOutcome(
                        QUEUE,
                        duplicate,
                        statuses.recordStart(QUEUE, duplicate, 1).await().orElseThrow())
                .await();
        assertThat(shown(statuses, QUEUE)).isEqualTo(State.CANCELLED);
    }

    @Test
    void aCancelOutlastsALaterSubmitOfItsId() {
        TaskStatusStore today = onDay(0);
        Instant due = Instant.now().plus(Duration.ofDays(30));
        TaskRecord delayed = today.recordSubmit(QUEUE, task(1, null, due)).await();
        today.cancel(QUEUE, "a").await();
        TaskRecord instead = today.recordSubmit(QUEUE, task(2, null, null)).await();
        assertThat(today.recordStart(QUEUE, instead, 1).await()).isEmpty();
        today.recordOutcome(QUEUE, instead, new TaskOutcome.Done(null, null)).await();

        assertThat(onDay(30 + 365).recordStart(QUEUE, delayed, 1).await()).contains(TaskOutcome.Dropped.CANCELLED);
    }

    @Test
    void lateNewsFromAFormerOwnerUndoesNoEnd() {
        TaskStatusStore statuses = onDay(0);
        TaskRecord task = statuses.recordSubmit(QUEUE, task(1, null, null)).await();
        for (TaskOutcome end : List.of(new TaskOutcome.Dead(task), new TaskOutcome.Done("7".getBytes(UTF_8), null))) {
            statuses.recordOutcome(QUEUE, task, end).await();
            TaskStatus ended = statuses.get(QUEUE, "a").await().orElseThrow();
            assertThat(ended.state()).isEqualTo(end instanceof TaskOutcome.Done ? State.DONE : State.DEAD);

            statuses.recordStart(QUEUE, task, 2).await();
            for (TaskOutcome late : List.of(
                    new TaskOutcome.RetryInPlace(5, "late"),
                    new TaskOutcome.Requeue(task),
                    new TaskOutcome.Dead(task))) {
                statuses.recordOutcome(QUEUE, task, late).await();
            }
            assertThat(statuses.get(QUEUE, "a").await()).contains(ended);
        }
        TaskRecord again = statuses.recordSubmit(QUEUE, task.redriven(2)).await();
        statuses.recordStart(QUEUE, again, 1).await();
        assertThat(statuses.get(QUEUE, "a").await().map(TaskStatus::state)).contains(State.RUNNING);
    }

    @Test
    void aStatusThatWasNeverCancelledLastsOnlyForTheRetention() {
        TaskStatusStore today = onDay(0);
        TaskRecord task = today.recordSubmit(QUEUE, task(1, "once", null)).await();
        assertThat(today.recordStart(QUEUE, task, 1).await()).isEmpty();

        assertThat(onDay(6).get(QUEUE, "a").await().map(TaskStatus::state)).contains(State.RUNNING);
        assertThat(onDay(8).get(QUEUE, "a").await()).isEmpty();
    }

    @Test
    void aClaimInANewerFormatMakesTheTaskWaitAndIsKept() {
        StateStore store = scratch.at(Clock.systemUTC());
        byte[] newer = ("{\"format\":" + (DedupeClaim.FORMAT + 1) + ",\"id\":[]}").getBytes(UTF_8);
        store.overwrite(new StateItem("dedupe/q.0/once", "-", 1, newer, null)).await();

        assertThatThrownBy(() ->
                        onDay(0).recordStart(QUEUE, task(1, "once", null), 1).await())
                .isInstanceOfSatisfying(
                        TiffinException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(503))
                .hasMessageContaining("newer release");
        assertThat(store.get("dedupe/q.0/once", "-").await().orElseThrow().value())
                .isEqualTo(newer);
    }
}
