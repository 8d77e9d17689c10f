package dev.tiffin.documents.namespaces;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.NamespaceCatalogEntry;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.calls.PartialBatchSubmitter;
import dev.tiffin.platform.coordination.SettingsCatalog;
import dev.tiffin.platform.coordination.UpgradeGuard;
import dev.tiffin.platform.json.Problems;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.vertx.core.Future;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Submits subscribers' tasks. What a queue refuses waits in a queue of Tiffin's own, where it never ages out and holds up
 * no other subscriber. Safe on any thread.
 */
public final class OnChangeSubmitter implements HandlerModule {
    public static final String QUEUE = "tiffin.on-change";

    private static final Logger LOG = LoggerFactory.getLogger(OnChangeSubmitter.class);
    private static final Duration RETRY = Duration.ofSeconds(2);

    /** Long enough for a task to wait in Kafka, and not in the memory that other subscribers' batches need. */
    private static final Duration SLOW_RETRY = Duration.ofSeconds(35);

    private static final Duration SLOW_RETRY_AFTER = Duration.ofMinutes(1);

    private final PartialBatchSubmitter tasks;
    private final TaskClient deferredTasks;
    private final SettingsCatalog<NamespaceCatalogEntry> catalog;
    private final UpgradeGuard upgrades;
    private final MeterRegistry meters;

    /** Queues that aren't tried for the moment, so that one that times out doesn't slow every batch. */
    private final Cache<String, Boolean> skippedQueues = expiringSet(RETRY);

    private final Cache<String, Boolean> loggedQueues = expiringSet(Duration.ofMinutes(1));

    /** When each queue began to refuse tasks, until it takes a whole batch, by {@link System#nanoTime}. */
    private final Cache<String, Long> refusingSince =
            Caffeine.newBuilder().maximumSize(10_000).build();

    /** {@code deferredTasks} submits to {@link #QUEUE}. */
    public OnChangeSubmitter(
            PartialBatchSubmitter tasks,
            TaskClient deferredTasks,
            SettingsCatalog<NamespaceCatalogEntry> catalog,
            UpgradeGuard upgrades,
            MeterRegistry meters) {
        this.tasks = tasks;
        this.deferredTasks = deferredTasks;
        this.catalog = catalog;
        this.upgrades = upgrades;
        this.meters = meters;
    }

    private static Cache<String, Boolean> expiringSet(Duration time) {
        return Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(time).build();
    }

    /** Succeeds once the batch is durable, in its subscriber's queue or in {@link #QUEUE}. */
    Future<Void> send(OnChangeBatch batch) {
        return skippedQueues.getIfPresent(batch.queue()) != null
                ? defer(batch)
                : submit(batch)
                        .onFailure(failure -> skippedQueues.put(batch.queue(), true))
                        .otherwise(batch)
                        .compose(this::defer);
    }

    @Override
    public void register(Handlers handlers) {
        handlers.handle(
                OnChangeBatch.DEFERRED,
                delivery -> OnChangeBatch.read(delivery.payload())
                        .map(this::resend)
                        .orElseGet(() -> Future.succeededFuture(Outcome.release(SLOW_RETRY))));
    }

    /** It never fails the task, which would make a dead letter of it in the end. */
    private Future<Outcome> resend(OnChangeBatch batch) {
        Future<Void> sent = submit(batch)
                .compose(
                        // Once some are submitted, the rest go on as a new task, so that those aren't submitted again.
                        left -> left.size() < batch.size()
                                ? storeDeferred(left)
                                : Future.failedFuture("the queue took none"),
                        failure -> dropIfUnwanted(batch, failure));
        return sent.map(Outcome.done()).otherwise(failure -> {
            long since = refusingSince.get(batch.queue(), queue -> System.nanoTime());
            return Outcome.release(System.nanoTime() - since > SLOW_RETRY_AFTER.toNanos() ? SLOW_RETRY : RETRY);
        });
    }

    /** A batch is dropped only if both its queue and its subscription are gone. */
    private Future<Void> dropIfUnwanted(OnChangeBatch batch, Throwable failure) {
        boolean missing = failure instanceof TiffinException problem && problem.status() == 404;
        if (!missing || batch.isWantedBy(catalog.all())) {
            return Future.failedFuture(failure);
        }
        return catalog.current()
                .compose(now -> batch.isWantedBy(now) ? Future.failedFuture(failure) : count(batch, "dropped"));
    }

    /** Gives the changes that weren't stored. It fails if the queue refuses the batch as a whole. */
    private Future<OnChangeBatch> submit(OnChangeBatch batch) {
        // If an older node comes back, every change starts a task, which is better than none for as long as it stays.
        boolean mayDebounce = upgrades.allows();
        return Futures.attempt(() -> tasks.submitEach(batch.tasks(mayDebounce)))
                .onFailure(failure -> logRefusal(batch, failure))
                .compose(results -> {
                    results.stream()
                            .filter(Future::failed)
                            .findFirst()
                            .ifPresentOrElse(
                                    first -> logRefusal(batch, first.cause()),
                                    () -> refusingSince.invalidate(batch.queue()));
                    return count(batch.filter(i -> results.get(i).succeeded()), "submitted")
                            .map(batch.filter(i -> results.get(i).failed()));
                });
    }

    private Future<Void> defer(OnChangeBatch batch) {
        return batch.size() == 0
                ? Future.succeededFuture()
                : storeDeferred(batch).compose(kept -> count(batch, "deferred"));
    }

    private Future<Void> storeDeferred(OnChangeBatch batch) {
        return batch.size() == 0
                ? Future.succeededFuture()
                : deferredTasks.submit(batch.asDeferredTask()).mapEmpty();
    }

    private Future<Void> count(OnChangeBatch batch, String outcome) {
        Tags tags = Tags.of("namespace", batch.namespace(), "queue", batch.queue(), "outcome", outcome);
        meters.counter("tiffin.on.change.tasks", tags).increment(batch.size());
        return Future.succeededFuture();
    }

    private void logRefusal(OnChangeBatch batch, Throwable failure) {
        if (loggedQueues.asMap().putIfAbsent(batch.queue(), true) == null) {
            String cause = Problems.describe(failure);
            LOG.warn("Changes to {} are waiting for queue {}: {}", batch.namespace(), batch.queue(), cause);
        }
    }
}
