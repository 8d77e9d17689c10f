package dev.tiffin.documents.model;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A direct write to one document.
 *
 * @param by the caller's name
 */
public record DocumentWriteRequest(
        String customerId,
        String namespace,
        DocumentEdit edit,
        WritePrecondition precondition,
        @Nullable String idempotencyKey,
        String by) {

    /** The answer to a write. Version 0 means that there has never been a document. */
    public record Result(long incarnation, long version, Instant updatedAt) {
        static Result of(DocumentState state) {
            return new Result(
                    state.incarnation(), state.version(), state.changed().at());
        }

        public String etag() {
            return DocumentVersion.etag(incarnation, version, updatedAt);
        }

        public byte[] json() {
            return Json.bytes(Json.object().put("version", version).put("updated_at", updatedAt.toString()));
        }
    }

    /**
     * What the write comes to.
     *
     * @param next the state to store, or null for a replay
     * @param toValidate the new document, which must pass its schema first, or null if there is none
     * @param change what the feed must have before the write is acknowledged, if anything
     */
    public record Plan(
            @Nullable DocumentState next,
            @Nullable JsonNode toValidate,
            Result result,
            @Nullable DocumentChange change,
            Optional<KeptVersion> replaced) {}

    /** What a receipt for this write is found by, if it has an idempotency key. */
    public Optional<Long> keyDigest() {
        return Optional.ofNullable(idempotencyKey).map(ShortDigests::of);
    }

    /** Refuses by throwing. {@code archived} is the receipt for its key that has left the item, if there is one. */
    public Plan plan(
            DocumentState stored,
            IdempotencyReceipts.@Nullable Receipt archived,
            Namespace settings,
            RequestLimits limits,
            Instant now) {
        DocumentState state = stored.asSeenBy(settings);
        Optional<Long> key = keyDigest();
        Optional<IdempotencyReceipts.Receipt> earlier =
                key.flatMap(digest -> state.receipts().find(digest, now)).or(() -> Optional.ofNullable(archived));
        if (earlier.isPresent()) {
            return replay(state, earlier.get(), now);
        }
        byte[] current = state.documentAt(now);
        checkPrecondition(current == null ? null : Result.of(state));
        WriteStamp stamp = state.latest().next(now);
        JsonNode edited = edit.apply(current, limits);
        JsonNode document = edited.isMissingNode() ? null : edited;
        if (document == null && edit.op() != DocumentEdit.Op.DELETE) {
            return leaveAbsent(stored, state, now);
        }
        DocumentState next;
        if (document == null) {
            next = state.deleted(stamp, edit.erases(), now);
        } else {
            byte[] json = edit.op() == DocumentEdit.Op.PUT
                    ? edit.json()
                    : limits.encodeDocument("the resulting document", document);
            // An equal document still outranks older import rows, and starts its ttl again.
            next = DocumentEquality.same(json, current)
                    ? state.renewed(settings, stamp, now)
                    : state.written(settings, json, stamp, now);
        }
        boolean newVersion = next.version() > state.version();
        DocumentAuthor author = newVersion || edit.erases()
                ? DocumentAuthor.of(by)
                : next.provenance().author();
        next = next.with(next.provenance().writtenBy(author));
        Result result = Result.of(next);
        if (key.isPresent()) {
            next = next.with(receipt(key.get(), result, now));
        }
        Optional<KeptVersion> replaced = Optional.ofNullable(settings.history())
                .filter(time -> newVersion && state.version() > 0 && !edit.erases())
                .flatMap(time -> KeptVersion.of(state, time, settings, now));
        return new Plan(next, document, result, change(result, newVersion, now), replaced);
    }

    /**
     * The plan's change in a fleet where some node records no intents. Only a retry announces what such a node stored
     * just before it died, so a replay or a repeated delete must start the first try's task.
     */
    public @Nullable DocumentChange changeWithoutIntents(Plan plan, Instant now) {
        Result result = plan.result();
        return (plan.next() == null || edit.op() == DocumentEdit.Op.DELETE) && result.version() > 0
                ? change(result, true, now)
                : plan.change();
    }

    /**
     * The write found no document and made none, as a remove does. It leaves no tombstone, which would keep older import
     * rows out. It does need its receipt, or a late retry would act on a document that was created since.
     */
    private Plan leaveAbsent(DocumentState stored, DocumentState state, Instant now) {
        Result result = state.version() > 0 ? Result.of(state) : new Result(state.incarnation(), 0, now);
        DocumentState next = keyDigest()
                .map(key -> state.stillAbsent(now).with(receipt(key, result, now)))
                .orElse(stored);
        return new Plan(next, null, result, null, Optional.empty());
    }

    private IdempotencyReceipts.Receipt receipt(long key, Result result, Instant now) {
        return new IdempotencyReceipts.Receipt(
                key, edit.digest(), result.version(), result.updatedAt(), now.toEpochMilli());
    }

    private Plan replay(DocumentState state, IdempotencyReceipts.Receipt receipt, Instant now) {
        if (receipt.request() != edit.digest()) {
            throw Problems.conflict("the idempotency key was already used for a different write to this document");
        }
        Result result = new Result(state.incarnation(), receipt.version(), receipt.updatedAt());
        return new Plan(null, null, result, change(result, false, now), Optional.empty());
    }

    private void checkPrecondition(@Nullable Result existing) {
        if (!precondition.holds(existing)) {
            String found = existing == null
                    ? "there is no document"
                    : "the document is at version " + existing.version() + ", with the ETag " + existing.etag();
            throw new TiffinException(412, "the write's condition failed: " + found);
        }
    }

    /**
     * A write that makes no version starts no task, but caches must still drop the customer: it may be the retry of one
     * whose node died before it told the feed.
     */
    private @Nullable DocumentChange change(Result result, boolean newVersion, Instant now) {
        if (!newVersion && edit.erases()) {
            // A copy may still hold an expired document that the store has removed.
            return new DocumentChange(customerId, namespace, result.incarnation(), 0, DocumentChange.Kind.ERASED, now);
        }
        DocumentChange.Kind kind = newVersion ? edit.kind() : DocumentChange.Kind.RENEWED;
        return newVersion || result.version() > 0
                ? new DocumentChange(customerId, namespace, result.incarnation(), result.version(), kind, now)
                : null;
    }
}
