package dev.tiffin.documents.write;

import dev.tiffin.documents.history.DocumentHistory;
import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.WriteIntent;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.platform.store.CompareAndSet;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** Finishes the write of a node that died or lost touch. It does no harm if that node is only slow. Safe on any thread. */
public record IntentSettler(
        DocumentStore store, DocumentHistory history, DocumentCommitter committer, Clock clock, MeterRegistry meters) {
    public IntentSettler {
        // A rate needs the zero that came before the first count.
        settled(meters, true);
        settled(meters, false);
    }

    /** Succeeds once the put's changes are on the feed, or the put can never be applied. */
    public Future<Void> settle(WriteIntent intent) {
        return CompareAndSet.run(() -> "a document with an unsettled write", again -> settleOnce(intent, again));
    }

    private Future<Void> settleOnce(WriteIntent intent, Supplier<Future<Void>> again) {
        DocumentKey key = intent.key();
        return store.get(key.customerId(), key.namespace()).compose(stored -> {
            if (intent.mayStillReplace(stored)) {
                // Whichever put wins, the next read shows it.
                long writeId = ThreadLocalRandom.current().nextLong();
                return store.put(WriteIntent.fencingItem(stored, writeId, clock.instant()))
                        .compose(fenced -> again.get());
            }
            List<DocumentChange> changes = intent.changesMadeTo(stored);
            List<Long> replaced = intent.changes().stream()
                    .map(change -> change.version() - 1)
                    .toList();
            return history.removeIfErased(stored, intent.changes().get(0).incarnation(), replaced)
                    .compose(removed -> committer.announce(changes))
                    .onSuccess(announced -> settled(meters, !changes.isEmpty()).increment());
        });
    }

    private static Counter settled(MeterRegistry meters, boolean announced) {
        return meters.counter("tiffin.metadata.intents.settled", "outcome", announced ? "announced" : "not_stored");
    }
}
