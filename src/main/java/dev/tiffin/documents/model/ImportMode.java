package dev.tiffin.documents.model;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.tiffin.platform.json.Problems;
import java.util.Locale;
import java.util.stream.Stream;

/** What an import's rows do, and what becomes of the documents that it doesn't name. */
public enum ImportMode {
    /** A row replaces its document. */
    UPSERT,
    /** A row is a merge patch. */
    MERGE,
    /** A row replaces its document, and the others are deleted. */
    SNAPSHOT;

    @JsonValue
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** {@code what} starts the message of a refusal. */
    public static ImportMode parse(String what, String word) {
        return Stream.of(values())
                .filter(mode -> mode.word().equals(word))
                .findAny()
                .orElseThrow(() ->
                        Problems.malformed(what + " must be upsert, merge or snapshot, not " + Problems.quote(word)));
    }
}
