package dev.tiffin.documents.model;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an import row comes to.
 *
 * @param next the state after the row, which equals the one before if there is nothing to store
 * @param stale a newer write stands
 * @param announce what the feed must be told, if anything
 * @param replaced what history must have before {@code next} is stored
 */
public record ImportRowPlan(
        DocumentState next, boolean stale, DocumentChange.@Nullable Kind announce, Optional<KeptVersion> replaced) {
    /** A snapshot renews an unchanged document once this part of its {@code ttl} has passed. */
    private static final int TTL_PARTS = 4;

    ImportRowPlan(DocumentState next, boolean stale, DocumentChange.@Nullable Kind announce) {
        this(next, stale, announce, Optional.empty());
    }

    /** {@code document} is null for a delete. {@code timeStated} is false if the stamp's time was only assumed. */
    public static ImportRowPlan of(
            DocumentState stored,
            ImportContext context,
            byte @Nullable [] document,
            WriteStamp stamp,
            boolean timeStated,
            Instant now) {
        DocumentState state = stored.asSeenBy(context.namespace());
        DocumentChange.Kind kind = document == null ? DocumentChange.Kind.DELETED : DocumentChange.Kind.WRITTEN;
        if (state.version() > 0 && stamp.equals(state.changed())) {
            // This very row was applied, and its writer may have died before it told the feed.
            return new ImportRowPlan(stored, false, kind);
        }
        if (context.order().undone().contains(stamp.job())) {
            return new ImportRowPlan(stored, true, null);
        }
        WriteStamp latest = context.order().latestOf(state);
        // A snapshot's delete says only that the customer was not in that export, so any later export outranks it.
        int order = (latest.isOfAbsence() ? stamp.notBefore(context.exportedAt()) : stamp).compareTo(latest);
        if (order == 0) {
            boolean renewed = state.expires() != null && state.expires().equals(state.announcedExpiry());
            return new ImportRowPlan(stored, false, renewed ? DocumentChange.Kind.RENEWED : null);
        }
        boolean same = DocumentEquality.same(document, document == null ? state.document() : state.documentAt(now));
        if (order < 0 || context.order().supersedes(stamp, context.exportedAt(), state.documentAt(now) != null)) {
            // The same export under another job's name is no older, whichever name sorts first.
            return new ImportRowPlan(stored, !(same && stamp.at().equals(latest.at())), null);
        }
        if (document != null && state.erased() && !timeStated) {
            // For all that is known, the export was made before the erasure.
            return new ImportRowPlan(stored, true, null);
        }
        DocumentState ordered = latest.job().equals(stamp.job())
                ? state
                : state.with(state.provenance().withStampBeforeImport(latest));
        if (!same) {
            DocumentState next = document == null
                    ? ordered.deleted(stamp, false, now)
                    : ordered.written(context.namespace(), document, stamp, now);
            return new ImportRowPlan(
                    next.with(provenance(ordered, stamp.job(), context)), false, kind, context.keep(state, now));
        }
        if (document == null) {
            return new ImportRowPlan(ordered.deleted(stamp, false, now), false, null);
        }
        if (context.skipsUnchanged() && needsNoStamp(stamp, latest, context) && !needsRenewal(state, context, now)) {
            return new ImportRowPlan(stored, false, null);
        }
        // A copy with an earlier expiry would call the document absent, and one with a later would outlive it.
        boolean renew = !Objects.equals(state.announcedExpiry(), DocumentState.expiry(context.namespace(), now));
        return new ImportRowPlan(
                ordered.renewed(context.namespace(), stamp, now), false, renew ? DocumentChange.Kind.RENEWED : null);
    }

    /** If the job writes a document twice, undo goes back to before the first time. */
    private static DocumentProvenance provenance(DocumentState before, String job, ImportContext context) {
        DocumentProvenance was = before.withErasure();
        boolean known = before.version() > 0 || !before.latest().equals(WriteStamp.NEVER);
        DocumentProvenance.ImportOrigin origin = was.isFrom(job)
                ? was.origin()
                : new DocumentProvenance.ImportOrigin(job, known ? before.version() : null, before.expires());
        return new DocumentProvenance(
                context.author(),
                was.erasedBelow(),
                was.stampBeforeImport(),
                context.undoWindow() == null ? null : origin);
    }

    /** The snapshot's record has neither a row's own time, nor the order of two rows for one document. */
    private static boolean needsNoStamp(WriteStamp stamp, WriteStamp latest, ImportContext context) {
        return !latest.job().equals(stamp.job())
                && (stamp.at().equals(context.exportedAt()) || stamp.at().equals(latest.at()));
    }

    private static boolean needsRenewal(DocumentState state, ImportContext context, Instant now) {
        Duration ttl = context.namespace().ttl();
        if (ttl == null || state.expires() == null) {
            return ttl != null || state.expires() != null;
        }
        Duration passed = ttl.minus(Duration.between(now, state.expires()));
        return passed.abs().compareTo(ttl.dividedBy(TTL_PARTS)) >= 0;
    }

    /** Whether the row made the document's current version. */
    public boolean written() {
        return announce != null && announce != DocumentChange.Kind.RENEWED;
    }
}
