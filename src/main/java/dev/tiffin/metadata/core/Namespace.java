package dev.tiffin.metadata.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A namespace's settings, as the fleet stores them.
 *
 * @param incarnation rises each time the name is deleted and created again; a document of an earlier one is absent
 * @param version rises with each change of schema
 * @param ttl how long a document lives after a write, or null for ever
 * @param deleting its documents are hidden and are being removed
 */
public record Namespace(
        String name,
        String owner,
        long incarnation,
        int version,
        JsonNode schema,
        @Nullable Duration ttl,
        String selfAccess,
        List<Subscription> onChange,
        boolean deleting) {

    /** A task to submit when a document changes. */
    public record Subscription(String queue, String name) {}
}
