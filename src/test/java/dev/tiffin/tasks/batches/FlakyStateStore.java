package dev.tiffin.tasks.batches;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A store in memory. A share of its calls fail, half of them after they have taken effect. */
final class FlakyStateStore implements StateStore {
    private final Map<String, NavigableMap<String, StateItem>> partitions = new HashMap<>();
    private final Clock clock;
    private final Random random = new Random();
    private double failing;
    private int writes;

    FlakyStateStore(Clock clock) {
        this.clock = clock;
    }

    synchronized void failShare(double share, long seed) {
        failing = share;
        random.setSeed(seed);
    }

    synchronized int writes() {
        return writes;
    }

    /** The partitions that have items, each up to its first slash. */
    synchronized List<String> kinds() {
        return partitions.keySet().stream()
                .filter(name -> !items(name).isEmpty())
                .map(name -> name.replaceFirst("/.*", ""))
                .toList();
    }

    @Override
    public Future<Optional<StateItem>> get(String partition, String sort) {
        return call(() -> Optional.ofNullable(items(partition).get(sort)));
    }

    @Override
    public Future<List<StateItem>> list(String partition, String after, int limit) {
        return call(() -> items(partition).tailMap(after == null ? "" : after, false).values().stream()
                .limit(limit)
                .toList());
    }

    @Override
    public Future<Boolean> put(StateItem item) {
        return call(() -> {
            StateItem before = items(item.partition()).get(item.sort());
            return item.version() == (before == null ? 0 : before.version()) + 1 && write(item);
        });
    }

    @Override
    public Future<Void> overwrite(StateItem item) {
        return call(() -> write(item)).mapEmpty();
    }

    @Override
    public Future<Void> delete(String partition, String sort) {
        return call(() -> items(partition).remove(sort)).mapEmpty();
    }

    @Override
    public Future<Void> deleteAll(String partition, String prefix) {
        throw new UnsupportedOperationException();
    }

    private boolean write(StateItem item) {
        writes++;
        items(item.partition()).put(item.sort(), item);
        return true;
    }

    private NavigableMap<String, StateItem> items(String partition) {
        NavigableMap<String, StateItem> items = partitions.computeIfAbsent(partition, name -> new TreeMap<>());
        items.values()
                .removeIf(item -> item.expires() != null && !item.expires().isAfter(clock.instant()));
        return items;
    }

    private synchronized <T> Future<T> call(Supplier<T> effect) {
        double luck = random.nextDouble();
        T result = luck < failing / 2 ? null : effect.get();
        return luck < failing
                ? Future.failedFuture(Problems.outcomeUnknown("the store is flaky", null))
                : Future.succeededFuture(result);
    }
}
