package dev.tiffin.tasks.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.tasks.model.ParkedTask;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.model.TaskCodec;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TaskForwarderTest {
    private static final byte[] PARENT = "{\"id\":\"p\"}".getBytes(UTF_8);
    private static final Future<?> REFUSED = Future.failedFuture("full");

    private final List<TaskRecord> stored = new ArrayList<>();
    private final List<TaskRecord> parked = new ArrayList<>();
    private long now = 1_800_000_000_000L;
    private int tries;
    private Function<TaskRecord, Future<?>> queue = this::take;
    private boolean parkingFails;

    private final Clock clock = ((InstantSource) () -> Instant.ofEpochMilli(now)).withZone(ZoneOffset.UTC);

    private final TaskForwarder forwarder = new TaskForwarder(this::submit, this::park, clock);

    private Future<?> submit(String name, TaskRecord task) {
        tries++;
        return name.equals("q") ? queue.apply(task) : take(task);
    }

    private Future<?> take(TaskRecord task) {
        stored.add(task);
        return Future.succeededFuture();
    }

    /** By way of the bytes that Kafka would hold. */
    private Future<?> park(String name, TaskRecord task) {
        if (parkingFails) {
            return Future.failedFuture("down");
        }
        TaskRecord wrapper = ParkedTask.wrap(name, task, parked.size(), now);
        parked.add(ParkedTask.unwrap(
                TaskCodec.decode(TaskCodec.envelope(wrapper), wrapper.payload().bytes())));
        return Future.succeededFuture();
    }

    private Future<Void> forward(String name, String id, Duration delay) {
        return forwarder.forward(
                new NextTask(name, delay, SampleTasks.task(id, "cook", null)), PARENT, Map.of("traceparent", "t"));
    }

    private Future<Void> forward(String id) {
        return forward("q", id, null);
    }

    /** As the relay does: a record leaves the tier only when it is stored somewhere else. */
    private void offerParkedAgain() {
        List<TaskRecord> due = List.copyOf(parked);
        parked.clear();
        if (!due.isEmpty()) {
            List<Future<Void>> results = forwarder.offerAgain("q", due).result();
            for (int i = 0; i < due.size(); i++) {
                if (!results.get(i).succeeded()) {
                    parked.add(due.get(i));
                }
            }
        }
    }

    @Test
    void aRepeatIsAnotherSubmitOfTheSameId() {
        assertThat(List.of(forward("a"), forward("a"))).allMatch(Future::succeeded);
        assertThat(stored).extracting(TaskRecord::id).containsExactly("a", "a");
        assertThat(stored).extracting(task -> task.history().token()).doesNotHaveDuplicates();
    }

    @Test
    void aParkedTaskKeepsItsParentItsTraceAndTheDueTimeThatCountsFromItsParentsEnd() {
        queue = task -> REFUSED;
        long end = now;
        assertThat(forward("q", "a", Duration.ofHours(1)).succeeded()).isTrue();
        now += 60_000;
        queue = this::take;
        offerParkedAgain();
        assertThat(stored).singleElement().satisfies(task -> {
            assertThat(task.dueAt()).isEqualTo(end + 3_600_001);
            assertThat(task.history().submittedAt()).isEqualTo(end);
            assertThat(task.flow().parent()).isEqualTo(PARENT);
            assertThat(task.headers()).containsEntry("traceparent", "t");
        });
    }

    @Test
    void whileAQueueIsUnreachableOneTaskAtATimeWaitsForItAndOtherQueuesAreUnaffected() {
        queue = task -> REFUSED;
        forward("first");
        Promise<Void> slow = Promise.promise();
        queue = task -> slow.future();
        now += 1000;
        Future<Void> probe = forward("probe");
        now += 1000;
        assertThat(List.of(forward("a"), forward("b"), forward("other", "c", null)))
                .allMatch(Future::succeeded);
        assertThat(probe.isComplete()).isFalse();
        assertThat(tries).isEqualTo(3);

        slow.fail("timed out");
        assertThat(probe.succeeded()).isTrue();
        assertThat(parked).extracting(TaskRecord::id).containsExactly("first", "a", "b", "probe");

        queue = this::take;
        now += 1000;
        offerParkedAgain();
        assertThat(stored).extracting(TaskRecord::id).containsExactly("c", "first", "a", "b", "probe");
    }

    @Test
    void aParkedTaskThatItsQueueKeepsRefusingHoldsBackNoOther() {
        queue = task -> REFUSED;
        List.of("leaderless", "a", "b").forEach(this::forward);
        queue = task -> task.id().equals("leaderless") ? REFUSED : take(task);
        now += 1000;
        offerParkedAgain();
        assertThat(stored).extracting(TaskRecord::id).containsExactlyInAnyOrder("a", "b");
        assertThat(parked).extracting(TaskRecord::id).containsExactly("leaderless");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void everyTaskThatWasAcknowledgedReachesItsQueueWhateverFails(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        queue = task -> switch (random.nextInt(4)) {
            case 0 -> REFUSED;
            case 1 -> take(task).compose(unheard -> REFUSED);
            default -> take(task);
        };
        Set<String> acknowledged = new HashSet<>();
        for (int i = 0; i < 1000; i++) {
            now += random.nextInt(100);
            parkingFails = random.nextInt(5) == 0;
            if (forward("t" + i).succeeded()) {
                acknowledged.add("t" + i);
            }
            if (random.nextInt(20) == 0) {
                offerParkedAgain();
            }
        }
        queue = this::take;
        now += 1000;
        offerParkedAgain();
        assertThat(parked).isEmpty();
        assertThat(acknowledged).hasSizeBetween(500, 999);
        assertThat(stored).extracting(TaskRecord::id).containsAll(acknowledged);
    }

    @ParameterizedTest
    @CsvSource({"0, 1000000, 2", "86400, 10, 2", "60, 1000000, 30", "86400, 50000, 100", "86400, 1000000, 300"})
    void onlyManyTasksThatHaveWaitedLongAreTriedSeldom(long waitedSeconds, long count, long waitSeconds) {
        TaskRecord task = SampleTasks.task("a", "cook", null).redriven(now - 1000 * waitedSeconds);
        assertThat(ParkedTask.wrap("q", task, count, now).dueAt()).isEqualTo(now + 1000 * waitSeconds);
    }
}
