package dev.tiffin.metadata.core;

import dev.tiffin.wire.Problems;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What must be true of a document for a write to go ahead. */
@FunctionalInterface
public interface Precondition {
    Precondition NONE = current -> true;

    /** {@code current} is null if there is no document. */
    boolean holds(@Nullable Revision current);

    /** Version 0 stands for no document. */
    static Precondition version(long version) {
        return current -> version == (current == null ? 0 : current.version());
    }

    /** Refuses a tag without its quotes, which could never match, and so would look like a conflict for ever. */
    static Precondition ifMatch(String header) {
        if (!Stream.of(header.split(",")).map(String::strip).allMatch(tag -> tag.matches("|\\*|(W/)?\".*\""))) {
            throw Problems.malformed("If-Match must be * or an ETag with its double quotes, as a read gives it, not "
                    + Problems.quote(header));
        }
        return current -> current != null && lists(header, current.etag());
    }

    static Precondition ifNoneMatch(String header) {
        return current -> current == null || !listsWeakly(header, current.etag());
    }

    /** The comparison of {@code If-None-Match}, for which a proxy's {@code W/} makes no difference. */
    static boolean listsWeakly(String header, String etag) {
        return lists(header, etag) || lists(header, "W/" + etag);
    }

    private static boolean lists(String header, String etag) {
        return Stream.of(header.split(",")).map(String::strip).anyMatch(tag -> tag.equals("*") || tag.equals(etag));
    }

    default Precondition and(Precondition other) {
        return current -> holds(current) && other.holds(current);
    }
}
