package dev.tiffin.tasks.finding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.Priority;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.Checkpoint.EvictedTask;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import dev.tiffin.tasks.finding.InMemoryWaitingTaskLog.Partition;
import dev.tiffin.tasks.finding.TaskSearch.FoundPage;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.model.TaskFilter;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class TaskSearchTest {
    private static final QueueSpec QUEUE = SampleTasks.queue(1, 1);
    private static final long START = 1_000_000;
    private static final long DAY = 86_400_000;

    private static final Vertx VERTX = Vertx.vertx();

    private final AtomicLong now = new AtomicLong(START);
    private final Clock clock = ((InstantSource) () -> Instant.ofEpochMilli(now.get())).withZone(ZoneOffset.UTC);
    private InMemoryWaitingTaskLog log = new InMemoryWaitingTaskLog();
    private TaskSearch search = new TaskSearch(VERTX, log, clock);
    private int pages;

    @AfterAll
    static void close() {
        VERTX.close().await();
    }

    private static TaskRecord task(Object id, long token, long submittedAt, int payloadBytes) {
        TaskRecord plain = SampleTasks.task(id, "cook", null);
        return new TaskRecord(
                plain.id(),
                plain.name(),
                null,
                Map.of(),
                new TaskRecord.Payload(new byte[payloadBytes], true),
                plain.options(),
                new TaskRecord.History(submittedAt, token, 0, 0, null),
                plain.flow());
    }

    private static TaskRecord task(int id) {
        return task(id, id, 1, 0);
    }

    /** The cursor goes through its text, as it does for a caller. */
    private List<FoundTask> listAll(WaitingState state, TaskFilter filter, int limit, Runnable betweenPages) {
        List<FoundTask> found = new ArrayList<>();
        SearchCursor cursor = SearchCursor.start(state, now.get());
        for (pages = 1; ; pages++) {
            FoundPage page =
                    search.page(QUEUE, filter, task -> true, cursor, limit).await();
            assertThat(page.tasks()).hasSizeLessThanOrEqualTo(limit);
            assertThat(pages).isLessThan(2000);
            found.addAll(page.tasks());
            if (page.next() == null) {
                return found;
            }
            cursor = SearchCursor.parse(page.next().text(), state);
            betweenPages.run();
        }
    }

    private static List<String> ids(List<FoundTask> found) {
        return found.stream().map(each -> each.task().id()).toList();
    }

    private static List<String> ids(IntStream numbers) {
        return numbers.mapToObj(Integer::toString).toList();
    }

    @Test
    void noTaskIsMissedHoweverTasksMoveBetweenPagesAndDuringThem() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            log = new InMemoryWaitingTaskLog();
            search = new TaskSearch(VERTX, log, clock);
            List<Partition> tiers =
                    IntStream.range(0, 5).mapToObj(log::addDelayed).toList();
            for (int id = 0; id < 60; id++) {
                tiers.get(random.nextInt(5)).add(0, task(id));
                tiers.get(random.nextInt(5)).add(0, null);
            }
            int[] movesLeft = {random.nextInt(400)};
            Runnable relay = () -> {
                for (int moves = random.nextInt(12); moves > 0 && movesLeft[0]-- > 0; moves--) {
                    tiers.get(random.nextInt(5)).moveFirstTo(tiers.get(random.nextInt(5)), random.nextBoolean());
                }
            };
            log.beforeEachRead = relay;

            List<FoundTask> found = listAll(WaitingState.SCHEDULED, TaskFilter.ALL, 1 + random.nextInt(80), relay);

            assertThat(ids(found)).as("seed %d", seed).containsAll(ids(IntStream.range(0, 60)));
        }
    }

    @Test
    void tasksThatStayPutAreListedOnceThoughNewOnesKeepComing() {
        Partition tier = log.addDelayed(0);
        Partition first = log.addQueued();
        Partition second = log.addQueued();
        for (int id = 0; id < 25; id++) {
            tier.add(0, task(id));
            (id % 2 == 0 ? first : second).add(0, task(id));
        }
        Runnable submits = () -> IntStream.range(0, 10)
                .forEach(i ->
                        List.of(tier, first, second).forEach(each -> each.add(0, task("new", i, START + DAY, 0))));

        for (WaitingState state : WaitingState.values()) {
            assertThat(ids(listAll(state, TaskFilter.ALL, 3, submits)))
                    .containsExactlyInAnyOrderElementsOf(ids(IntStream.range(0, 25)));
        }
    }

    @Test
    void aPageEndsWhenItsTimeOrItsMemoryIsSpent() {
        Partition partition = log.addQueued();
        IntStream.range(0, 100).forEach(id -> partition.add(0, task(id, id, 1, id < 12 ? 1 << 20 : 0)));
        SearchCursor start = SearchCursor.start(WaitingState.QUEUED, now.get());
        assertThat(search.page(QUEUE, TaskFilter.ALL, task -> true, start, 100)
                        .await()
                        .tasks())
                .hasSize(4);

        log.beforeEachRead = () -> now.addAndGet(5000);
        TaskFilter last = new TaskFilter("99", null, null, null, null, null);
        assertThat(ids(listAll(WaitingState.QUEUED, last, 100, () -> {}))).containsExactly("99");
        assertThat(pages).isEqualTo(100 / InMemoryWaitingTaskLog.RECORDS_PER_READ);
    }

    @Test
    void onlyUnfinishedRecordsAreListedAndLongFinishedStretchesAreNotRead() {
        Partition partition = log.addQueued();
        IntStream.range(0, 20_002).forEach(id -> partition.add(0, task(id)));
        RetryState retrying = new RetryState(3, 0, false, START + DAY);
        partition.checkpoint = new Checkpoint(
                20_000,
                List.of(new OffsetRun(2, 2, RetryState.FRESH), new OffsetRun(5, 1, retrying)),
                List.of(new EvictedTask(10_000, retrying, 0, 0)),
                List.of(),
                0,
                false);

        List<FoundTask> found = listAll(WaitingState.QUEUED, TaskFilter.ALL, 100, () -> {});

        assertThat(ids(found)).containsExactly("2", "3", "5", "10000", "20000", "20001");
        assertThat(found).extracting(FoundTask::failures).containsExactly(0, 0, 3, 3, 0, 0);
        assertThat(log.recordsRead).isLessThan(20);
        TaskFilter later = new TaskFilter(null, null, null, null, null, Instant.ofEpochMilli(START));
        assertThat(ids(listAll(WaitingState.QUEUED, later, 100, () -> {}))).containsExactly("5", "10000");
    }

    @Test
    void aTierWhoseTasksAreAllDueLaterIsNotReadThrough() {
        Partition tier = log.addDelayed(DAY);
        for (int id = 0; id < 1000; id++) {
            long storedAt = id < 3 ? START : START + DAY;
            tier.add(storedAt, task(id).afterFailures(0, null, Instant.ofEpochMilli(storedAt + DAY + 1000)));
        }
        TaskFilter tomorrow = new TaskFilter(null, null, null, null, Instant.ofEpochMilli(START + DAY + 2000), null);

        assertThat(ids(listAll(WaitingState.SCHEDULED, tomorrow, 100, () -> {})))
                .containsExactly("0", "1", "2");
        assertThat(log.recordsRead).isEqualTo(4);
    }

    @Test
    void aRefLeadsStraightToItsTaskAndStillNamesItAloneOnceItHasMoved() {
        Partition tier = log.addDelayed(0);
        Partition queue = log.addQueued();
        IntStream.range(0, 40).forEach(token -> tier.add(0, task("same", token, 1, 0)));
        TaskRef ref = TaskRef.parse(listAll(WaitingState.SCHEDULED, TaskFilter.ALL, 100, () -> {})
                .get(30)
                .ref()
                .text());
        log.recordsRead = 0;

        assertThat(tokensOf("same", ref)).containsExactly(30L);
        assertThat(log.recordsRead).isEqualTo(1);
        assertThat(tokensOf("other", ref)).isEmpty();

        IntStream.range(0, 35).forEach(moved -> tier.moveFirstTo(queue, true));
        assertThat(tokensOf("same", ref)).containsExactly(30L);
        assertThat(tokensOf("same", null)).hasSize(40);
    }

    @Test
    void aDebouncedTaskIsHiddenByALaterOneOnlyIfThatDoesNotRankLower() {
        Partition topic = log.addDelayed(0);
        topic.add(0, debounced("replaced", 1, 4));
        topic.add(0, debounced("runs", 2, 5));
        assertThat(tokensOf("replaced", null)).isEmpty();

        topic.add(0, debounced("late", 3, 3));

        assertThat(tokensOf("runs", null)).containsExactly(2L);
        assertThat(ids(listAll(WaitingState.SCHEDULED, TaskFilter.ALL, 100, () -> {})))
                .contains("runs")
                .doesNotContain("replaced");
    }

    private static TaskRecord debounced(String id, long token, long rank) {
        Debounce debounce = new Debounce("menu", Duration.ofHours(1), null);
        return task(id, token, START, 0)
                .withHeaders(Map.of(Debounce.RANK_HEADER, Long.toString(rank)))
                .withFlow(new TaskFlow(Priority.NORMAL, null, null, debounce, null, null, null, null, false));
    }

    private List<Long> tokensOf(String id, TaskRef ref) {
        return search.withId(QUEUE, id, ref, task -> true).await().stream()
                .map(found -> found.task().history().token())
                .toList();
    }

    @Test
    void aSearchByIdFindsATaskThatIsRetriedWhileItReads() {
        Partition tier = log.addDelayed(0);
        Partition queue = log.addQueued();
        tier.add(0, task(1));
        queue.add(0, task(2));
        log.beforeEachRead = () -> queue.moveFirstTo(tier, true);

        assertThat(tokensOf("2", null)).containsExactly(2L);
    }

    @Test
    void aSearchByIdThatCannotSeeEveryTaskSaysSo() {
        Partition partition = log.addQueued();
        IntStream.range(0, 100).forEach(id -> partition.add(0, task(id)));
        log.beforeEachRead = () -> now.addAndGet(1000);

        assertThatThrownBy(() -> tokensOf("0", null))
                .hasMessageContaining("pass the ref")
                .satisfies(refusal -> assertThat(Problems.statusOf(refusal)).isEqualTo(422));
    }

    @Test
    void searchesPastTheLimitAreRefusedUntilOneEnds() {
        Promise<Void> kafka = Promise.promise();
        log.measured = kafka.future();
        SearchCursor start = SearchCursor.start(WaitingState.QUEUED, now.get());
        List<Future<FoundPage>> open = IntStream.rangeClosed(0, TaskSearch.MAX_OPEN)
                .mapToObj(i -> search.page(QUEUE, TaskFilter.ALL, task -> true, start, 1))
                .toList();

        assertThatThrownBy(open.get(TaskSearch.MAX_OPEN)::await)
                .satisfies(refusal -> assertThat(Problems.statusOf(refusal)).isEqualTo(429));
        assertThat(log.measurements).isEqualTo(TaskSearch.MAX_OPEN);
        kafka.fail("the broker is down");
        log.measured = Future.succeededFuture();
        assertThat(listAll(WaitingState.QUEUED, TaskFilter.ALL, 1, () -> {})).isEmpty();
    }

    @Test
    void aCursorOrRefThatNoListGaveIsRefused() {
        String queued = SearchCursor.start(WaitingState.QUEUED, START).text();
        for (String text : List.of("", "*", "AAAA", queued)) {
            assertThatThrownBy(() -> SearchCursor.parse(text, WaitingState.SCHEDULED))
                    .hasMessageContaining("the cursor is not one");
            assertThatThrownBy(() -> TaskRef.parse(text)).hasMessageContaining("is not one that a list");
        }
    }
}
