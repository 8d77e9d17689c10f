package dev.tiffin.metadata.core;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Limits;
import dev.tiffin.wire.Problems;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A direct write to one document. */
public record Write(
        String customerId,
        String namespace,
        Edit edit,
        Precondition precondition,
        @Nullable String idempotencyKey) {

    /** The answer to a write. Version 0 means that a delete found that there had never been a document. */
    public record Result(long incarnation, long version, Instant updatedAt) {
        public String etag() {
            return Revision.etag(incarnation, version, updatedAt);
        }

        public byte[] json() {
            return Json.bytes(Json.object().put("version", version).put("updated_at", updatedAt.toString()));
        }
    }

    /**
     * What the write comes to.
     *
     * @param next the entry to store, or null for a replay
     * @param unchecked the new document, which must pass its schema first, or null if there is none
     * @param change what the feed must have before the write is acknowledged, if anything
     */
    public record Plan(
            @Nullable Entry next,
            @Nullable JsonNode unchecked,
            Result result,
            @Nullable Change change) {}

    /** Refuses by throwing. */
    public Plan plan(Entry stored, Namespace home, Limits limits, Instant now) {
        Entry entry = stored.in(home);
        Optional<Receipts.Receipt> earlier = Optional.ofNullable(idempotencyKey)
                .flatMap(key -> entry.receipts().find(Digests.of(key), now));
        if (earlier.isPresent()) {
            return replay(entry, earlier.get(), now);
        }
        byte[] current = entry.current(now);
        check(entry, current);

        Stamp stamp = entry.latest().next(now);
        JsonNode document = edit.op() == Edit.Op.DELETE ? null : edit.apply(current);
        Entry next = document == null
                ? entry.deleted(stamp, edit.erases(), now)
                : entry.written(
                        home,
                        edit.op() == Edit.Op.PUT ? edit.json() : limits.document("the resulting document", document),
                        stamp,
                        now);
        Result result =
                new Result(next.incarnation(), next.version(), next.changed().at());
        if (idempotencyKey != null) {
            next = next.with(new Receipts.Receipt(
                    Digests.of(idempotencyKey),
                    edit.digest(),
                    result.version(),
                    result.updatedAt(),
                    now.toEpochMilli()));
        }
        return new Plan(next, document, result, change(result, now));
    }

    private Plan replay(Entry entry, Receipts.Receipt receipt, Instant now) {
        if (receipt.request() != edit.digest()) {
            throw Problems.conflict("the idempotency key was already used for a different write to this document");
        }
        // The first try may have ended between the store and the feed.
        Result result = new Result(entry.incarnation(), receipt.version(), receipt.updatedAt());
        return new Plan(null, null, result, change(result, now));
    }

    private void check(Entry entry, byte @Nullable [] current) {
        Revision revision = current == null
                ? null
                : new Revision(
                        namespace,
                        entry.incarnation(),
                        entry.version(),
                        entry.changed().at(),
                        entry.expires(),
                        current);
        if (!precondition.holds(revision)) {
            throw new TiffinException(
                    412,
                    "the write's condition failed: "
                            + (revision == null
                                    ? "there is no document"
                                    : "the document is at version " + revision.version() + ", with the ETag "
                                            + revision.etag()));
        }
    }

    private @Nullable Change change(Result result, Instant now) {
        // A copy may still hold an expired document that the store has removed, so an erasure is always announced.
        return result.version() == 0 && !edit.erases()
                ? null
                : new Change(customerId, namespace, result.incarnation(), result.version(), edit.kind(), now);
    }
}
