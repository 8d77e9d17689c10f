package dev.tiffin.documents.write;

import static java.util.Objects.requireNonNull;

import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.ImportRowPlan;
import dev.tiffin.documents.model.ImportUndo;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Returns one document to what it was before a job. */
final class ImportUndoProposer implements UpdateProposer {
    private final ImportRowWriter.NamedRow row;
    private final ImportRowProposer.Rules rules;
    private final ImportUndo undo;
    private ImportUndo.Verdict verdict = ImportUndo.Verdict.KEEP;

    ImportUndoProposer(ImportRowWriter.NamedRow row, ImportRowProposer.Rules rules) {
        this.row = row;
        this.rules = rules;
        this.undo = new ImportUndo(rules.write().job(), rules.contextOf(row.key()));
    }

    /** Of the last proposal. */
    ImportUndo.Verdict verdict() {
        return verdict;
    }

    @Override
    public DocumentKey documentKey() {
        return row.key();
    }

    @Override
    public boolean beforeStore() {
        return !rules.deadline().hasPassed();
    }

    @Override
    public Future<Proposal> propose(DocumentState stored) {
        Instant now = rules.nowWithinLease();
        verdict = undo.verdict(stored, row.number());
        if (verdict != ImportUndo.Verdict.RESTORE) {
            return Future.succeededFuture(new Proposal(stored, List.of(), List.of()));
        }
        return ImportUndo.versionToRestore(stored, now)
                .map(version -> rules.history().find(row.key(), stored.incarnation(), version))
                .orElseGet(() -> Future.succeededFuture(Optional.of(DocumentState.NONE)))
                .map(earlier -> {
                    if (earlier.isEmpty()) {
                        verdict = ImportUndo.Verdict.EXPIRED;
                        return new Proposal(stored, List.of(), List.of());
                    }
                    ImportRowPlan plan = undo.restore(stored, earlier.get(), row.number(), now);
                    return new Proposal(
                            plan.next(),
                            List.of(change(plan, now)),
                            plan.replaced().stream().toList());
                });
    }

    private DocumentChange change(ImportRowPlan plan, Instant now) {
        DocumentState restored = plan.next();
        DocumentKey key = row.key();
        return new DocumentChange(
                key.customerId(),
                key.namespace(),
                restored.incarnation(),
                restored.version(),
                requireNonNull(plan.announce()),
                now);
    }
}
