package dev.tiffin.tasks.deadletters;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each queue's dead letters, in the order of their ids. Generated ids rise with time. Safe on any thread. */
public final class DeadLetterStore {
    private static final int MAX_COUNTED = 100_000;
    private static final int PAGE = 200;
    private static final int COUNTED_PAGE = 1000;

    /** {@code next} is the sort key to go on from, or null on the last page. */
    record LetterPage(List<DeadLetter> letters, @Nullable String next) {}

    /** {@code task} has its whole payload. */
    record LoadedLetter(DeadLetter letter, TaskRecord task) {}

    private record CachedCount(int value, long goodUntil) {}

    private final StateStore store;
    private final Clock clock;
    private final Map<String, CachedCount> counts = new ConcurrentHashMap<>();

    public DeadLetterStore(StateStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    /** The parts come first, so that a letter that is listed is whole. */
    public Future<Void> add(QueueSpec queue, TaskRecord task) {
        DeadLetter letter = DeadLetter.of(task, Instant.ofEpochMilli(clock.millis()));
        String key = letter.key().sortKeyById();
        byte[] content = letter.contentOfParts(task);
        Future<?> parts = eachPart(letter, part -> {
            int from = part * DeadLetter.PART_BYTES;
            byte[] bytes = Arrays.copyOfRange(content, from, Math.min(content.length, from + DeadLetter.PART_BYTES));
            return store.overwrite(new StateItem(parts(queue), key + part, 1, bytes, null));
        });
        return parts.compose(stored -> letters(queue).overwrite(key, letter, null));
    }

    /** Those that match, of one page after this sort key. */
    Future<LetterPage> pageAfter(QueueSpec queue, DeadLetterFilter filter, @Nullable String key) {
        // The letters of one id lie together.
        String id = filter.tasks() == null ? null : filter.tasks().id();
        String prefix = id == null ? "" : DeadLetterKey.prefix(id);
        return store.list(index(queue), key == null && id != null ? prefix : key, PAGE)
                .map(items -> {
                    boolean more =
                            items.size() == PAGE && items.get(PAGE - 1).sort().startsWith(prefix);
                    return new LetterPage(
                            decode(items).filter(filter::matches).toList(),
                            more ? items.get(PAGE - 1).sort() : null);
                });
    }

    Future<Optional<DeadLetter>> get(QueueSpec queue, DeadLetterKey key) {
        return letters(queue).get(key.sortKeyById());
    }

    /** Nearly every id has died once, so this starts with a low {@code limit}, and raises it only if it must. */
    Future<List<DeadLetterKey>> keysWithId(QueueSpec queue, String id, int limit) {
        return store.list(index(queue), DeadLetterKey.prefix(id), limit).compose(items -> {
            List<DeadLetterKey> found = decode(items)
                    .map(DeadLetter::key)
                    .filter(key -> key.id().equals(id))
                    .toList();
            boolean all = found.size() < limit || limit > MAX_COUNTED;
            return all ? Future.succeededFuture(found) : keysWithId(queue, id, 8 * limit);
        });
    }

    /** Empty if the letter has just been removed. */
    Future<Optional<LoadedLetter>> load(QueueSpec queue, DeadLetter letter) {
        String key = letter.key().sortKeyById();
        return eachPart(letter, part -> store.get(parts(queue), key + part)).map(parts -> {
            if (parts.stream().anyMatch(Optional::isEmpty)) {
                return Optional.empty();
            }
            Buffer content = Buffer.buffer();
            parts.forEach(part -> content.appendBytes(part.orElseThrow().value()));
            return Optional.of(new LoadedLetter(letter, letter.task(content.getBytes())));
        });
    }

    Future<Void> remove(QueueSpec queue, DeadLetter letter) {
        String key = letter.key().sortKeyById();
        return store.delete(index(queue), key)
                .compose(unlisted -> eachPart(letter, part -> store.delete(parts(queue), key + part)))
                .<Void>mapEmpty()
                .andThen(result -> counts.remove(queue.id()));
    }

    /** Up to {@link #MAX_COUNTED}. Counting reads them all, so the larger a count is, the longer it is reused. */
    public Future<Integer> count(QueueSpec queue) {
        CachedCount known = counts.get(queue.id());
        if (known != null && clock.millis() < known.goodUntil()) {
            return Future.succeededFuture(known.value());
        }
        counts.remove(queue.id());
        return count(queue, null, 0).onSuccess(count -> {
            if (count >= PAGE) {
                counts.put(queue.id(), new CachedCount(count, clock.millis() + count));
            }
        });
    }

    private Future<Integer> count(QueueSpec queue, @Nullable String after, int before) {
        return store.list(index(queue), after, COUNTED_PAGE)
                .compose(items -> items.size() < COUNTED_PAGE || before + COUNTED_PAGE >= MAX_COUNTED
                        ? Future.succeededFuture(before + items.size())
                        : count(queue, items.get(COUNTED_PAGE - 1).sort(), before + COUNTED_PAGE));
    }

    private static <T> Future<List<T>> eachPart(DeadLetter letter, IntFunction<Future<T>> action) {
        return Futures.all(IntStream.range(0, letter.parts()).mapToObj(action).toList());
    }

    private static Stream<DeadLetter> decode(List<StateItem> items) {
        return items.stream().map(item -> DeadLetter.CODEC.decode(item.value()));
    }

    private StateTable<DeadLetter> letters(QueueSpec queue) {
        return new StateTable<>(store, index(queue), DeadLetter.CODEC);
    }

    private static String index(QueueSpec queue) {
        return "dead/" + queue.id();
    }

    private static String parts(QueueSpec queue) {
        return "dead-parts/" + queue.id();
    }
}
