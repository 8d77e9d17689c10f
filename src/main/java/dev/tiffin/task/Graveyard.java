package dev.tiffin.task;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.bus.Futures;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.core.TaskRecord;
import dev.tiffin.task.state.DeadLetter;
import dev.tiffin.task.state.DeadLetters;
import dev.tiffin.wire.Page;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lists, redrives and discards dead letters. Safe on any thread. */
public record Graveyard(DeadLetters letters, Submits submits, Clock clock) {
    /** After this long a call answers with what it has done. */
    private static final long BUDGET_MS = 15_000;

    private static final int PAGE_BYTES = 8 << 20;
    /** Few enough that their payloads fit in memory and in one submit. */
    private static final int OPEN_AT_ONCE = 25;

    public enum Fate {
        REDRIVE,
        DISCARD
    }

    /** {@code more} says that the time ran out, and that the same call with this {@code before} would find more. */
    public record Swept(int count, boolean more, @Nullable Instant before) {}

    /** A page may be short, or even empty, and still have a next. */
    public Future<Page<ObjectNode>> list(QueueSpec queue, Predicate<TaskRecord> which, Page.Query query) {
        return list(queue, which, query.after(), query.limit(), clock.millis() + BUDGET_MS / 5);
    }

    private Future<Page<ObjectNode>> list(
            QueueSpec queue, Predicate<TaskRecord> which, @Nullable String after, int limit, long deadline) {
        return letters.after(queue, after).compose(slice -> {
            List<DeadLetter> found = slice.letters().stream()
                    .filter(letter -> which.test(letter.outline()))
                    .toList();
            if (found.isEmpty() && slice.next() != null && clock.millis() < deadline) {
                return list(queue, which, slice.next(), limit, deadline);
            }
            int count = 0;
            for (long bytes = 0; count < Math.min(limit, found.size()) && bytes < PAGE_BYTES; count++) {
                bytes += found.get(count).mostBytes();
            }
            String next = count < found.size() ? found.get(count - 1).key() : slice.next();
            return Futures.inTurns(
                            found.subList(0, count),
                            OPEN_AT_ONCE,
                            letter -> letters.open(queue, letter)
                                    .map(task ->
                                            task.map(whole -> TaskWriter.dead(queue.name(), whole, letter.diedAt()))))
                    .map(opened ->
                            Page.of(opened.stream().flatMap(Optional::stream).toList(), next));
        });
    }

    public Future<Swept> sweep(QueueSpec queue, List<String> ids, Fate fate) {
        return Futures.inTurns(ids.stream().distinct().toList(), OPEN_AT_ONCE, id -> letters.withId(queue, id))
                .compose(each -> {
                    List<DeadLetter> found = each.stream().flatMap(List::stream).toList();
                    return apply(fate, queue, found).map(new Swept(found.size(), false, null));
                });
    }

    /** Takes only tasks submitted before the first call of a series, since one that is redriven may die again at once. */
    public Future<Swept> sweep(QueueSpec queue, Predicate<TaskRecord> which, @Nullable Instant before, Fate fate) {
        long now = clock.millis();
        long start = before == null ? now : Math.min(now, before.toEpochMilli());
        Predicate<DeadLetter> taken =
                letter -> letter.outline().history().submittedAt() < start && which.test(letter.outline());
        return sweep(queue, null, 0, now + BUDGET_MS, taken, fate)
                .map(swept -> new Swept(swept.count(), swept.more(), Instant.ofEpochMilli(start)));
    }

    /** What is left when the time runs out goes in the background. */
    Future<Swept> clear(QueueSpec queue) {
        return sweep(queue, null, 0, clock.millis() + BUDGET_MS, letter -> true, Fate.DISCARD)
                .onSuccess(swept -> {
                    if (swept.more()) {
                        clear(queue);
                    }
                });
    }

    private Future<Swept> sweep(
            QueueSpec queue, @Nullable String after, int soFar, long deadline, Predicate<DeadLetter> which, Fate fate) {
        return letters.after(queue, after).compose(slice -> {
            List<DeadLetter> found = slice.letters().stream().filter(which).toList();
            int count = soFar + found.size();
            return apply(fate, queue, found)
                    .compose(done -> slice.next() == null || (count > 0 && clock.millis() >= deadline)
                            ? Future.succeededFuture(new Swept(count, slice.next() != null, null))
                            : sweep(queue, slice.next(), count, deadline, which, fate));
        });
    }

    private Future<Void> apply(Fate fate, QueueSpec queue, List<DeadLetter> found) {
        if (fate == Fate.DISCARD) {
            return letters.remove(queue, found);
        }
        List<List<DeadLetter>> batches = IntStream.iterate(0, from -> from < found.size(), from -> from + OPEN_AT_ONCE)
                .mapToObj(from -> found.subList(from, Math.min(found.size(), from + OPEN_AT_ONCE)))
                .toList();
        return Futures.inTurns(batches, 1, batch -> redrive(queue, batch)).mapEmpty();
    }

    /** Each is submitted before it is removed, so a failure between the two repeats a task and never loses one. */
    private Future<Void> redrive(QueueSpec queue, List<DeadLetter> batch) {
        return Futures.inTurns(batch, OPEN_AT_ONCE, letter -> letters.open(queue, letter))
                .compose(opened -> submits.submit(
                        queue.name(),
                        () -> opened.stream()
                                .flatMap(Optional::stream)
                                .map(task -> task.redriven(clock.millis()))
                                .toList()))
                .compose(submitted -> letters.remove(queue, batch));
    }
}
