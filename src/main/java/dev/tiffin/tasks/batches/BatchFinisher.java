package dev.tiffin.tasks.batches;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.batches.Batch.Definition;
import dev.tiffin.tasks.batches.Batch.Phase;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a batch from complete to done. Any node may do it, at any time and again: every copy of the callback has the same
 * counts and one de-duplication key, so only the first runs. Safe on any thread.
 */
public record BatchFinisher(BatchStore store, CallbackSink sink, BatchMetrics metrics) {
    private static final Logger LOG = LoggerFactory.getLogger(BatchFinisher.class);

    /** Succeeds once a new submit of the stored callback is durable. */
    @FunctionalInterface
    public interface CallbackSink {
        Future<Void> submit(byte[] callback, String dedupeKey, byte[] parent);
    }

    /** Returns the batch afterwards. */
    Future<Batch> callBackIfComplete(Batch batch) {
        if (batch.phase() != Phase.COMPLETE) {
            return Future.succeededFuture(batch);
        }
        Definition definition = batch.definition();
        return store.callback(definition).compose(callback -> {
            if (callback.isEmpty()) {
                // Another node has finished it since it was read.
                return store.get(definition.id())
                        .map(latest -> latest.filter(Batch::finished)
                                .orElseThrow(() -> Problems.unavailable(
                                        "the store lacks the callback of batch " + Problems.quote(definition.id()),
                                        null)));
            }
            return sink.submit(callback.get(), "tiffin.batch/" + definition.incarnation(), batch.asParent())
                    .compose(stored -> finish(definition.id(), latest -> latest.calledBack(store.now())));
        });
    }

    /** Stores a change that finishes the batch. If the tidying that follows fails, {@link BatchSweeper} does it. */
    Future<Batch> finish(String id, UnaryOperator<Batch> change) {
        Instant start = store.now();
        return store.change(id, change).onSuccess(after -> {
            if (after.finished() && !after.updatedAt().isBefore(start)) {
                retire(after);
            }
        });
    }

    /** Takes a finished batch off the list of the unfinished. */
    Future<Void> retire(Batch batch) {
        // A time-out may so far be only this node's reading of the clock.
        Future<Batch> stored = batch.timedOut()
                ? store.change(batch.definition().id(), latest -> latest)
                : Future.succeededFuture(batch);
        return stored.compose(latest -> latest.finished()
                ? store.removeWorkingItems(latest).onSuccess(removed -> report(latest))
                : Future.succeededFuture());
    }

    private void report(Batch finished) {
        metrics.finished(finished);
        if (finished.phase() == Phase.ABANDONED) {
            LOG.warn(
                    "Batch {} will have no callback: {}",
                    Problems.quote(finished.definition().id()),
                    finished.reason());
        }
    }
}
