package dev.tiffin.documents.namespaces;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.model.Namespace;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a namespace's owner declares. */
public record NamespaceDefinition(
        String owner,
        JsonNode schema,
        @Nullable Duration ttl,
        String selfAccess,
        List<Namespace.Subscription> onChange,
        @Nullable Duration history,
        @Nullable BigDecimal maxCleared) {

    public Namespace toNamespace(String name, long incarnation, int version) {
        return new Namespace(
                name, owner, incarnation, version, schema, ttl, selfAccess, onChange, history, maxCleared, false);
    }

    /** For an equal schema, which keeps its version and the way that it was written. */
    Namespace withSchemaOf(Namespace current) {
        return new NamespaceDefinition(owner, current.schema(), ttl, selfAccess, onChange, history, maxCleared)
                .toNamespace(current.name(), current.incarnation(), current.version());
    }
}
