package dev.tiffin.metadata.namespaces;

import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.wire.Problems;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A name's entry in the catalog. It outlives its namespace, so that the next one's incarnation is higher.
 *
 * @param namespace null once a deleted namespace's documents are gone
 * @param deletedAt set while they are being removed
 */
public record Registration(
        int format,
        long incarnation,
        @Nullable Namespace namespace,
        @Nullable Instant deletedAt) {

    /** The catalog's kind. */
    public static final String KIND = "namespaces";

    private static final int FORMAT = 1;
    static final Registration NEVER_USED = new Registration(FORMAT, 0, null, null);

    static Registration of(Namespace namespace) {
        return new Registration(FORMAT, namespace.incarnation(), namespace, null);
    }

    /** The namespaces that exist and aren't being deleted. */
    public static Map<String, Namespace> liveAmong(Map<String, Registration> entries) {
        return entries.values().stream()
                .flatMap(entry -> entry.live().stream())
                .collect(Collectors.toUnmodifiableMap(Namespace::name, namespace -> namespace));
    }

    private Optional<Namespace> live() {
        return deletedAt == null ? Optional.ofNullable(namespace) : Optional.empty();
    }

    /** Hides the namespace, unless that has been done. */
    Registration deleted(Instant now) {
        return live().map(was -> new Registration(
                        FORMAT,
                        incarnation,
                        new Namespace(
                                was.name(),
                                was.owner(),
                                incarnation,
                                was.version(),
                                was.schema(),
                                was.ttl(),
                                was.selfAccess(),
                                was.onChange(),
                                true),
                        now))
                .orElse(this);
    }

    /** The namespace, if its documents await removal since before then. */
    Optional<Namespace> deletedBefore(Instant time) {
        return Optional.ofNullable(namespace)
                .filter(hidden -> format <= FORMAT && deletedAt != null && deletedAt.isBefore(time));
    }

    Registration removed() {
        return new Registration(FORMAT, incarnation, null, null);
    }

    /** Refuses an entry that would lose fields if this node wrote it back. */
    Registration rewritable() {
        if (format > FORMAT) {
            throw Problems.unavailable(
                    "a newer release of Tiffin stored this namespace, so this node can't change it", null);
        }
        return this;
    }
}
