package dev.tiffin.app;

import dev.tiffin.config.Key;
import java.util.List;

/** Wires the fallback copy. */
@SuppressWarnings("all")
final class FallbackWiring {
    static final List<Key<?>> KEYS = List.of();

    FallbackWiring(Platform platform) {}

    /** Starts keeping the copy current. */
    void follow(NamespaceWiring namespaces, MetadataWiring metadata) {}
}
