package dev.tiffin.tasks.batches;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import dev.tiffin.tasks.batches.Batch.Definition;
import dev.tiffin.tasks.batches.Batch.Phase;
import dev.tiffin.tasks.batches.Batch.Tally;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Counts members' ends into their batches. It keeps the sets that it has lately used, within a budget. Safe on any thread. */
public final class BatchCounter {
    /** Sets of more members than this are read from the store one at a time, which bounds the memory outside the cache. */
    private static final int LARGE = 10_000;

    /** No batch has this id. */
    private static final String LARGE_READS = "";

    private static final int BYTES_BESIDE_SET = 4096;
    private static final Duration UNUSED = Duration.ofMinutes(10);

    private final Vertx vertx;
    private final BatchStore store;
    private final BatchFinisher finisher;
    private final Cache<Definition, StoredMemberSet> sets;
    private final Map<String, Future<Void>> lastTurns = new ConcurrentHashMap<>();

    public BatchCounter(Vertx vertx, BatchStore store, BatchFinisher finisher, long budgetBytes) {
        this.vertx = vertx;
        this.store = store;
        this.finisher = finisher;
        // A set that is larger than the budget must still stay, or every count would read it again.
        long heaviest = Math.min(Integer.MAX_VALUE, budgetBytes / 4 * 3);
        this.sets = Caffeine.newBuilder()
                .maximumWeight(budgetBytes)
                .<Definition, StoredMemberSet>weigher(
                        (batch, set) -> (int) Math.min(heaviest, BYTES_BESIDE_SET + set.bytes()))
                .expireAfterAccess(UNUSED)
                .scheduler(Scheduler.systemScheduler())
                .build();
    }

    /** Succeeds once the ends are in the store and, if they complete the batch, its callback is durable. Safe to repeat. */
    public Future<?> count(String id, List<MemberEnd> ends) {
        return inTurn(
                id,
                () -> store.update(id, batch -> counted(batch, ends)).compose(after -> {
                    if (after.isEmpty() || after.get().phase() == Phase.COUNTING) {
                        return Future.succeededFuture();
                    }
                    sets.invalidate(after.get().definition());
                    return finisher.callBackIfComplete(after.get());
                }));
    }

    private Future<Batch> counted(Batch batch, List<MemberEnd> ends) {
        if (batch.phase() != Phase.COUNTING) {
            return Future.succeededFuture(batch);
        }
        Definition definition = batch.definition();
        long since = definition.membersSince().toEpochMilli();
        List<EndedMember> ended = ends.stream()
                .filter(end -> end.firstSubmittedAt() >= since)
                .map(MemberEnd::member)
                .toList();
        StoredMemberSet cached = sets.getIfPresent(definition);
        Supplier<Future<Tally>> add = () -> {
            StoredMemberSet set = cached != null ? cached : new StoredMemberSet(vertx, store, definition);
            return set.add(batch.tally(), ended).andThen(added -> sets.put(definition, set));
        };
        boolean largeRead = cached == null && batch.tally().counts().total() > LARGE;
        return (largeRead ? inTurn(LARGE_READS, add) : add.get()).map(tally -> batch.counted(tally, store.now()));
    }

    /** Runs the work once all earlier work with this key has ended. */
    private <T> Future<T> inTurn(String key, Supplier<Future<T>> work) {
        Promise<Void> turn = Promise.promise();
        Future<Void> before = lastTurns.put(key, turn.future());
        return (before == null ? Future.<Void>succeededFuture() : before)
                .compose(ready -> work.get())
                .andThen(ended -> {
                    lastTurns.remove(key, turn.future());
                    turn.complete();
                });
    }
}
