package dev.tiffin.tasks.status;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.DedupeUntil;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.StoredCodec;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import dev.tiffin.tasks.model.DedupeClaim;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus.KeyHolder;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;

/** Keeps the {@link DedupeClaim} of each de-duplication key. Safe on any thread. */
public record DedupeKeyStore(StateStore store, Clock clock, Duration retention) {
    private static final StoredCodec<DedupeClaim> CODEC =
            new StoredFormat("a de-duplication claim", DedupeClaim.FORMAT).json(DedupeClaim.class);

    private static final int READS_AT_ONCE = 64;
    private static final long READS_MS = 2000;

    /**
     * Notes, in each task whose key holds until an event, how many of those have happened. It never fails: a task whose claim
     * can't be read in time is taken to come after them all.
     */
    public Future<List<TaskRecord>> noteReleases(QueueSpec queue, List<TaskRecord> tasks) {
        if (tasks.stream().noneMatch(DedupeKeyStore::holdsUntilEvent)) {
            return Future.succeededFuture(tasks);
        }
        List<String> keys = tasks.stream()
                .filter(DedupeKeyStore::holdsUntilEvent)
                .map(DedupeKeyStore::keyOf)
                .distinct()
                .toList();
        Map<String, Long> seen = new ConcurrentHashMap<>();
        return Futures.mapBounded(
                        keys,
                        READS_AT_ONCE,
                        key -> read(queue, key)
                                .andThen(claim -> seen.put(
                                        key, claim.succeeded() ? claim.result().releasesSoFar() : DedupeClaim.UNREAD)))
                .timeout(READS_MS, TimeUnit.MILLISECONDS)
                .transform(read -> Future.succeededFuture(tasks.stream()
                        .map(task -> holdsUntilEvent(task)
                                ? task.withFlow(task.flow()
                                        .withReleasesSeen(seen.getOrDefault(keyOf(task), DedupeClaim.UNREAD)))
                                : task)
                        .toList()));
    }

    private static boolean holdsUntilEvent(TaskRecord task) {
        return task.flow().dedupeUntil() instanceof DedupeUntil.Event;
    }

    /** Takes the task's key, if it has one. If it must not start, this returns what becomes of it. */
    Future<Optional<TaskOutcome>> claim(QueueSpec queue, TaskRecord task, int attempt) {
        if (task.options().dedupeKey() == null) {
            return Future.succeededFuture(Optional.empty());
        }
        AtomicReference<Optional<TaskOutcome>> refusal = new AtomicReference<>(Optional.empty());
        Future<?> claimed = update(queue, keyOf(task), claim -> {
            long now = clock.millis();
            Optional<TaskOutcome> outcome = claim.refusal(task, attempt, queue, now);
            refusal.set(outcome);
            return outcome.isPresent() ? claim : claim.startedBy(task, now);
        });
        return claimed.map(stored -> refusal.get());
    }

    /** Frees the key of a task that held it until it ended. */
    public Future<?> recordEnd(QueueSpec queue, TaskRecord task) {
        long now = clock.millis();
        return update(queue, keyOf(task), claim -> claim.endedBy(task, now));
    }

    /** The same, for a task that may wait long in the delay tiers before a dispatcher sees that it is cancelled. */
    Future<?> recordCancel(QueueSpec queue, String key, String id, long at) {
        return update(queue, key, claim -> claim.cancelled(id, at));
    }

    /** See {@link DedupeClaim#holderFor}. The task must have a key. */
    Future<KeyHolder> holder(QueueSpec queue, TaskRecord task, long statusToken) {
        return read(queue, keyOf(task)).map(claim -> claim.holderFor(task, statusToken, queue));
    }

    private Future<DedupeClaim> read(QueueSpec queue, String key) {
        return table(queue, key).get(StateTable.ONLY_KEY).map(claim -> claim.orElse(DedupeClaim.NONE));
    }

    private Future<?> update(QueueSpec queue, String key, UnaryOperator<DedupeClaim> change) {
        return table(queue, key)
                .updateAsync(
                        StateTable.ONLY_KEY,
                        (next, before) -> clock.instant()
                                .plus(retention)
                                .plus(next.id() == null ? next.longestWindow() : Duration.ZERO),
                        stored -> Future.succeededFuture(Optional.of(change.apply(stored.orElse(DedupeClaim.NONE)))
                                .filter(next -> !next.equals(DedupeClaim.NONE))));
    }

    private static String keyOf(TaskRecord task) {
        return requireNonNull(task.options().dedupeKey());
    }

    private StateTable<DedupeClaim> table(QueueSpec queue, String key) {
        return new StateTable<>(store, "dedupe/" + queue.id() + "/" + key, CODEC);
    }
}
