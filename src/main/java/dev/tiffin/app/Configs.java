package dev.tiffin.app;

import dev.tiffin.backend.Clusters;
import dev.tiffin.bus.Shedding;
import dev.tiffin.config.Config;
import dev.tiffin.config.ConfigFile;
import dev.tiffin.config.Key;
import dev.tiffin.config.LimitKeys;
import dev.tiffin.watch.Logging;
import dev.tiffin.watch.Tracing;
import dev.tiffin.web.HttpSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every setting that a node knows, and the order in which their sources apply. */
public final class Configs {

    public static final List<Key<?>> KEYS = Stream.of(
                    HttpSettings.KEYS,
                    AccessWiring.KEYS,
                    Clusters.KEYS,
                    StoreWiring.KEYS,
                    LimitKeys.KEYS,
                    Verticles.KEYS,
                    Logging.KEYS,
                    Tracing.KEYS,
                    List.<Key<?>>of(Shedding.ENABLED),
                    TaskWiring.KEYS,
                    NamespaceWiring.KEYS,
                    MetadataWiring.KEYS,
                    FallbackWiring.KEYS,
                    ImportWiring.KEYS)
            .flatMap(List::stream)
            .toList();

    private Configs() {}

    /** {@code overrides} win, and {@code overridesSource} names them in a refusal. */
    public static Config load(
            @Nullable Path file,
            Map<String, String> environment,
            Map<String, String> overrides,
            String overridesSource) {
        Config config = new Config(KEYS);
        if (file != null) {
            config = config.with(ConfigFile.read(file), file.toString());
        }
        return config.withEnvironment(environment).with(overrides, overridesSource);
    }
}
