package dev.tiffin.tasks.finding;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.limits.ByteSemaphore;
import dev.tiffin.tasks.finding.WaitingTaskLog.QueueSpan;
import dev.tiffin.tasks.finding.WaitingTaskLog.RecordSpan;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskFilter;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads through a queue's unfinished records, a bounded part at a time. Safe on any thread. */
public final class TaskSearch {
    /** Searches that read at once on a node. Each may hold a page. */
    static final int MAX_OPEN = 16;

    /** Looks for one task where its ref says, each of which reads a single record. */
    private static final int MAX_OPEN_LOOKS = 128;

    /** Of either kind, those that hold a large checkpoint. */
    private static final int MAX_WITH_LARGE_CHECKPOINT = 2;

    private static final Duration MAX_WAIT = Duration.ofSeconds(2);
    private static final long PAGE_MS = 2000;
    private static final long WHOLE_SEARCH_MS = 4000;
    private static final int MAX_WITH_ONE_ID = 100;

    /** A list leaves out what is submitted after it began, or it might never end. This allows for clocks that disagree. */
    private static final long CLOCK_SKEW_MS = 5000;

    /** Unless {@code next} is null, the search has more to read. */
    record FoundPage(List<FoundTask> tasks, @Nullable SearchCursor next) {}

    private final WaitingTaskLog log;
    private final Clock clock;
    private final ByteSemaphore searches;
    private final ByteSemaphore looks;
    private final ByteSemaphore largeCheckpoints;

    public TaskSearch(Vertx vertx, WaitingTaskLog log, Clock clock) {
        this.searches = new ByteSemaphore(vertx, MAX_OPEN);
        this.looks = new ByteSemaphore(vertx, MAX_OPEN_LOOKS);
        this.largeCheckpoints = new ByteSemaphore(vertx, MAX_WITH_LARGE_CHECKPOINT);
        this.log = log;
        this.clock = clock;
    }

    /** {@code live} is asked on another thread, and only about tasks that pass the filter. */
    Future<FoundPage> page(
            QueueSpec queue, TaskFilter filter, Predicate<TaskRecord> live, SearchCursor cursor, int limit) {
        Predicate<FoundTask> wanted = found -> filter.matches(found.task(), found.dueAt())
                && found.task().history().submittedAt() <= cursor.startedAt() + CLOCK_SKEW_MS
                && live.test(found.task());
        PageCollector page = new PageCollector(wanted, limit, clock, PAGE_MS);
        return within(searches, () -> scan(queue, page, cursor, filter.dueBefore()))
                .map(progress -> new FoundPage(page.tasks(), progress.complete() ? null : progress.cursor()));
    }

    private Future<SearchProgress> scan(
            QueueSpec queue, PageCollector page, SearchCursor cursor, @Nullable Instant dueBefore) {
        return cursor.state() == WaitingState.QUEUED
                ? log.queued(queue)
                        .compose(spans -> withCheckpoints(spans, () -> new QueuedTaskScan(page).run(spans, cursor)))
                : log.delayed(queue).compose(spans -> new DelayedTaskScan(page, dueBefore).run(spans, cursor));
    }

    /** Every waiting task with this id, or the one that {@code ref} names. It fails with a 422 if that takes too long. */
    Future<List<FoundTask>> withId(QueueSpec queue, String id, @Nullable TaskRef ref, Predicate<TaskRecord> live) {
        Predicate<FoundTask> wanted = found ->
                found.task().id().equals(id) && (ref == null || ref.names(found.task())) && live.test(found.task());
        PageCollector page = new PageCollector(wanted, ref == null ? MAX_WITH_ONE_ID + 1 : 1, clock, WHOLE_SEARCH_MS);
        Future<?> looked = ref == null ? Future.succeededFuture() : within(looks, () -> lookAt(queue, ref, page));
        return looked.compose(done ->
                        page.hasRoom() ? within(searches, () -> scanAll(queue, page)) : Future.succeededFuture(true))
                .map(complete -> {
                    if (!complete && (ref == null || page.tasks().isEmpty())) {
                        throw tooMany(queue, id);
                    }
                    return page.tasks();
                });
    }

