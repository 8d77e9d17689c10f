package dev.tiffin.documents.write;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.history.DocumentHistory;
import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.WritePrecondition;
import dev.tiffin.documents.read.CustomerCache;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.documents.store.DocumentStore.ItemHeader;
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
        ErasureScope scope,
        DocumentHistory history,
        HeldRows heldRows,
        Function<String, Future<Void>> rewriteCopy,
        Supplier<Duration> untilFeedMoveIsSeen,
        Clock clock) {
    private static final int NAMESPACES_AT_ONCE = 16;
    /** For timers that fire early, and clocks that run at different rates. */
    private static final Duration MARGIN = Duration.ofMillis(20);

    /** Records the erasure for the namespaces in which the customer has nothing. No read shows it, so it is not announced. */
    private record CustomerTombstone(DocumentKey documentKey, Instant now) implements UpdateProposer {
        @Override
        public Future<Proposal> propose(DocumentState stored) {
            return Future.succeededFuture(new Proposal(stored.erasedAgain(now), List.of(), List.of()));
        }
    }

    /**
     * Leaves a tombstone for the whole customer, and one in each namespace of the {@link ErasureScope}. Then it removes
     * their history, their held rows and what deleted namespaces still have. Success means that no read which starts from
     * then on, on any node, gets those documents.
     */
    public Future<Void> erase(String customerId, String by) {
        Set<String> covered = new HashSet<>();
        return writeCustomerTombstone(customerId)
                .recover(failure ->
                        Future.failedFuture(Problems.of(failure).outcome().isEmpty() ? failure : incomplete(failure)))
                .compose(stored -> scope.find(customerId)
                        .compose(found -> eraseFound(customerId, by, found, covered)
                                .compose(erased -> found.complete()
                                        ? Future.<Void>succeededFuture()
                                        : coverNewNamespaces(customerId, by, covered)))
                        .recover(failure -> Future.failedFuture(incomplete(failure))));
    }

    private static Throwable incomplete(Throwable failure) {
        return Problems.outcomeUnknown(
                "the erasure may be incomplete, so send it again: " + Problems.describe(failure), failure);
    }

    /** What a caller is told once the erasure has succeeded. */
    public static JsonNode reply(String customerId) {
        return Json.object().put("customer_id", customerId).put("erased", true);
    }

    private Future<Void> writeCustomerTombstone(String customerId) {
        UpdateProposer tombstone = new CustomerTombstone(DocumentKey.ofErasure(customerId), clock.instant());
        return committer.apply(List.of(tombstone)).stored();
    }

    /** History goes after the tombstones: a writer that adds to it later then sees them, and takes that back itself. */
    private Future<Void> eraseFound(String customerId, String by, ErasureScope.Found found, Set<String> covered) {
        return writeTombstones(customerId, by, found.namespaces(), covered)
                .compose(written -> removeOrphans(customerId, found.items()))
                .compose(removed -> history.removeCustomer(customerId))
                .compose(removed -> heldRows.removeCustomer(customerId))
                .compose(removed -> awaitCachesAndCopy(customerId));
    }

    /** An older node's import, which holds no lease, may have written to a namespace that this node didn't know of. */
    private Future<Void> coverNewNamespaces(String customerId, String by, Set<String> covered) {
        return scope.find(customerId)
                .compose(found -> covered.containsAll(found.namespaces())
                        ? Future.succeededFuture()
                        : eraseFound(customerId, by, found, covered));
    }

    /**
     * In the namespaces that aren't yet {@code covered}. Each is a write of its own, so caches and the copy follow it even
     * if the erasure gets no further.
     */
    private Future<?> writeTombstones(String customerId, String by, Set<String> names, Set<String> covered) {
        List<String> left =
                names.stream().filter(name -> !covered.contains(name)).toList();
        covered.addAll(left);
        return Futures.mapBounded(
                left,
                NAMESPACES_AT_ONCE,
                namespace -> Futures.unlessNotFound(writers.write(new DocumentWriteRequest(
                        customerId, namespace, DocumentEdit.ERASE, WritePrecondition.NONE, null, by))));
    }

    /** It follows the tombstones, so that it also covers a namespace that was deleted while they were written. */
    private Future<?> removeOrphans(String customerId, List<ItemHeader> items) {
        // One at a time, since each rewrites the same object of the copy.
        return Futures.mapBounded(
                items.stream()
                        .filter(item -> item.version() > 0 && !item.erased())
                        .toList(),
                1,
                item -> isOrphan(item).compose(orphan -> orphan ? remove(customerId, item) : Future.succeededFuture()));
    }

    /** The copy goes first: after a crash, only the store's item leads the namespace's removal to this customer. */
    private Future<Void> remove(String customerId, ItemHeader orphan) {
        return rewriteCopy
                .apply(customerId)
                .compose(rewritten -> store.remove(customerId, orphan.namespace(), orphan.incarnation()));
    }

    /** Whether the item's namespace has been deleted since it was written. */
    private Future<Boolean> isOrphan(ItemHeader item) {
        return Futures.unlessNotFound(namespaces.require(item.namespace()))
                .map(current -> current.isEmpty() || current.get().incarnation() > item.incarnation());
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
