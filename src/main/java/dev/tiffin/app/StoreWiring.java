package dev.tiffin.app;

import dev.tiffin.backend.Sqlite;
import dev.tiffin.backend.Store;
import dev.tiffin.config.Config;
import dev.tiffin.config.Key;
import dev.tiffin.config.StartupException;
import dev.tiffin.state.StateStore;
import dev.tiffin.state.sqlite.SqliteStateStore;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;

/** Opens the configured store. */
final class StoreWiring {
    static final List<Key<?>> KEYS = List.of(Store.TYPE, Sqlite.PATH);

    private StoreWiring() {}

    static Store open(Vertx vertx, Config config) {
        if (!config.get(Store.TYPE).equals("sqlite")) {
            throw new StartupException("store.type must be sqlite");
        }
        return Sqlite.open(vertx, Path.of(config.get(Sqlite.PATH)));
    }

    static StateStore state(Store store, Clock clock) {
        return Waits.result("open the store", SqliteStateStore.open((Sqlite) store, clock));
    }
}
