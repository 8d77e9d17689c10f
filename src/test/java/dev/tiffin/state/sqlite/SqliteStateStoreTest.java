package dev.tiffin.state.sqlite;

import dev.tiffin.backend.Sqlite;
import dev.tiffin.state.StateStore;
import dev.tiffin.state.StateStoreContract;
import dev.tiffin.testing.Scratch;
import io.vertx.core.Vertx;
import java.time.Clock;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class SqliteStateStoreTest extends StateStoreContract {
    private static Vertx vertx;
    private static Sqlite sqlite;
    private static StateStore store;

    @BeforeAll
    static void open() {
        vertx = Vertx.vertx();
        sqlite = Sqlite.open(vertx, Scratch.folder("state").resolve("odd name?#%.db"));
        store = SqliteStateStore.open(sqlite, Clock.systemUTC()).await();
    }

    @AfterAll
    static void close() {
        sqlite.close();
        vertx.close().await();
    }

    @Override
    protected StateStore store() {
        return store;
    }
}
