package dev.tiffin.metadata.dynamo;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.backend.Dynamo;
import dev.tiffin.metadata.DocumentStore;
import dev.tiffin.metadata.DocumentStoreContract;
import dev.tiffin.metadata.core.Edit;
import dev.tiffin.metadata.core.Samples;
import dev.tiffin.testing.Dynalite;
import dev.tiffin.testing.StoreProxy;
import io.vertx.core.Vertx;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class DynamoDocumentStoreTest extends DocumentStoreContract {
    private static final Vertx VERTX = Vertx.vertx();
    private static final StoreProxy PROXY = new StoreProxy();
    private static final Dynamo DYNAMO = Dynalite.open(VERTX, Map.of("store.dynamodb.endpoint", PROXY.endpoint()));
    private static final String TABLE = DYNAMO.open(DynamoDocumentStore.TABLE).await();

    @AfterAll
    static void close() {
        DYNAMO.close();
        PROXY.close();
        VERTX.close().await();
    }

    @Override
    protected DocumentStore store() {
        return new DynamoDocumentStore(DYNAMO, TABLE, Dynamo.Lane.IMPORTS);
    }

    @Override
    protected void raiseFormat(String customerId, String namespace) {
        var item = DocumentItem.of(store().get(customerId, namespace).await());
        item.put(DocumentItem.FORMAT, DocumentItem.number(2));
        DYNAMO.write(
                        Dynamo.Lane.WRITES,
                        client -> client.putItem(put -> put.tableName(TABLE).item(item)))
                .await();
    }

    @Test
    void aQueryWhoseLaterPageFailsGivesNoPartOfTheCustomer() {
        Edit large = Samples.put('"' + "x".repeat(300_000) + '"');
        Stream.of("a", "b", "c", "d", "e").forEach(name -> write(id, name, Samples.HOME, large));
        PROXY.inject(call -> call.mentions("ExclusiveStartKey") ? StoreProxy.Fault.THROTTLE : StoreProxy.Fault.NONE);
        try {
            assertThatThrownBy(() -> store().read(id).await()).hasMessageContaining("throttling");
        } finally {
            PROXY.heal();
        }
    }
}
