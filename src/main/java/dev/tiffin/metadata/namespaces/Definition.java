package dev.tiffin.metadata.namespaces;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.metadata.core.Namespace;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a namespace's owner declares. */
public record Definition(
        String owner,
        JsonNode schema,
        @Nullable Duration ttl,
        String selfAccess,
        List<Namespace.Subscription> onChange) {

    Definition with(JsonNode other) {
        return new Definition(owner, other, ttl, selfAccess, onChange);
    }

    Namespace named(String name, long incarnation, int version) {
        return new Namespace(name, owner, incarnation, version, schema, ttl, selfAccess, onChange, false);
    }
}
