package dev.tiffin.metadata.core;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Limits;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a direct write does to a document.
 *
 * @param json {@code data} as compact JSON
 */
public record Edit(Op op, JsonNode data, byte[] json, boolean erases) {
    public static final Edit DELETE = new Edit(Op.DELETE, NullNode.getInstance(), new byte[0], false);

    /** A delete whose tombstone outlives the namespace. */
    public static final Edit ERASE = new Edit(Op.DELETE, NullNode.getInstance(), new byte[0], true);

    public enum Op {
        PUT,
        PATCH,
        INCREMENT,
        DELETE
    }

    /** Refuses data that is malformed or past the limits. */
    public static Edit of(Op op, JsonNode data, Limits limits) {
        if (op == Op.INCREMENT) {
            Increment.check(data, limits);
        }
        String what = op == Op.PUT ? "the document" : "the " + op.name().toLowerCase(Locale.ROOT);
        return op == Op.DELETE ? DELETE : new Edit(op, data, limits.document(what, data), false);
    }

    /** The document after a put, patch or increment. */
    JsonNode apply(byte @Nullable [] current) {
        if (op == Op.PUT) {
            return data;
        }
        JsonNode before = current == null ? null : Json.parse(current);
        return op == Op.PATCH ? Json.merge(before, data) : Increment.apply(before, data);
    }

    Change.Kind kind() {
        if (op != Op.DELETE) {
            return Change.Kind.WRITTEN;
        }
        return erases ? Change.Kind.ERASED : Change.Kind.DELETED;
    }

    /** Tells a retry from another request under the same key. Another process may order its fields otherwise. */
    long digest() {
        return Digests.of(op.name() + Json.sorted(data));
    }
}
