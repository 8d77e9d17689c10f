package dev.tiffin.tasks.deadletters;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.Page;
import dev.tiffin.tasks.deadletters.DeadLetterStore.LoadedLetter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskFlowJson;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Lists, counts and discards dead letters. Safe on any thread. */
public record DeadLetterActions(DeadLetterStore letters, Clock clock) {
    private static final long READ_BUDGET_MS = 3000;
    private static final int PAGE_BYTES = 8 << 20;
    /** Few enough that their payloads fit in memory. */
    private static final int AT_ONCE = 25;

    /** Those on the page died before {@code asOf}, and any that die after the list was read don't. */
    public record Listing(@JsonUnwrapped Page<ObjectNode> page, Instant asOf) {}

    /** Unless {@code next} is null, the letters after that key have yet to be counted. */
    public record PartialCount(int count, @Nullable String next) {}

    /** A page may be short, or even empty, and still have a next. */
    public Future<Listing> list(QueueSpec queue, DeadLetterFilter filter, Page.Query query) {
        return list(queue, filter, query, clock.millis());
    }

    private Future<Listing> list(QueueSpec queue, DeadLetterFilter filter, Page.Query query, long start) {
        return letters.pageAfter(queue, filter, query.after()).compose(page -> {
            List<DeadLetter> found = page.letters();
            if (found.isEmpty() && page.next() != null && clock.millis() < start + READ_BUDGET_MS) {
                return list(queue, filter, new Page.Query(page.next(), query.limit()), start);
            }
            int count = 0;
            for (long bytes = 0; count < Math.min(query.limit(), found.size()) && bytes < PAGE_BYTES; count++) {
                bytes += found.get(count).maxLoadedBytes();
            }
            String next = count < found.size() ? found.get(count - 1).key().sortKeyById() : page.next();
            List<DeadLetter> shown = found.subList(0, count);
            // Another node's clock may be ahead.
            Instant asOf = shown.stream()
                    .map(letter -> letter.diedAt().plusMillis(1))
                    .reduce(Instant.ofEpochMilli(start), ObjectUtils::max);
            return Futures.mapBounded(shown, AT_ONCE, letter -> letters.load(queue, letter))
                    .map(each -> each.stream().flatMap(Optional::stream).map(loaded -> json(queue, loaded)))
                    .map(items -> new Listing(Page.of(items.toList(), next), asOf));
        });
    }

    private static ObjectNode json(QueueSpec queue, LoadedLetter loaded) {
        TaskRecord task = loaded.task();
        Instant submittedAt = Instant.ofEpochMilli(task.history().submittedAt());
        ObjectNode json = task.toJson(queue.name(), task.headers());
        TaskFlowJson.put(json, task.flow());
        return json.put("ref", loaded.letter().key().ref())
                .put("expires_at", Objects.toString(task.options().expiresAt(), null))
                .put("attempts", task.history().failures())
                .put("error", task.history().lastError())
                .put("submitted_at", submittedAt.toString())
                .put("died_at", loaded.letter().diedAt().toString());
    }

    public Future<PartialCount> count(QueueSpec queue, DeadLetterFilter filter, @Nullable String after) {
        AtomicInteger count = new AtomicInteger();
        Future<Optional<String>> visited = visit(queue, filter, after, READ_BUDGET_MS, found -> {
            count.addAndGet(found.size());
            return Future.succeededFuture(true);
        });
        return visited.map(next -> new PartialCount(count.get(), next.orElse(null)));
    }

    /** Of every letter with one of these ids. */
    public Future<List<DeadLetterKey>> keysOf(QueueSpec queue, List<String> ids) {
        return Futures.mapBounded(ids.stream().distinct().toList(), AT_ONCE, id -> letters.keysWithId(queue, id, 2))
                .map(each -> each.stream().flatMap(List::stream).toList());
    }

    public Future<DeadLetterActionResult> discard(QueueSpec queue, List<DeadLetterKey> keys) {
        AtomicInteger count = new AtomicInteger();
        Function<DeadLetterKey, Future<Boolean>> discard = key -> letters.get(queue, key)
                .compose(found -> remove(queue, found.stream().toList(), count));
        return Futures.mapBounded(keys.stream().distinct().toList(), AT_ONCE, discard)
                .map(false)
                .transform(more -> DeadLetterActionResult.of(count.get(), 0, more));
    }

    /** It doesn't stop before it has found a letter, since the next call starts from the first again. */
    public Future<DeadLetterActionResult> discard(QueueSpec queue, DeadLetterFilter filter) {
        AtomicInteger count = new AtomicInteger();
        return visit(queue, filter, null, DeadLetterActionResult.BUDGET_MS, found -> remove(queue, found, count))
                .map(Optional::isPresent)
                .transform(more -> DeadLetterActionResult.of(count.get(), 0, more));
    }

    /** What is left when the time runs out goes in the background. */
    public Future<Void> discardAll(QueueSpec queue) {
        return discard(queue, DeadLetterFilter.ALL).compose(result -> {
            if (result.failure() != null) {
                return Future.failedFuture(result.failure());
            }
            if (result.more()) {
                discardAll(queue);
            }
            return Future.succeededFuture();
        });
    }

    /** Returns whether the call has discarded any so far. */
    private Future<Boolean> remove(QueueSpec queue, List<DeadLetter> found, AtomicInteger count) {
        return Futures.mapBounded(
                        found, AT_ONCE, letter -> letters.remove(queue, letter).map(gone -> count.incrementAndGet()))
                .map(all -> count.get() > 0);
    }

    /**
     * Visits the matching letters after this sort key, a page at a time. Once the budget is spent it stops as soon as the
     * visitor answers true, and returns the sort key to go on from.
     */
    private Future<Optional<String>> visit(
            QueueSpec queue,
            DeadLetterFilter filter,
            @Nullable String after,
            long budgetMillis,
            Function<List<DeadLetter>, Future<Boolean>> visitor) {
        long deadline = clock.millis() + budgetMillis;
        AtomicReference<@Nullable String> next = new AtomicReference<>(after);
        Future<Void> visited = Futures.repeat(() -> letters.pageAfter(queue, filter, next.get())
                .compose(page -> {
                    next.set(page.next());
                    return visitor.apply(page.letters())
                            .map(mayStop -> page.next() != null && !(mayStop && clock.millis() >= deadline));
                }));
        return visited.map(done -> Optional.ofNullable(next.get()));
    }
}
