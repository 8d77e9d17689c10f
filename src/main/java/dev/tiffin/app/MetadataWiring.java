package dev.tiffin.app;

import dev.tiffin.api.MetadataClient;
import dev.tiffin.config.Key;
import dev.tiffin.metadata.ChangeFeed;
import dev.tiffin.metadata.DocumentStore;
import dev.tiffin.metadata.RowWriter;
import dev.tiffin.metadata.core.Change;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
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

    /** Scans and removals use the connections for bulk work. */
    DocumentStore store() {
        return null;
    }

    ChangeFeed changes() {
        return new ChangeFeed() {
            @Override
            public Future<Void> check(String customerId) {
                return publish(List.of());
            }

            @Override
            public Future<Void> publish(List<Change> changes) {
                return Future.failedFuture(Problems.unavailable("the change feed is not wired yet", null));
            }

            @Override
            public void subscribe(String group, Function<List<Change>, Future<?>> subscriber) {}
        };
    }

    RowWriter rowWriter() {
        return rows -> Future.failedFuture(Problems.unavailable("the writer is not wired yet", null));
    }
}
