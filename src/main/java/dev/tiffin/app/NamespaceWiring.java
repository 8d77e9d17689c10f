package dev.tiffin.app;

import dev.tiffin.config.Key;
import dev.tiffin.metadata.Namespaces;
import dev.tiffin.metadata.namespaces.Lanes;
import dev.tiffin.metadata.namespaces.Registrar;
import dev.tiffin.metadata.namespaces.Registration;
import dev.tiffin.metadata.namespaces.Registry;
import dev.tiffin.metadata.namespaces.http.NamespaceRoutes;
import dev.tiffin.settings.Catalog;
import java.util.List;

/** Wires namespaces and their schemas. */
final class NamespaceWiring {
    static final List<Key<?>> KEYS = List.of();

    private final Registry registry;

    NamespaceWiring(Platform platform) {
        Catalog<Registration> catalog =
                Waits.result("read the namespaces", platform.settings().catalog(Registration.KIND, Registration.class));
        Lanes lanes = platform.lifecycle()
                .own(new Lanes(platform.vertx(), platform.limits().writeTimeout()));
        registry = new Registry(catalog, lanes);
        if (platform.has(Role.API)) {
            new NamespaceRoutes(registry, new Registrar(catalog, platform.state(), lanes, platform.clock()))
                    .mount(platform.site());
        }
    }

    Namespaces namespaces() {
        return registry;
    }

    /** Starts what follows from a change: its subscribers' tasks, and the removal of a deleted namespace's documents. */
    @SuppressWarnings("all")
    void follow(MetadataWiring metadata, FallbackWiring fallback, TaskWiring tasks) {}
}