    private static TiffinException tooMany(QueueSpec queue, String id) {
        return new TiffinException(
                422,
                "too many tasks are waiting to find " + Problems.quote(id) + " in one call; page through /v1/queues/"
                        + queue.name() + "/tasks with ?id, and pass the ref that it gives");
    }

    /** Returns whether it saw them all. Tasks fall due meanwhile, and retries go the other way, hence the order. */
    private Future<Boolean> scanAll(QueueSpec queue, PageCollector page) {
        long now = clock.millis();
        return scanToEnd(queue, page, SearchCursor.start(WaitingState.SCHEDULED, now))
                .compose(delayed -> !delayed.complete()
                        ? Future.succeededFuture(delayed)
                        : scanToEnd(queue, page, SearchCursor.start(WaitingState.QUEUED, now))
                                .compose(queued -> queued.complete()
                                        ? scanToEnd(queue, page, delayed.cursor())
                                        : Future.succeededFuture(queued)))
                .map(SearchProgress::complete);
    }

    private Future<SearchProgress> scanToEnd(QueueSpec queue, PageCollector page, SearchCursor cursor) {
        AtomicReference<SearchProgress> last = new AtomicReference<>(new SearchProgress(cursor, false));
        return Futures.repeat(() -> scan(queue, page, requireNonNull(last.get()).cursor(), null)
                        .map(progress -> {
                            last.set(progress);
                            return !progress.complete() && page.mayRead();
                        }))
                .map(stopped -> requireNonNull(last.get()));
    }

    private Future<?> lookAt(QueueSpec queue, TaskRef ref, PageCollector page) {
        return log.delayed(queue)
                .compose(spans -> holding(spans, ref)
                        .map(span -> readOne(span, ref, task -> page.offer(FoundTask.delayed(task, ref))))
                        .orElseGet(() -> lookInQueue(queue, ref, page)));
    }

    private Future<Long> lookInQueue(QueueSpec queue, TaskRef ref, PageCollector page) {
        return log.queued(queue)
                .compose(spans -> holding(spans, ref)
                        .map(span -> withCheckpoints(List.of(span), () -> readIfUnfinished(span, ref, page)))
                        .orElseGet(Future::succeededFuture));
    }

    private static Future<Long> readIfUnfinished(QueueSpan span, TaskRef ref, PageCollector page) {
        return span.checkpoint()
                .map(checkpoint -> new UnfinishedRecords(span, checkpoint))
                .compose(records -> readOne(
                        span, ref, task -> records.find(ref.offset(), task).ifPresent(page::offer)));
    }

    private static <S extends RecordSpan> Optional<S> holding(List<S> spans, TaskRef ref) {
        return spans.stream()
                .filter(span ->
                        span.place() == ref.place() && span.first() <= ref.offset() && ref.offset() < span.end())
                .findAny();
    }

    private static Future<Long> readOne(RecordSpan span, TaskRef ref, Consumer<TaskRecord> found) {
        return span.scan(ref.offset(), (offset, storedAt, task) -> {
            if (task != null && offset == ref.offset()) {
                found.accept(task);
            }
            return false;
        });
    }

    private <T> Future<T> withCheckpoints(List<QueueSpan> spans, Supplier<Future<T>> search) {
        return spans.stream().anyMatch(QueueSpan::hasLargeCheckpoint) ? within(largeCheckpoints, search) : search.get();
    }

    private static <T> Future<T> within(ByteSemaphore places, Supplier<Future<T>> search) {
        ByteSemaphore.Permit permit = places.permit();
        return permit.acquire(() -> 1, MAX_WAIT)
                .recover(full ->
                        Future.failedFuture(Problems.overloaded("this node has too many searches for tasks under way")))
                .compose(turn -> search.get())
                .andThen(ended -> permit.release());
    }
}
