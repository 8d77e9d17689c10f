package dev.tiffin.documents.write;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.IdempotencyReceipts.Receipt;
import dev.tiffin.documents.model.KeptVersion;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.RequestLimits;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The direct writes to one document that are stored with one put. Each try plans the front of the document's queue
 * afresh, and the writes leave the queue only when they are answered. It belongs to their writer's event loop.
 */
public final class WriteBatch implements UpdateProposer {
    private static final int MAX_WRITES = 128;
    /** Each write of a batch parses and checks the whole document, on the event loop. */
    private static final int MAX_BYTES = 1 << 20;
    /** More than a batch adds, so that an item's surplus of receipts shrinks at any rate of writes. */
    private static final int MAX_ARCHIVED = MAX_WRITES * 3 / 2;

    /** What decides the result of a direct write, beside the stored document. */
    public record Rules(
            NamespaceLookup namespaces,
            RequestLimits limits,
            ReceiptArchive archive,
            BooleanSupplier everyNodeRecordsIntents,
            Clock clock) {}

    record Queued(PendingWrite pending, Namespace namespace) {}

    /** {@code plan} fails with the write's refusal. */
    private record Planned(PendingWrite pending, Future<DocumentWriteRequest.Plan> plan) {}

    private final DocumentKey documentKey;
    private final Rules rules;
    private final Deque<Queued> queue;
    /** The first writes of the queue, as the last try planned them. */
    private final List<Planned> planned = new ArrayList<>();

    private final Set<Receipt> archived = new HashSet<>();
    private boolean firstTry = true;

    WriteBatch(DocumentKey documentKey, Rules rules, Deque<Queued> queue) {
        this.documentKey = documentKey;
        this.rules = rules;
        this.queue = queue;
    }

    @Override
    public DocumentKey documentKey() {
        return documentKey;
    }

    @Override
    public Future<Proposal> propose(DocumentState stored) {
        planned.clear();
        queue.removeIf(queued -> queued.pending().failIfOverdue());
        List<Queued> candidates = queue.stream().limit(MAX_WRITES).toList();
        Instant now = rules.clock().instant();
        List<Long> maybeArchived = candidates.stream()
                .flatMap(queued -> queued.pending().write().keyDigest().stream())
                .filter(key -> stored.receipts().mayHaveArchived(key, now))
                .distinct()
                .toList();
        // After the item was read, so a receipt that has left it is found.
        Future<Map<Long, Receipt>> inArchive = rules.archive().find(documentKey, stored.incarnation(), maybeArchived);
        return archiveSurplus(stored, now).compose(tried -> inArchive).compose(found -> {
            // The archived receipts go first, since a full item would refuse every keyed write and so never be put.
            DocumentState start = stored.withoutReceipts(archived);
            Map<Long, Receipt> outsideItem = new HashMap<>(found);
            stored.receipts().all().stream()
                    .filter(archived::contains)
                    .forEach(receipt -> outsideItem.put(receipt.key(), receipt));
            return planInOrder(candidates.iterator(), start, stored.incarnation(), outsideItem, 0)
                    .map(next -> new Proposal(next.equals(start) ? stored : next, changes(now), replaced()));
        });
    }

    private List<KeptVersion> replaced() {
        return planned.stream()
                .filter(it -> it.plan().succeeded())
                .flatMap(it -> it.plan().result().replaced().stream())
                .toList();
    }

    private List<DocumentChange> changes(Instant now) {
        boolean intents = rules.everyNodeRecordsIntents().getAsBoolean();
        return planned.stream()
                .filter(it -> it.plan().succeeded())
                .map(it -> intents
                        ? it.plan().result().change()
                        : it.pending().write().changeWithoutIntents(it.plan().result(), now))
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * A failure leaves the receipts in the item. A batch that has lost to another node slows itself with this only if more
     * than one batch's receipts have gathered, as they do when many nodes take turns.
     */
    private Future<?> archiveSurplus(DocumentState stored, Instant now) {
        List<Receipt> surplus = stored.receipts().surplus(rules.archive().kept(), now).stream()
                .filter(receipt -> !archived.contains(receipt))
                .limit(MAX_ARCHIVED)
                .toList();
        boolean due = firstTry || surplus.size() > MAX_WRITES;
        firstTry = false;
        return rules.archive()
                .add(documentKey, stored.incarnation(), due ? surplus : List.of(), archived::add)
                .otherwiseEmpty();
    }

    /** Gives the state after the writes that were accepted. {@code receipts} are those of the stored incarnation. */
    private Future<DocumentState> planInOrder(
            Iterator<Queued> candidates,
            DocumentState state,
            long incarnation,
            Map<Long, Receipt> receipts,
            int bytes) {
        if (!candidates.hasNext() || bytes > MAX_BYTES) {
            return Future.succeededFuture(state);
        }
        Queued queued = candidates.next();
        DocumentWriteRequest write = queued.pending().write();
        Namespace namespace = queued.namespace();
        Receipt receipt = write.keyDigest()
                .filter(key -> namespace.incarnation() == incarnation)
                .map(receipts::get)
                .orElse(null);
        Instant now = rules.clock().instant();
        Future<DocumentWriteRequest.Plan> plan = Futures.attempt(
                () -> checkSchema(write.plan(state, receipt, namespace, rules.limits(), now), namespace));
        planned.add(new Planned(queued.pending(), plan));
        return plan.transform(ended -> {
            DocumentState next =
                    plan.succeeded() ? requireNonNullElse(plan.result().next(), state) : state;
            int work = size(next) + write.edit().extraWorkBytes(size(state), rules.limits());
            return planInOrder(candidates, next, incarnation, receipts, bytes + work);
        });
    }

    private static int size(DocumentState state) {
        return state.document() == null ? 0 : state.document().length;
    }

    private Future<DocumentWriteRequest.Plan> checkSchema(DocumentWriteRequest.Plan plan, Namespace namespace) {
        if (plan.toValidate() == null) {
            return Future.succeededFuture(plan);
        }
        return rules.namespaces()
                .validate(namespace, List.of(plan.toValidate()))
                .compose(refusals -> refusals.get(0)
                        .map(Future::<DocumentWriteRequest.Plan>failedFuture)
                        .orElse(Future.succeededFuture(plan)));
    }

    /** False if a write has timed out since it was planned, and so was told that it is not stored. */
    @Override
    public boolean beforeStore() {
        return planned.stream().noneMatch(it -> it.pending().failIfOverdue())
                && planned.stream()
                        .allMatch(it -> it.plan().failed() || it.pending().markSent());
    }

    @Override
    public void notStored() {
        planned.forEach(it -> it.pending().markNotStored());
    }

    /** Answers the batch's writes. Refusals have waited for the store too, since they rest on the writes before them. */
    void answer(Future<Void> announced) {
        for (Planned it : planned) {
            queue.removeFirst();
            it.plan()
                    .compose(plan -> announced.map(plan.result()))
                    .onComplete(it.pending()::succeed, it.pending()::fail);
        }
    }

    /** Fails the batch's writes or, if it had planned none, all that wait. */
    void fail(Throwable failure) {
        for (int left = planned.isEmpty() ? queue.size() : planned.size(); left > 0; left--) {
            queue.removeFirst().pending().fail(failure);
        }
    }
}
