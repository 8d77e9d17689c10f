package dev.tiffin.documents.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a direct write does to a document.
 *
 * @param json {@code data} as compact JSON
 */
public record DocumentEdit(Op op, JsonNode data, byte[] json, boolean erases) {
    public static final DocumentEdit DELETE = new DocumentEdit(Op.DELETE, NullNode.getInstance(), new byte[0], false);

    /** A delete whose tombstone outlives the namespace. */
    public static final DocumentEdit ERASE = new DocumentEdit(Op.DELETE, NullNode.getInstance(), new byte[0], true);

    public enum Op {
        PUT,
        PATCH,
        JSON_PATCH,
        INCREMENT,
        ADD,
        REMOVE,
        DELETE;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Refuses data that is malformed or past the limits. */
    public static DocumentEdit of(Op op, JsonNode data, RequestLimits limits) {
        switch (op) {
            case JSON_PATCH -> JsonPatchOperation.check(data, limits);
            case INCREMENT -> JsonIncrement.check(data, limits);
            case ADD, REMOVE -> JsonListEdit.check(data, limits);
            default -> {}
        }
        String what = switch (op) {
            case PUT -> "the document";
            case JSON_PATCH -> "the JSON Patch";
            default -> "the " + op.word();
        };
        return op == Op.DELETE ? DELETE : new DocumentEdit(op, data, limits.encodeDocument(what, data), false);
    }

    /** The document afterwards, or a missing node if there is none. */
    JsonNode apply(byte @Nullable [] current, RequestLimits limits) {
        return switch (op) {
            case PUT -> data;
            case PATCH -> Json.merge(tree(current), data);
            case JSON_PATCH -> JsonPatcher.apply(tree(current), data, limits);
            case INCREMENT -> JsonIncrement.apply(tree(current), data);
            case ADD -> JsonListEdit.add(tree(current), data);
            case REMOVE -> JsonListEdit.remove(tree(current), data);
            case DELETE -> MissingNode.getInstance();
        };
    }

    private static JsonNode tree(byte @Nullable [] document) {
        return document == null ? MissingNode.getInstance() : Json.parse(document);
    }

    /** The most bytes that applying it to a document of this size handles, beyond those that the result shows. */
    public int extraWorkBytes(int documentBytes, RequestLimits limits) {
        return switch (op) {
            case JSON_PATCH -> json.length + JsonPatcher.mostCopiedBytes(data, json.length + documentBytes, limits);
            case ADD, REMOVE -> json.length;
            default -> 0;
        };
    }

    /** Whether it moves stored values about, so that the schema's complaints could show them to its caller. */
    public boolean needsReadAccess() {
        return op == Op.JSON_PATCH && JsonPatchOperation.allOf(data).stream().anyMatch(JsonPatchOperation::hasFrom);
    }

    DocumentChange.Kind kind() {
        if (op != Op.DELETE) {
            return DocumentChange.Kind.WRITTEN;
        }
        return erases ? DocumentChange.Kind.ERASED : DocumentChange.Kind.DELETED;
    }

    /** Tells a retry from another request under the same key. Another process may order its fields, or a set's values, otherwise. */
    long digest() {
        boolean ofLists = op == Op.ADD || op == Op.REMOVE;
        return ShortDigests.of(op.name() + Json.sorted(ofLists ? JsonListEdit.withSortedValues(data) : data));
    }
}
