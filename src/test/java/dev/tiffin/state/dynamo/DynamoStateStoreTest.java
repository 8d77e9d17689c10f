package dev.tiffin.state.dynamo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.backend.Dynamo;
import dev.tiffin.state.Item;
import dev.tiffin.state.StateStore;
import dev.tiffin.state.StateStoreContract;
import dev.tiffin.testing.Dynalite;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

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

    @Test
    void anItemInANewerFormatIsRefusedAndKept() {
        String table = dynamo.open(DynamoStateStore.TABLE).await();
        Map<String, AttributeValue> item = Map.of(
                "part",
                AttributeValue.fromS("later"),
                "sort",
                AttributeValue.fromS("-"),
                "format",
                AttributeValue.fromN("2"));
        dynamo.write(
                        Dynamo.Lane.STATE,
                        client -> client.putItem(put -> put.tableName(table).item(item)))
                .await();

        Item older = new Item("later", "-", 1, new byte[1], null);
        assertThat(store.put(older).await()).isFalse();
        assertThatThrownBy(() -> store.overwrite(older).await()).hasMessageContaining("newer release");
        assertThatThrownBy(() -> store.delete("later", "-").await()).hasMessageContaining("newer release");
        assertThatThrownBy(() ->
                        store.update("later", "-", null, stored -> new byte[1]).await())
                .hasMessageContaining("newer release");
        assertThatThrownBy(() -> store.list("later", null, 1).await()).hasMessageContaining("newer release");
    }

    @Override
    protected StateStore store() {
        return store;
    }
}
