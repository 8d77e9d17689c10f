package dev.tiffin.tasks.batches;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.Page;
import dev.tiffin.tasks.batches.BatchMetrics.Unfinished;
import dev.tiffin.tasks.batches.BatchStore.IndexEntry;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Goes round the unfinished batches, a page for each step. It measures them, stores their time-outs, and finishes what a
 * node that died left half done. One node does it for all; two that do so do no harm. Its fields belong to the step.
 */
public final class BatchSweeper {
    public static final Duration PAUSE = Duration.ofSeconds(1);

    private static final Duration BETWEEN_ROUNDS = Duration.ofSeconds(5);
    /** For this long, the node that made a change is left to do what follows from it. */
    private static final Duration GRACE = Duration.ofSeconds(5);
    /** Far longer than any call that opens a batch. */
    private static final Duration OPENING = Duration.ofMinutes(10);

    private static final int PAGE = 200;
    private static final int AT_ONCE = 16;

    private final BatchStore store;
    private final BatchFinisher finisher;
    private final BatchMetrics metrics;
    private final BooleanSupplier isThisNodesJob;
    private @Nullable String cursor;
    private Unfinished seen = Unfinished.NONE;
    private Instant nextRoundAt = Instant.MIN;

    public BatchSweeper(
            BatchStore store, BatchFinisher finisher, BatchMetrics metrics, BooleanSupplier isThisNodesJob) {
        this.store = store;
        this.finisher = finisher;
        this.metrics = metrics;
        this.isThisNodesJob = isThisNodesJob;
    }

    /** A batch that fails makes the step fail, and holds up no other. */
    public Future<?> step() {
        if (!isThisNodesJob.getAsBoolean()) {
            seen = Unfinished.NONE;
            endRound();
            return Future.succeededFuture();
        }
        if (store.now().isBefore(nextRoundAt)) {
            return Future.succeededFuture();
        }
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        return store.page(true, Page.Query.of(cursor, PAGE))
                .compose(page -> Futures.mapBounded(page.items(), AT_ONCE, entry -> visit(entry, failures))
                        .andThen(visited -> pageSwept(visited.result(), page.next())))
                .compose(swept -> failures.isEmpty() ? Future.succeededFuture() : Future.failedFuture(failures.get(0)));
    }

    private void pageSwept(List<Unfinished> each, @Nullable String next) {
        seen = each.stream().reduce(seen, Unfinished::plus);
        cursor = next;
        if (next == null) {
            endRound();
        }
    }

    private void endRound() {
        metrics.setUnfinished(seen);
        seen = Unfinished.NONE;
        cursor = null;
        nextRoundAt = store.now().plus(BETWEEN_ROUNDS);
    }

    private Future<Unfinished> visit(IndexEntry entry, List<Throwable> failures) {
        return store.get(entry)
                .compose(found -> (found.isPresent() ? finishIfLeft(found.get()) : removeIfOld(entry))
                        .transform(result -> {
                            if (result.failed()) {
                                failures.add(result.cause());
                            }
                            return Future.succeededFuture(
                                    found.map(this::measure).orElse(Unfinished.NONE));
                        }))
                .otherwise(failure -> {
                    failures.add(failure);
                    return Unfinished.NONE;
                });
    }

    private Future<?> finishIfLeft(Batch batch) {
        if (batch.updatedAt().plus(GRACE).isAfter(store.now()) && !batch.timedOut()) {
            return Future.succeededFuture();
        }
        return batch.finished() ? finisher.retire(batch) : finisher.callBackIfComplete(batch);
    }

    private Future<?> removeIfOld(IndexEntry entry) {
        return entry.createdAt().plus(OPENING).isBefore(store.now()) ? store.remove(entry) : Future.succeededFuture();
    }

    private Unfinished measure(Batch batch) {
        long quiet =
                Math.max(0, Duration.between(batch.updatedAt(), store.now()).toSeconds());
        return switch (batch.state()) {
            case OPEN -> new Unfinished(1, 0, quiet);
            case CLOSED -> new Unfinished(0, 1, quiet);
            case DONE, ABANDONED -> Unfinished.NONE;
        };
    }
}
