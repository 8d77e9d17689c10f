package dev.tiffin.documents.namespaces;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.documents.history.DocumentHistory;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.NamespaceCatalogEntry;
import dev.tiffin.documents.model.RecentWriteIds;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.documents.sqlite.SqliteDocumentStore;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.platform.coordination.RuntimeSettings;
import dev.tiffin.platform.coordination.SettingsCatalog;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.sqlite.SqliteDatabase;
import dev.tiffin.platform.store.sqlite.SqliteStateStore;
import dev.tiffin.testing.Scratch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Removals on a real store, with time set by hand. */
class NamespaceRemoverTest {
    private static final Instant DELETED = Instant.parse("2026-01-31T09:30:00Z");
    private static final int CUSTOMERS = 1200;

    private final Vertx vertx = Vertx.vertx();
    private final SqliteDatabase sqlite =
            SqliteDatabase.open(vertx, Scratch.folder("removals").resolve("tiffin.db"));
    private final StateStore state =
            SqliteStateStore.open(sqlite, Clock.systemUTC()).await();
    private final DocumentStore store = SqliteDocumentStore.open(sqlite).await();
    private final RuntimeSettings settings = new RuntimeSettings(vertx, state, Optional.empty());
    private final SettingsCatalog<NamespaceCatalogEntry> catalog = settings.catalog(
                    NamespaceCatalogEntry.KIND, NamespaceCatalogEntry.class)
            .await();
    private final List<String> copied = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        settings.close();
        sqlite.close();
        vertx.close().await();
    }

    /** A node whose clock stands this long after the deletion, and whose copy fails after so many customers. */
    private Future<?> round(int seconds, int failAfter) {
        DocumentPurger purger = new DocumentPurger(
                vertx,
                5000,
                store,
                new DocumentHistory(state),
                customers -> {
                    if (copied.size() >= failAfter) {
                        return Future.failedFuture("the copy is down");
                    }
                    copied.addAll(customers);
                    return Future.succeededFuture();
                },
                new SimpleMeterRegistry());
        Clock clock = Clock.fixed(DELETED.plusSeconds(seconds), ZoneOffset.UTC);
        return new NamespaceRemover(catalog, state, purger, clock, Duration.ofSeconds(6)).removeDue();
    }

    private int stored() {
        return store.scan(null, 2 * CUSTOMERS).await().items().size();
    }

    @Test
    void anotherNodeResumesAStoppedRemovalOnceItsLeaseHasEnded() {
        Namespace namespace = new NamespaceDefinition("a", Json.object(), null, "none", List.of(), null, null)
                .toNamespace("old", 1, 1);
        catalog.update(
                        "old",
                        absent ->
                                Optional.of(NamespaceCatalogEntry.of(namespace).deleted(DELETED)))
                .await();
        DocumentState none = DocumentState.NONE;
        DocumentState entry = new DocumentState(
                1,
                1,
                1,
                Json.bytes(1),
                null,
                false,
                none.changed(),
                none.latest(),
                null,
                none.receipts(),
                none.provenance());
        Future.all(IntStream.range(0, CUSTOMERS)
                        .mapToObj(id -> store.put(
                                new StoredDocument("c" + id, "old", entry, RecentWriteIds.NONE.append(1, DELETED))))
                        .toList())
                .await();

        round(5, CUSTOMERS).await();
        assertThat(stored()).as("while writes may be in flight").isEqualTo(CUSTOMERS);

        assertThatThrownBy(() -> round(10, 1).await()).hasMessage("the copy is down");
        assertThat(stored())
                .as("only what has left the copy is removed")
                .isEqualTo(CUSTOMERS - copied.size())
                .isPositive();

        round(20, CUSTOMERS).await();
        assertThat(stored()).as("under another's lease").isPositive();
        assertThat(catalog.all().get("old").namespace().deleting()).isTrue();

        round(30, CUSTOMERS).await();
        assertThat(stored()).isZero();
        assertThat(copied).hasSize(CUSTOMERS).doesNotHaveDuplicates();
        assertThat(catalog.all().get("old").namespace()).isNull();
        assertThat(state.list("removals", null, 1).await()).isEmpty();
    }
}
