package dev.tiffin.tasks.batches;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.submit.TaskSubmitter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Refuses a submit whose members could not be counted. It reads each batch about once a second, and goes by what it last
 * read while the store is down. Safe on any thread.
 */
public final class MemberAdmission implements TaskSubmitter.MemberCheck {
    private static final Duration FRESH = Duration.ofSeconds(1);
    private static final Duration USABLE_IN_OUTAGE = Duration.ofHours(1);
    private static final long PATIENCE_MS = 500;
    private static final int MAX_BATCHES = 5000;
    private static final int AT_ONCE = 16;

    private final Vertx vertx;
    private final BatchStore store;
    private final MemberQueues memberQueues;
    /** Submits share a read, but not one that found nothing: the batch may have been opened since it began. */
    private final Cache<String, Future<Optional<Batch>>> reads = cache(FRESH);

    private final Cache<String, Batch> lastRead = cache(USABLE_IN_OUTAGE);

    public MemberAdmission(Vertx vertx, BatchStore store, MemberQueues memberQueues) {
        this.vertx = vertx;
        this.store = store;
        this.memberQueues = memberQueues;
    }

    private static <V> Cache<String, V> cache(Duration life) {
        return Caffeine.newBuilder()
                .maximumSize(MAX_BATCHES)
                .expireAfterWrite(life)
                .build();
    }

    @Override
    public Future<?> admit(CallerIdentity caller, QueueSpec queue, List<TaskRecord> tasks) {
        Map<String, Long> lastDueByBatch = new HashMap<>();
        for (TaskRecord task : tasks) {
            if (task.flow().batch() != null) {
                lastDueByBatch.merge(task.flow().batch(), task.dueAt(), Math::max);
            }
        }
        if (lastDueByBatch.isEmpty()) {
            return Future.succeededFuture();
        }
        return Futures.mapBounded(
                        List.copyOf(lastDueByBatch.entrySet()),
                        AT_ONCE,
                        each -> admit(caller, each.getKey(), each.getValue()))
                .compose(all -> memberQueues.add(queue))
                // Whatever became of that write, no task has been stored.
                .recover(failure -> Future.failedFuture(
                        new TiffinException(Problems.of(failure).status(), Problems.describe(failure))));
    }

    /** This node has changed the batch, and its callers expect it to know. */
    void forget(String id) {
        reads.invalidate(id);
    }

    private Future<Batch> admit(CallerIdentity caller, String id, long dueAt) {
        return Futures.onCallerContext(vertx, reads.get(id, this::read))
                .compose(shared -> shared.isPresent() ? Future.succeededFuture(shared) : readAgain(id))
                .map(found -> {
                    Batch batch = found.orElseThrow(() -> Batch.unknown(id));
                    BatchAccess.WRITERS.require(caller, batch.queue());
                    batch.requireTakesMemberDueAt(dueAt);
                    return batch;
                });
    }

    private Future<Optional<Batch>> readAgain(String id) {
        reads.invalidate(id);
        return read(id);
    }

    private Future<Optional<Batch>> read(String id) {
        Batch last = lastRead.getIfPresent(id);
        Future<Optional<Batch>> read = store.get(id)
                .onSuccess(found ->
                        found.ifPresentOrElse(batch -> lastRead.put(id, batch), () -> lastRead.invalidate(id)));
        return last == null
                ? read
                : read.timeout(PATIENCE_MS, TimeUnit.MILLISECONDS).otherwise(Optional.of(last));
    }
}
