package dev.tiffin.app;

import dev.tiffin.api.MetadataClient;
import dev.tiffin.config.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Wires the reads and writes of customers' documents. */
@SuppressWarnings("all")
final class MetadataWiring {
    static final List<Key<?>> KEYS = List.of();

    MetadataWiring(Platform platform, NamespaceWiring namespaces, FallbackWiring fallback) {}

    @Nullable
    MetadataClient client() {
        return null;
    }
}
