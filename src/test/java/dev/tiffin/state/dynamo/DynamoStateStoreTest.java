package dev.tiffin.state.dynamo;

import dev.tiffin.backend.Dynamo;
import dev.tiffin.state.StateStore;
import dev.tiffin.state.StateStoreContract;
import dev.tiffin.testing.Dynalite;
import io.vertx.core.Vertx;
import java.time.Clock;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class DynamoStateStoreTest extends StateStoreContract {
    private static Vertx vertx;
    private static Dynamo dynamo;
    private static StateStore store;

    @BeforeAll
    static void open() {
        vertx = Vertx.vertx();
        dynamo = Dynalite.open(vertx);
        store = DynamoStateStore.open(dynamo, Clock.systemUTC()).await();
    }

    @AfterAll
    static void close() {
        dynamo.close();
        vertx.close().await();
    }

    @Override
    protected StateStore store() {
        return store;
    }
}
