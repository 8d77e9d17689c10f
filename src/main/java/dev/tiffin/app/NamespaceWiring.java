package dev.tiffin.app;

import dev.tiffin.config.Key;
import java.util.List;

/** Wires namespaces and their schemas. */
@SuppressWarnings("all")
final class NamespaceWiring {
    static final List<Key<?>> KEYS = List.of();

    NamespaceWiring(Platform platform) {}

    /** Starts what follows from a change: its subscribers' tasks, and the removal of a deleted namespace's documents. */
    void follow(MetadataWiring metadata, FallbackWiring fallback, TaskWiring tasks) {}
}
