package dev.tiffin.documents.namespaces;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.NamespaceCatalogEntry;
import dev.tiffin.platform.coordination.RuntimeSettings;
import dev.tiffin.platform.coordination.SettingsCatalog;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.sqlite.SqliteDatabase;
import dev.tiffin.platform.store.sqlite.SqliteStateStore;
import dev.tiffin.testing.Scratch;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NamespaceAdminTest {
    private final Vertx vertx = Vertx.vertx();
    private final SqliteDatabase sqlite =
            SqliteDatabase.open(vertx, Scratch.folder("namespace-admin").resolve("tiffin.db"));
    private final StateStore state =
            SqliteStateStore.open(sqlite, Clock.systemUTC()).await();
    private final SchemaExecutor executor = new SchemaExecutor(vertx, Duration.ofSeconds(30));
    private final NamespaceAdmin admin = new NamespaceAdmin(catalog(), state, executor, Clock.systemUTC());

    @AfterEach
    void stop() {
        executor.close();
        sqlite.close();
        vertx.close().await();
    }

    /** One node's, which doesn't poll. */
    private SettingsCatalog<NamespaceCatalogEntry> catalog() {
        RuntimeSettings settings = new RuntimeSettings(vertx, state, Optional.empty());
        settings.close();
        return settings.catalog(NamespaceCatalogEntry.KIND, NamespaceCatalogEntry.class)
                .await();
    }

    private Namespace put(String owner) {
        NamespaceDefinition definition =
                new NamespaceDefinition(owner, Json.object(), null, "none", List.of(), null, null);
        return admin.put(new NamespaceAdmin.Put("prefs", definition, false, false), before -> {})
                .await();
    }

    @Test
    void aRepeatedPutTellsTheOtherNodesWhatTheFirstTryDidNot() {
        SettingsCatalog<NamespaceCatalogEntry> other = catalog();
        put("before");
        other.current().await();
        StateItem stamp =
                state.get("settings", NamespaceCatalogEntry.KIND).await().orElseThrow();

        // As if the store had failed between the entry and its stamp.
        put("after");
        state.overwrite(stamp).await();

        Namespace acknowledged = put("after");
        assertThat(acknowledged.version()).isEqualTo(1);
        assertThat(other.current().await()).containsEntry("prefs", NamespaceCatalogEntry.of(acknowledged));
    }

    @Test
    void anEarlierSchemaInANewerFormatWaitsForANewerNode() {
        Namespace second = new NamespaceDefinition("a", Json.object(), null, "none", List.of(), null, null)
                .toNamespace("prefs", 1, 2);
        byte[] newer = Json.bytes(Json.object().put("format", 2));
        state.overwrite(new StateItem("schemas/prefs/1", "0000000001", 1, newer, null))
                .await();

        assertThatThrownBy(() -> admin.schema(second, 1).await())
                .isInstanceOfSatisfying(
                        TiffinException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(503));
    }
}
