package dev.tiffin.tasks.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Priority;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.ScratchStateStore;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskCodec;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskOutcome.Dropped;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus.State;
import io.vertx.core.Future;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DedupeUntilTest {
    private static final QueueSpec QUEUE = QueueSpec.withDefaults("q", "0", "kitchen", 10, Duration.ofSeconds(5));
    private static final String CLAIM = "dedupe/q.0/key";

    @AutoClose
    private final ScratchStateStore scratch = new ScratchStateStore();

    private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
    private final StateStore store = scratch.at(clock);
    private final TaskStatusStore statuses = new TaskStatusStore(store, clock, Duration.ofDays(7));
    private long token;

    private void pass(long seconds) {
        now = now.plusSeconds(seconds);
    }

    private TaskRecord submit(String id, DedupeUntil until) {
        return submit(id, until, 0);
    }

    /** On a node whose clock is ahead by {@code skewMillis}. Two seconds then pass. */
    private TaskRecord submit(String id, DedupeUntil until, long skewMillis) {
        return accept(new TaskRecord(
                id,
                "cook",
                null,
                Map.of(),
                new TaskRecord.Payload(new byte[0], false),
                new TaskRecord.Options("key", null, null, null, null),
                new TaskRecord.History(clock.millis() + skewMillis, ++token, 0, 0, null),
                new TaskFlow(Priority.NORMAL, null, until, null, null, null, null, null, false)));
    }

    private TaskRecord accept(TaskRecord task) {
        TaskRecord noted =
                statuses.dedupeKeys().noteReleases(QUEUE, List.of(task)).await().get(0);
        TaskRecord tracked = statuses.recordSubmit(QUEUE, noted).await();
        pass(2);
        return TaskCodec.decode(TaskCodec.envelope(tracked), new byte[0]);
    }

    private Optional<TaskOutcome> start(TaskRecord task) {
        return statuses.recordStart(QUEUE, task, 1).await();
    }

    private void end(TaskRecord task, TaskOutcome outcome) {
        statuses.dedupeKeys().recordEnd(QUEUE, task).await();
        statuses.recordOutcome(QUEUE, task, outcome).await();
    }

    private State state(String id) {
        return statuses.get(QUEUE, id).await().orElseThrow().stateAt(QUEUE, clock.millis());
    }

    @Test
    void startedDropsWhatCameBeforeTheStartHoweverLongItWaits() {
        TaskRecord first = submit("first", DedupeUntil.STARTED);
        TaskRecord before = submit("before", DedupeUntil.STARTED);
        assertThat(start(first)).isEmpty();
        TaskRecord after = submit("after", DedupeUntil.STARTED);
        pass(3600);

        assertThat(start(before)).contains(Dropped.duplicateOf("first"));
        assertThat(start(after)).isEmpty();
        assertThat(start(first)).as("the holder, after a crash").isEmpty();
    }

    @Test
    void endedHoldsThroughRetriesAndDropsWhatCameBeforeTheEnd() {
        TaskRecord first = submit("first", DedupeUntil.ENDED);
        assertThat(start(first)).isEmpty();
        assertThat(start(submit("during", DedupeUntil.ENDED))).contains(Dropped.duplicateOf("first"));
        assertThat(statuses.recordStart(QUEUE, first, 2).await()).isEmpty();
        TaskRecord waiting = submit("waiting", DedupeUntil.ENDED);
        end(first, new TaskOutcome.Done(null, null));

        assertThat(start(waiting)).contains(Dropped.duplicateOf("first"));
        assertThat(start(submit("after", DedupeUntil.ENDED))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aSlowClockNeverDropsALaterTask(DedupeUntil.Event until) {
        TaskRecord first = submit("first", until);
        assertThat(start(first)).isEmpty();
        end(first, new TaskOutcome.Done(null, null));

        assertThat(start(submit("after", until, -3_600_000))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aTaskWhoseSubmitCouldNotReadTheStoreIsNeverDropped(DedupeUntil.Event until) {
        TaskRecord first = submit("first", until);
        TaskRecord unsure = submit("unsure", until);
        StateStore down = (StateStore) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StateStore.class},
                (proxy, method, arguments) -> Future.failedFuture("the store is down"));
        assertThat(start(first)).isEmpty();

        assertThat(start(new DedupeKeyStore(down, clock, Duration.ofDays(7))
                        .noteReleases(QUEUE, List.of(unsure))
                        .await()
                        .get(0)))
                .isEmpty();
    }

    @Test
    void aNewTaskWaitsInCaseTheHoldersEndIsOnItsWayToTheStore() {
        TaskRecord first = submit("first", DedupeUntil.ENDED);
        assertThat(start(first)).isEmpty();
        Instant endedAt = now;
        TaskRecord next = submit("next", DedupeUntil.ENDED, 5);
        now = endedAt;

        assertThat(start(next)).containsInstanceOf(TaskOutcome.RetryInPlace.class);
        end(first, new TaskOutcome.Done(null, null));
        assertThat(start(next)).isEmpty();
    }

    @Test
    void aDeadHolderFreesItsKeyAndItsRedriveTakesItAgain() {
        TaskRecord first = submit("first", DedupeUntil.ENDED);
        assertThat(start(first)).isEmpty();
        end(first, new TaskOutcome.Dead(first));
        TaskRecord second = submit("second", DedupeUntil.ENDED);
        assertThat(start(second)).isEmpty();

        TaskRecord redriven = accept(first.redriven(clock.millis()));
        assertThat(start(redriven)).isEmpty();
        end(second, new TaskOutcome.Done(null, null));
        end(first, new TaskOutcome.Dead(first));
        assertThat(start(submit("third", DedupeUntil.ENDED))).contains(Dropped.duplicateOf("first"));
        end(redriven, new TaskOutcome.Done(null, null));
        assertThat(start(submit("fourth", DedupeUntil.ENDED))).isEmpty();
    }

    @Test
    void aCancelOrAPurgeFreesTheKeyBeforeAnyDispatcherSeesIt() {
        assertThat(start(submit("cancelled", DedupeUntil.ENDED))).isEmpty();
        statuses.cancel(QUEUE, "cancelled").await();
        assertThat(start(submit("purged", DedupeUntil.ENDED))).isEmpty();
        QueueSpec purged = QUEUE.withPurge(QueueSpec.ALL_NAMES, now);

        assertThat(statuses.recordStart(purged, submit("next", DedupeUntil.ENDED), 1)
                        .await())
                .isEmpty();
    }

    @Test
    void aDurationCountsBetweenSubmitsInWhateverOrderTheyStart() {
        DedupeUntil month = DedupeUntil.after(Duration.ofDays(30));
        TaskRecord first = submit("first", month);
        assertThat(start(first)).isEmpty();
        end(first, new TaskOutcome.Dead(first));
        pass(Duration.ofDays(30).toSeconds() - 3);
        TaskRecord within = submit("within", month);
        TaskRecord past = submit("past", month);

        assertThat(start(within)).contains(Dropped.duplicateOf("first"));
        assertThat(start(past)).isEmpty();
        assertThat(start(within)).isPresent();
    }

    @Test
    void theStatusOfAnIdFollowsTheSubmitThatWillRun() {
        TaskRecord first = submit("same", DedupeUntil.STARTED);
        TaskRecord duplicate = submit("same", DedupeUntil.STARTED);
        assertThat(start(first)).isEmpty();
        statuses.recordOutcome(QUEUE, duplicate, start(duplicate).orElseThrow()).await();
        assertThat(state("same")).isEqualTo(State.RUNNING);

        TaskRecord again = submit("same", DedupeUntil.STARTED);
        end(first, new TaskOutcome.Done(null, null));
        assertThat(state("same")).isEqualTo(State.QUEUED);
        assertThat(start(again)).isEmpty();
        end(again, new TaskOutcome.Dead(again));
        assertThat(state("same")).isEqualTo(State.DEAD);
    }

    @Test
    void aClaimWithNoDedupeUntilKeepsFormatOneAndHoldsAgainstEveryKind() {
        assertThat(start(submit("first", null))).isEmpty();

        assertThat(store.get(CLAIM, "-").await().orElseThrow().value())
                .asString(UTF_8)
                .isEqualTo("{\"format\":1,\"id\":\"first\",\"token\":1}");
        assertThat(start(submit("next", DedupeUntil.STARTED))).contains(Dropped.duplicateOf("first"));
    }

    @Test
    void aClaimOfFormatTwoStaysReadable() {
        String stored = """
                {"format":2,"holders":[{"id":"a","name":"cook","token":9,"submitted_at":1,"release":{"number":5,"at":2}},
                {"id":"b","name":"cook","token":10,"submitted_at":1893456000000,"window":"1h"}],"releases":5}""";
        store.put(new StateItem(CLAIM, "-", 1, stored.getBytes(UTF_8), null)).await();

        TaskRecord next = submit("next", DedupeUntil.STARTED);
        assertThat(next.flow().releasesSeen()).isEqualTo(5);
        assertThat(start(next)).contains(Dropped.duplicateOf("b"));
    }
}
