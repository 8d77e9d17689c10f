package dev.tiffin.documents.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Fills one page of a document's history. The kept versions may include some that a lost put or a slow writer left, so the
 * present version decides which are shown. It belongs to one read.
 */
public final class HistoryPageBuilder {
    /** Of the documents in a page. A page has at least one, whatever its size. */
    public static final int MAX_BYTES = 1 << 20;

    private final int limit;

    /** The last erasure's tombstone, or 0. Only later versions are shown. */
    private final long erasedVersion;

    private final List<JsonNode> items = new ArrayList<>();
    private long below;
    private long bytes;
    private boolean full;
    private boolean ended;

    /** {@code present} is the stored state as its namespace sees it. */
    public HistoryPageBuilder(HistoryRequest request, DocumentState present, Instant now) {
        limit = request.limit();
        erasedVersion = present.provenance().erasedBelow();
        below = request.below();
        // The store may remove an expired item at any time, and the answer must not depend on that.
        ended = present.erased()
                || (present.expires() != null && !present.expires().isAfter(now));
        offer(present);
        below = Math.min(below, present.version());
    }

    public boolean wantsMore() {
        return !full && !ended && below - 1 > erasedVersion;
    }

    /** The versions that it wants next are below this. */
    public long below() {
        return below;
    }

    /** Takes unexpired versions, newest first. */
    public void offer(DocumentState version) {
        if (!wantsMore() || version.version() >= below) {
            return;
        }
        int size = version.document() == null ? 0 : version.document().length;
        if (version.erased() || version.version() <= erasedVersion) {
            ended = true;
        } else if (items.size() == limit || (!items.isEmpty() && bytes + size > MAX_BYTES)) {
            full = true;
        } else {
            items.add(item(version));
            bytes += size;
            below = version.version();
        }
    }

    /** It has a next only if a version did not fit. */
    public Page<JsonNode> page() {
        return Page.of(List.copyOf(items), full ? Long.toString(below) : null);
    }

    private static JsonNode item(DocumentState version) {
        DocumentAuthor author = version.provenance().author();
        ObjectNode item = Json.object()
                .put("version", version.version())
                .put("updated_at", version.changed().at().toString())
                .put("by", author.by().isEmpty() ? null : author.by());
        if (!author.job().isEmpty()) {
            item.put("job", author.job());
        }
        if (ImportUndo.made(version)) {
            item.put("undo", true);
        }
        return version.document() == null
                ? item.put("deleted", true)
                : item.putRawValue("data", new RawValue(new String(version.document(), UTF_8)));
    }
}
