package dev.tiffin.task.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.backend.Sqlite;
import dev.tiffin.state.Item;
import dev.tiffin.state.StateStore;
import dev.tiffin.state.sqlite.SqliteStateStore;
import dev.tiffin.task.core.Backoff;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.core.Step;
import dev.tiffin.task.core.TaskRecord;
import dev.tiffin.task.core.TaskRecord.History;
import dev.tiffin.task.core.TaskRecord.Payload;
import dev.tiffin.task.core.TaskRecord.Terms;
import dev.tiffin.task.core.TaskStatus;
import dev.tiffin.task.core.TaskStatus.State;
import dev.tiffin.testing.Scratch;
import dev.tiffin.wire.Placement;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StatusesTest {
    private static final Duration RETENTION = Duration.ofDays(7);
    private static final QueueSpec QUEUE = new QueueSpec(
            "q",
            "0",
            "kitchen",
            1,
            10,
            1000,
            Duration.ofSeconds(5),
            1,
            new Backoff(Duration.ZERO, Duration.ZERO),
            null,
            false,
            Map.of(),
            true,
            null,
            Placement.MAIN,
            Map.of());

    private final Vertx vertx = Vertx.vertx();
    private final Sqlite sqlite = Sqlite.open(vertx, Scratch.folder("statuses").resolve("state.db"));

    @AfterEach
    void close() {
        sqlite.close();
        vertx.close().await();
    }

    private Statuses onDay(int day) {
        Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofDays(day));
        return new Statuses(SqliteStateStore.open(sqlite, clock).await(), clock, RETENTION);
    }

    private static TaskRecord task(long token, String dedupeKey, Instant dueAt) {
        return new TaskRecord(
                "a",
                "cook",
                null,
                Map.of(),
                new Payload(new byte[0], false),
                new Terms(dedupeKey, dueAt, null, null, null),
                new History(1, token, 0, 0, null));
    }

    @Test
    void aCancelOutlastsALaterSubmitOfItsId() {
        Statuses today = onDay(0);
        Instant due = Instant.now().plus(Duration.ofDays(30));
        TaskRecord delayed = today.submitted(QUEUE, task(1, null, due)).await();
        today.cancel(QUEUE, "a").await();
        TaskRecord instead = today.submitted(QUEUE, task(2, null, null)).await();
        assertThat(today.start(QUEUE, instead, 1).await()).isEmpty();
        today.stepped(QUEUE, instead, new Step.Done(null, null)).await();

        assertThat(onDay(30 + 365).start(QUEUE, delayed, 1).await()).contains(Step.Drop.CANCELLED);
    }

    @Test
    void lateNewsFromAFormerOwnerUndoesNoEnd() {
        Statuses statuses = onDay(0);
        TaskRecord task = statuses.submitted(QUEUE, task(1, null, null)).await();
        for (Step end : List.of(new Step.Bury(task), new Step.Done("7".getBytes(UTF_8), null))) {
            statuses.stepped(QUEUE, task, end).await();
            TaskStatus ended = statuses.get(QUEUE, "a").await().orElseThrow();
            assertThat(ended.state()).isEqualTo(end instanceof Step.Done ? State.DONE : State.DEAD);

            statuses.start(QUEUE, task, 2).await();
            for (Step late : List.of(new Step.Wait(5, "late"), new Step.Requeue(task), new Step.Bury(task))) {
                statuses.stepped(QUEUE, task, late).await();
            }
            assertThat(statuses.get(QUEUE, "a").await()).contains(ended);
        }
        TaskRecord again = statuses.submitted(QUEUE, task.redriven(2)).await();
        statuses.start(QUEUE, again, 1).await();
        assertThat(statuses.get(QUEUE, "a").await().map(TaskStatus::state)).contains(State.RUNNING);
    }

    @Test
    void aStatusThatWasNeverCancelledLastsOnlyForTheRetention() {
        Statuses today = onDay(0);
        TaskRecord task = today.submitted(QUEUE, task(1, "once", null)).await();
        assertThat(today.start(QUEUE, task, 1).await()).isEmpty();

        assertThat(onDay(6).get(QUEUE, "a").await().map(TaskStatus::state)).contains(State.RUNNING);
        assertThat(onDay(8).get(QUEUE, "a").await()).isEmpty();
    }

    @Test
    void aClaimInANewerFormatMakesTheTaskWaitAndIsKept() {
        StateStore store = SqliteStateStore.open(sqlite, Clock.systemUTC()).await();
        byte[] newer = "{\"format\":2,\"id\":[]}".getBytes(UTF_8);
        store.overwrite(new Item("dedupe/q.0/once", "-", 1, newer, null)).await();

        assertThatThrownBy(() -> onDay(0).start(QUEUE, task(1, "once", null), 1).await())
                .isInstanceOfSatisfying(
                        TiffinException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(503))
                .hasMessageContaining("newer release");
        assertThat(store.get("dedupe/q.0/once", "-").await().orElseThrow().value())
                .isEqualTo(newer);
    }
}
