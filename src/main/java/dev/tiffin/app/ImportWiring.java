package dev.tiffin.app;

import dev.tiffin.config.Key;
import java.util.List;

/** Wires batch imports. */
@SuppressWarnings("all")
final class ImportWiring {
    static final List<Key<?>> KEYS = List.of();

    private ImportWiring() {}

    static void wire(Platform platform, TaskWiring tasks, NamespaceWiring namespaces, MetadataWiring metadata) {}
}
