package dev.tiffin.documents.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.documents.DocumentSteps;
import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentSamples;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.IdempotencyReceipts;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.documents.model.WritePrecondition;
import dev.tiffin.documents.sqlite.SqliteDocumentStore;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.platform.async.Deadline;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.sqlite.SqliteDatabase;
import dev.tiffin.platform.store.sqlite.SqliteStateStore;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReceiptArchiveIT {
    private static final int FULL = 1300;

    private final Vertx vertx = Vertx.vertx();
    private final TestDeployment fleet = TestDeployment.sqlite();
    private final SqliteDatabase sqlite =
            SqliteDatabase.open(vertx, Path.of(fleet.settings().get("store.sqlite.path")));
    private final StateStore state = SqliteStateStore.open(sqlite, Clock.fixed(Instant.EPOCH, ZoneOffset.UTC))
            .await();

    @AfterEach
    void close() {
        sqlite.close();
        vertx.close().await();
    }

    @Test
    void formatOneKeepsItsKeyAndBytes() {
        ReceiptArchive archive = new ReceiptArchive(state, () -> true);
        IdempotencyReceipts.Receipt receipt =
                new IdempotencyReceipts.Receipt(255, -2, 3, Instant.parse("2026-03-01T12:00:00.123456Z"), 5);

        archive.add(new DocumentKey("42", "prefs"), 1, List.of(receipt), archived -> {})
                .await();

        StateItem item = state.get("receipt/1eff1f297f59a81b/00000000000000ff", "-")
                .await()
                .orElseThrow();
        assertThat(item.value()).asString(UTF_8).isEqualTo("""
                {"format":1,"key":255,"request":-2,"version":3,"updated_at":"2026-03-01T12:00:00.123456Z","issued_millis":5}""");
        assertThat(item.expires()).isEqualTo("1970-01-02T00:00:00.005Z");
        assertThat(archive.find(new DocumentKey("42", "prefs"), 1, List.of(255L, 7L))
                        .await())
                .isEqualTo(Map.of(255L, receipt));
        assertThat(archive.find(new DocumentKey("42", "prefs"), 2, List.of(255L))
                        .await())
                .isEmpty();
    }

    @Test
    void keysStayInTheItemWhileANodeOfTheFirstGenerationMayLookForThem() {
        byte[] announcement = """
                {"id":"old","roles":["api"],"version":"0.1.0","status":"ready","started_at":"2026-01-31T09:30:00Z"}""".getBytes(UTF_8);
        state.overwrite(new StateItem("nodes", "old", 1, announcement, null)).await();
        try (TestNode node = fleet.start()) {
            TestHttpClient http = node.http();
            DocumentSteps.namespace(http, "any");
            assertThat(http.get("/v1/nodes").json().findValuesAsText("generation"))
                    .containsExactlyInAnyOrder("1", "2");
            for (int key = 0; key < 20; key++) {
                http.post("/v1/customers/42/metadata/any/increment", "{\"/n\":1}", "Idempotency-Key", "" + key)
                        .expect(200);
            }
        }

        DocumentStore store = SqliteDocumentStore.open(sqlite).await();
        assertThat(store.get("42", "any").await().state().receipts().all()).hasSize(20);
    }

    @Test
    void anItemThatFilledUpWhileTheArchiveWasDownTakesKeyedWritesAgain() {
        try (TestNode node = fleet.start()) {
            TestHttpClient http = node.http();
            DocumentSteps.namespace(http, "any");
            String path = "/v1/customers/42/metadata/any";
            TestHttpClient.Answer first =
                    http.put(path, "0", "Idempotency-Key", "first").expect(200);
            DocumentStore store = SqliteDocumentStore.open(sqlite).await();
            StoredDocument stored = store.get("42", "any").await();
            store.put(stored.successor(filled(stored.state()), 1, Instant.now()))
                    .await();

            assertThat(http.put(path, "0", "Idempotency-Key", "first").body()).isEqualTo(first.body());
            http.put(path, "2", "Idempotency-Key", "next").expect(200);
            assertThat(http.put(path, "0", "Idempotency-Key", "first").body()).isEqualTo(first.body());
            assertThat(http.get(path).body()).isEqualTo("2");
        }
    }

    @Test
    void aBatchThatLostToOtherNodesMakesRoomAmongTheirReceipts() {
        PendingWrite delete = new PendingWrite(
                new DocumentWriteRequest("c", "ns", DocumentEdit.ERASE, WritePrecondition.NONE, "last", "test"),
                Deadline.after(Duration.ofHours(1)),
                null,
                Promise.promise());
        WriteBatch batch = new WriteBatch(
                new DocumentKey("c", "ns"),
                new WriteBatch.Rules(
                        null,
                        DocumentSamples.LIMITS,
                        new ReceiptArchive(state, () -> true),
                        () -> true,
                        Clock.systemUTC()),
                new ArrayDeque<>(List.of(new WriteBatch.Queued(delete, DocumentSamples.HOME))));
        DocumentState read = DocumentSamples.after(
                DocumentState.NONE, DocumentSamples.HOME, DocumentSamples.put("0"), Instant.now());
        batch.propose(read).await();

        DocumentState next = batch.propose(filled(read)).await().next();

        assertThat(next.document()).isNull();
        assertThat(next.receipts().all()).hasSizeLessThan(FULL);
    }

    private static DocumentState filled(DocumentState start) {
        Namespace home = DocumentSamples.namespace(start.incarnation(), null);
        DocumentState entry = start;
        for (int key = entry.receipts().all().size(); key < FULL; key++) {
            entry = DocumentSamples.plan(entry, home, DocumentSamples.put("1"), "" + key, Instant.now())
                    .next();
        }
        return entry;
    }
}
