package dev.tiffin.documents.write;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.DocumentVersion;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.WritePrecondition;
import dev.tiffin.documents.read.CustomerCache;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Erases customers. Safe on any thread.
 *
 * @param rewriteCopy rewrites a customer's fallback copy from the store, and fails a slower writer's condition
 * @param untilFeedMoveIsSeen for how much longer some node may not know where the change feed now is
 */
public record CustomerEraser(
        Vertx vertx,
        WriterPool writers,
        DocumentCommitter committer,
        DocumentStore store,
        NamespaceLookup namespaces,
        Function<String, Future<Void>> rewriteCopy,
        Supplier<Duration> untilFeedMoveIsSeen,
        Clock clock) {
    private static final int NAMESPACES_AT_ONCE = 16;
    /** For timers that fire early, and clocks that run at different rates. */
    private static final Duration MARGIN = Duration.ofMillis(20);

    /** Records the erasure for the namespaces that don't exist yet. No read shows it, so it is not announced. */
    private record CustomerTombstone(DocumentKey documentKey, Instant now) implements UpdateProposer {
        @Override
        public Future<Proposal> propose(DocumentState stored) {
            return Future.succeededFuture(new Proposal(stored.erasedAgain(now), List.of(), List.of()));
        }
    }

    /**
     * Leaves a tombstone in every namespace and one for those to come, and removes what deleted namespaces still hold of
     * the customer. Success means that no read which starts from then on, on any node, gets those documents.
     */
    public Future<Void> erase(String customerId) {
        Set<String> covered = new HashSet<>();
        return store.read(customerId)
                .compose(stored -> writeTombstones(customerId, stored, covered)
                        .compose(written -> writeCustomerTombstone(customerId))
                        .compose(written -> removeOrphans(customerId, stored))
                        .compose(removed -> awaitCachesAndCopy(customerId))
                        .compose(passed -> coverNewNamespaces(customerId, covered))
                        .recover(failure -> Future.failedFuture(Problems.outcomeUnknown(
                                "the erasure may be incomplete, so send it again: " + Problems.describe(failure),
                                failure))));
    }

    /** What a caller is told once the erasure has succeeded. */
    public static JsonNode reply(String customerId) {
        return Json.object().put("customer_id", customerId).put("erased", true);
    }

    private Future<Void> writeCustomerTombstone(String customerId) {
        UpdateProposer tombstone = new CustomerTombstone(DocumentKey.ofErasure(customerId), clock.instant());
        return committer.apply(List.of(tombstone)).stored();
    }

    /** An import into a namespace that was created meanwhile may have come before the whole customer's tombstone. */
    private Future<Void> coverNewNamespaces(String customerId, Set<String> covered) {
        return store.read(customerId)
                .compose(stored -> writeTombstones(customerId, stored, covered))
                .compose(written -> written.isEmpty() ? Future.succeededFuture() : awaitCachesAndCopy(customerId));
    }

    /**
     * In the namespaces that aren't yet {@code covered}. Each is a write of its own, so caches and the copy follow it even
     * if the erasure gets no further.
     */
    private Future<List<Optional<DocumentWriteRequest.Result>>> writeTombstones(
            String customerId, List<DocumentVersion> stored, Set<String> covered) {
        // Asking for a namespace brings one that is new to this node among the live ones.
        return Futures.mapBounded(stored, NAMESPACES_AT_ONCE, this::isOrphan).compose(learnt -> {
            List<String> left = namespaces.live().keySet().stream()
                    .filter(namespace -> !covered.contains(namespace))
                    .toList();
            covered.addAll(left);
            return Futures.mapBounded(
                    left,
                    NAMESPACES_AT_ONCE,
                    namespace -> Futures.unlessNotFound(writers.write(new DocumentWriteRequest(
                            customerId, namespace, DocumentEdit.ERASE, WritePrecondition.NONE, null, ""))));
        });
    }

    /** It follows the tombstones, so that it also covers a namespace that was deleted while they were written. */
    private Future<?> removeOrphans(String customerId, List<DocumentVersion> stored) {
        // One at a time, since each rewrites the same object of the copy.
        return Futures.mapBounded(
                stored,
                1,
                document -> isOrphan(document)
                        .compose(orphan -> orphan ? remove(customerId, document) : Future.succeededFuture()));
    }

    /** The copy goes first: after a crash, only the store's item leads the namespace's removal to this customer. */
    private Future<Void> remove(String customerId, DocumentVersion orphan) {
        return rewriteCopy
                .apply(customerId)
                .compose(rewritten -> store.remove(customerId, orphan.namespace(), orphan.incarnation()));
    }

    /** Whether the document's namespace has been deleted since it was written. */
    private Future<Boolean> isOrphan(DocumentVersion document) {
        return Futures.unlessNotFound(namespaces.require(document.namespace()))
                .map(current -> current.isEmpty() || current.get().incarnation() > document.incarnation());
    }

    /**
     * Waits until no cache and no copy can serve what the store has lost. It announces the erasure once more, since an
     * earlier try may have done the store's part and announced nothing. No node has to answer: after the wait, each has
     * either read the announcement or stopped trusting its cache.
     */
    private Future<Void> awaitCachesAndCopy(String customerId) {
        // A change at version 0 starts no task.
        DocumentChange erased = new DocumentChange(
                customerId, DocumentKey.WHOLE_CUSTOMER, 0, 0, DocumentChange.Kind.ERASED, clock.instant());
        return committer.announce(List.of(erased)).compose(announced -> {
            Duration wait = Collections.max(List.of(CustomerCache.MAX_FEED_DELAY, untilFeedMoveIsSeen.get()));
            return Future.all(vertx.timer(wait.plus(MARGIN).toMillis()), rewriteCopy.apply(customerId))
                    .mapEmpty();
        });
    }
}
