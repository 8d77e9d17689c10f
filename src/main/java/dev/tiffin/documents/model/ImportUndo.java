package dev.tiffin.documents.model;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The undo of one job in one namespace. It gives a document a new version that has the old content, and the old place in
 * the order of writes, so that exports apply as if the job had never run.
 *
 * @param job as a {@link WriteStamp} names it
 */
public record ImportUndo(String job, ImportContext context) {
    /** Before any row. {@link WriteStamp#NEVER} would let the tombstone be removed, and its versions start again. */
    private static final WriteStamp EARLIEST = new WriteStamp(Instant.MIN, "", 1);

    /** Before the job in the stamp of a version that its undo made. */
    private static final String PREFIX = "-";

    public enum Verdict {
        /** The document is as the job left it. */
        RESTORE,
        /** This very row's undo was stored by an earlier try. */
        RESTORED,
        /** The undo of another row for the same document restored it. */
        RESTORED_ELSEWHERE,
        /** The job never wrote it, or a later write, snapshot or erasure stands. */
        KEEP,
        /** History no longer has the version to restore. */
        EXPIRED
    }

    public Verdict verdict(DocumentState stored, long row) {
        DocumentState state = stored.asSeenBy(context.namespace());
        if (state.changed().job().equals(undoJob())) {
            return state.changed().row() == row ? Verdict.RESTORED : Verdict.RESTORED_ELSEWHERE;
        }
        boolean newest = state.latest().job().equals(job)
                || context.order()
                        .undone()
                        .contains(context.order().latestOf(state).job());
        // A row may be later than the job's first batch.
        Instant writtenAt = (state.latest().job().equals(job)
                        ? state.latest()
                        : context.order().latestOf(state))
                .at();
        Instant knownAt = Collections.max(List.of(writtenAt, context.exportedAt()));
        return state.provenance().isFrom(job)
                        && newest
                        && context.order().confirming(job, knownAt).isEmpty()
                ? Verdict.RESTORE
                : Verdict.KEEP;
    }

    /** The version that history must give for a document that is to be restored, or empty if it is to be absent. */
    public static Optional<Long> versionToRestore(DocumentState state, Instant now) {
        return Optional.ofNullable(state.provenance().origin())
                .filter(origin -> origin.replacedExpiry() == null
                        || origin.replacedExpiry().isAfter(now))
                .map(DocumentProvenance.ImportOrigin::replacedVersion);
    }

    /** {@code earlier} is {@link DocumentState#NONE} to make the document absent. */
    public ImportRowPlan restore(DocumentState state, DocumentState earlier, long row, Instant now) {
        long version = state.version() + 1;
        DocumentProvenance provenance = new DocumentProvenance(
                context.author(),
                earlier.erased() ? version : state.provenance().erasedBelow(),
                earlier.provenance().stampBeforeImport(),
                earlier.provenance().origin());
        DocumentState next = new DocumentState(
                state.incarnation(),
                version,
                earlier.schemaVersion(),
                earlier.document(),
                earlier.expires(),
                earlier.erased(),
                new WriteStamp(now, undoJob(), row),
                Collections.max(List.of(earlier.latest(), EARLIEST)),
                earlier.expires(),
                state.receipts().withoutExpired(now),
                provenance);
        DocumentChange.Kind kind = next.document() == null ? DocumentChange.Kind.DELETED : DocumentChange.Kind.WRITTEN;
        return new ImportRowPlan(next, false, kind, earlier.erased() ? Optional.empty() : context.keep(state, now));
    }

    static boolean made(DocumentState version) {
        return version.changed().job().startsWith(PREFIX);
    }

    private String undoJob() {
        return PREFIX + job;
    }
}
