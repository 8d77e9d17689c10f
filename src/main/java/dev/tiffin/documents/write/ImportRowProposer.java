package dev.tiffin.documents.write;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.history.DocumentHistory;
import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.FieldLoss;
import dev.tiffin.documents.model.ImportContext;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.model.ImportRowPlan;
import dev.tiffin.documents.model.KeptVersion;
import dev.tiffin.documents.model.WriteStamp;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.platform.async.Deadline;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One document's import rows, which are applied in order and stored with one put. */
final class ImportRowProposer implements UpdateProposer {
    /** What a row needs besides its document. {@code deadline} is that of the writer's lease. */
    record Rules(
            Vertx vertx,
            ImportWrite write,
            Map<String, ImportContext> contexts,
            NamespaceLookup namespaces,
            DocumentHistory history,
            RequestLimits limits,
            Deadline deadline,
            Clock clock) {
        ImportContext contextOf(DocumentKey key) {
            return requireNonNull(contexts.get(key.namespace()));
        }

        /** Fails with a 503 once the lease may not be used. */
        Instant nowWithinLease() {
            if (deadline.hasPassed()) {
                throw Problems.unavailable(
                        "the store did not take the rows within " + Durations.format(deadline.allowed()), null);
            }
            return clock.instant();
        }
    }

    /** A hundred documents of this size can be parsed on an event loop. */
    private static final int MAX_INLINE_BYTES = 8 << 10;

    private final DocumentKey key;
    private final Rules rules;
    private final ImportContext context;
    private final List<ImportRowWriter.Row> rows = new ArrayList<>();

    // Of the last proposal.
    private final Map<Long, ImportRowWriter.Result> results = new HashMap<>();
    private final List<DocumentChange> changes = new ArrayList<>();
    private final List<KeptVersion> replaced = new ArrayList<>();

    ImportRowProposer(DocumentKey key, Rules rules) {
        this.key = key;
        this.rules = rules;
        this.context = rules.contextOf(key);
    }

    void add(ImportRowWriter.Row row) {
        rows.add(row);
    }

    ImportRowWriter.Result resultOf(ImportRowWriter.Row row) {
        return requireNonNull(results.get(row.number()));
    }

    @Override
    public DocumentKey documentKey() {
        return key;
    }

    @Override
    public boolean needsErasure(DocumentState stored) {
        return stored.isUnusedIn(context.namespace());
    }

    @Override
    public boolean beforeStore() {
        return !rules.deadline.hasPassed();
    }

    @Override
    public Future<Proposal> propose(DocumentState stored) {
        changes.clear();
        replaced.clear();
        Future<DocumentState> state = Future.succeededFuture(stored);
        for (ImportRowWriter.Row row : rows) {
            state = state.compose(before -> before.document() == null || before.document().length <= MAX_INLINE_BYTES
                    ? apply(row, before)
                    : rules.vertx
                            .executeBlocking(() -> apply(row, before), false)
                            .compose(next -> next));
        }
        return state.map(next -> {
            Proposal proposal = new Proposal(next, List.copyOf(changes), List.copyOf(replaced));
            // This object outlives its put, and a small row may replace a large document.
            replaced.clear();
            return proposal;
        });
    }

    private Future<DocumentState> apply(ImportRowWriter.Row row, DocumentState stored) {
        Instant now = rules.nowWithinLease();
        byte[] before = stored.asSeenBy(context.namespace()).documentAt(now);
        JsonNode merged = rules.write.mode() == ImportMode.MERGE && row.document() != null
                ? Json.merge(
                        before == null ? MissingNode.getInstance() : Json.parse(before), Json.parse(row.document()))
                : null;
        WriteStamp stamp =
                new WriteStamp(row.updatedAt(), rules.write.job(), row.absent() ? WriteStamp.ABSENCE : row.number());
        ImportRowPlan plan = ImportRowPlan.of(
                stored, context, merged == null ? row.document() : Json.bytes(merged), stamp, row.timeStated(), now);
        boolean stores = !plan.next().equals(stored);
        if (plan.written() && !stores) {
            return documentBefore(stored).map(earlier -> accept(row, plan, earlier.orElse(null), false, now));
        }
        if (merged == null || !plan.written()) {
            return Future.succeededFuture(accept(row, plan, before, stores, now));
        }
        return check(merged).map(refusal -> {
            if (refusal.isEmpty()) {
                return accept(row, plan, before, true, now);
            }
            results.put(
                    row.number(), ImportRowWriter.Result.rejected(refusal.get().getMessage()));
            return stored;
        });
    }

    /** The row was stored by an earlier try, so only history knows what it replaced. */
    private Future<Optional<byte[]>> documentBefore(DocumentState stored) {
        return rules.history
                .find(key, stored.incarnation(), stored.version() - 1)
                .map(earlier -> earlier.map(DocumentState::document));
    }

    private Future<Optional<TiffinException>> check(JsonNode merged) {
        try {
            rules.limits.encodeDocument("the resulting document", merged);
        } catch (TiffinException e) {
            return Future.succeededFuture(Optional.of(e));
        }
        return rules.namespaces.validate(context.namespace(), List.of(merged)).map(refusals -> refusals.get(0));
    }

    private DocumentState accept(
            ImportRowWriter.Row row, ImportRowPlan plan, byte @Nullable [] before, boolean stores, Instant now) {
        DocumentState next = plan.next();
        ImportRowWriter.Status status = plan.stale()
                ? ImportRowWriter.Status.STALE
                : plan.written() ? ImportRowWriter.Status.WRITTEN : ImportRowWriter.Status.UNCHANGED;
        byte[] after = next.document();
        Set<String> lost =
                plan.written() && before != null && after != null ? FieldLoss.between(before, after) : Set.of();
        results.put(
                row.number(), new ImportRowWriter.Result(status, before != null, after != null, lost, stores, null));
        plan.replaced().ifPresent(replaced::add);
        if (plan.announce() != null) {
            changes.add(new DocumentChange(
                    key.customerId(), key.namespace(), next.incarnation(), next.version(), plan.announce(), now));
        }
        return next;
    }
}
