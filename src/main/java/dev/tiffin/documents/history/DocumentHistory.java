package dev.tiffin.documents.history;

import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.KeptVersion;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import io.vertx.core.Future;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * Replaced versions, in the state table, where they add nothing to the cost of a read. Each customer has one partition, so
 * an erasure finds them all at once. Safe on any thread.
 */
public record DocumentHistory(StateStore state) {
    private static final int CALLS_AT_ONCE = 32;

    public Future<?> add(DocumentKey key, List<KeptVersion> versions) {
        return Futures.mapBounded(
                versions,
                CALLS_AT_ONCE,
                kept -> state.overwrite(new StateItem(
                        partition(key.customerId()),
                        sort(key, kept.state().incarnation(), kept.state().version()),
                        1,
                        kept.encode(),
                        kept.until())));
    }

    public Future<Optional<DocumentState>> find(DocumentKey key, long incarnation, long version) {
        return state.get(partition(key.customerId()), sort(key, incarnation, version))
                .map(item -> item.map(found -> KeptVersion.decode(found.value())));
    }

    /** Up to {@code limit} versions below this one, newest first. Fewer means that there are no more. */
    public Future<List<DocumentState>> below(DocumentKey key, long incarnation, long version, int limit) {
        return state.list(partition(key.customerId()), sort(key, incarnation, version), limit)
                .map(items -> items.stream()
                        .takeWhile(item -> item.sort().startsWith(prefix(key, incarnation)))
                        .map(item -> KeptVersion.decode(item.value()))
                        .toList());
    }

    /**
     * Removes those of the versions that the item shows to be erased. An erasure can't find what a writer, who read the
     * document before it, adds afterwards.
     */
    public Future<?> removeIfErased(StoredDocument item, long incarnation, List<Long> versions) {
        DocumentState now = item.state();
        List<Long> erased = versions.stream()
                .filter(version -> now.incarnation() != incarnation
                        || version < now.provenance().erasedBelow())
                .toList();
        return Futures.mapBounded(
                erased,
                CALLS_AT_ONCE,
                version -> state.delete(partition(item.customerId()), sort(item.key(), incarnation, version)));
    }

    /** In every namespace. */
    public Future<Void> removeCustomer(String customerId) {
        return state.deleteAll(partition(customerId), "");
    }

    public Future<Void> removeDocument(DocumentKey key, long incarnation) {
        return state.deleteAll(partition(key.customerId()), prefix(key, incarnation));
    }

    private static String partition(String customerId) {
        return "history/" + customerId;
    }

    private static String prefix(DocumentKey key, long incarnation) {
        return key.namespace() + "/" + incarnation + "/";
    }

    /** Newer versions sort first. */
    private static String sort(DocumentKey key, long incarnation, long version) {
        return prefix(key, incarnation) + HexFormat.of().toHexDigits(~version);
    }
}
