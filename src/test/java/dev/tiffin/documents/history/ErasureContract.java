package dev.tiffin.documents.history;

import static dev.tiffin.documents.history.HistorySteps.history;
import static dev.tiffin.documents.history.HistorySteps.namespaceWithHistory;
import static dev.tiffin.testing.CustomerCalls.documentPath;
import static dev.tiffin.testing.CustomerCalls.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.documents.DocumentSteps;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.write.HeldRows;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.testing.CustomerCalls;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What an erasure, or a namespace's deletion, leaves in the tables of each kind of store. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ErasureContract {
    private TestNode node;
    private TestHttpClient http;
    private RawTables tables;
    private String customer;
    private String secret;

    abstract TestDeployment deployment();

    @BeforeAll
    void start() {
        TestDeployment deployment = deployment();
        node = deployment.start();
        http = node.http();
        tables = new RawTables(deployment);
    }

    @AfterAll
    void stop() {
        tables.close();
        node.close();
    }

    @BeforeEach
    void newCustomer() {
        customer = Scratch.unique("c") + "x";
        secret = Scratch.unique("secret") + "x";
    }

    private String writeThreeVersions(String customerId, String namespace, String text) {
        String path = documentPath(customerId, namespace);
        for (int n = 1; n <= 3; n++) {
            http.put(path, "{\"text\":\"" + text + "\",\"n\":" + n + "}").expect(200);
        }
        return path;
    }

    private void erase() {
        http.delete("/v1/customers/" + customer).expect(200);
    }

    private void importRow(String namespace, String time) {
        String row = "{\"customer_id\":\"%s\",\"namespace\":\"%s\",\"data\":{\"text\":\"%s\"}%s}"
                .formatted(customer, namespace, secret, time);
        String job = http.post("/v1/imports", row, "Content-Type", "application/x-ndjson")
                .expect(202)
                .header("Location");
        eventually(() -> assertThat(http.get(job).json().get("state").asText()).isEqualTo("done"));
    }

    @Test
    void nothingIsLeftOfLiveDeletedOrHeldDocumentsAndOthersKeepTheirs() {
        String namespace = namespaceWithHistory(http);
        writeThreeVersions(customer, namespace, secret);
        String neighbour = writeThreeVersions(customer + "2", namespace, "kept");
        http.delete(writeThreeVersions(customer, namespaceWithHistory(http), secret))
                .expect(200);
        new HeldRows(tables.state())
                .put(
                        new HeldRows.Key(customer, "job", 1),
                        secret.getBytes(UTF_8),
                        Instant.now().plusSeconds(600))
                .await();
        assertThat(tables.rowsWith(secret)).hasSize(7);

        erase();

        assertThat(tables.rowsWith(secret)).isEmpty();
        assertThat(history(http, neighbour)).hasSize(3);
    }

    @Test
    void nothingIsLeftOfVersionsThatHaveExpiredOrThatAnImportReplaced() {
        http.put("/v1/namespaces/brief", "{\"owner\": \"test\", \"schema\": {}, \"history\": \"100ms\"}")
                .expect(200);
        String brief = writeThreeVersions(customer, "brief", secret);
        String imported = CustomerCalls.namespace(http);
        writeThreeVersions(customer, imported, secret);
        importRow(imported, "");
        eventually(() -> assertThat(history(http, brief)).hasSize(1));

        erase();

        assertThat(tables.rowsWith(secret)).isEmpty();
    }

    @Test
    void nothingIsLeftInADeletedNamespace() {
        String namespace = namespaceWithHistory(http);
        writeThreeVersions(customer, namespace, secret);
        http.delete("/v1/namespaces/" + namespace).expect(202);

        erase();

        assertThat(tables.rowsWith(secret)).isEmpty();
    }

    @Test
    void aDeletedNamespacesRemovalTakesItsHistory() {
        String namespace = namespaceWithHistory(http);
        writeThreeVersions(customer, namespace, secret);
        http.delete(writeThreeVersions(customer + "2", namespace, secret)).expect(200);
        String other = writeThreeVersions(customer, namespaceWithHistory(http), "kept");

        http.delete("/v1/namespaces/" + namespace).expect(202);
        eventually(() -> http.get("/v1/namespaces/" + namespace).expect(404));

        assertThat(tables.rowsWith(secret)).isEmpty();
        assertThat(history(http, other)).hasSize(3);
    }

    @Test
    void anUnusedNamespaceGetsNoTombstoneAndStillKeepsOldRowsOut() {
        String unused = CustomerCalls.namespace(http);
        Instant before = Instant.now();

        erase();

        assertThat(tables.rowsWith("documents", customer))
                .singleElement()
                .asString()
                .contains(DocumentKey.WHOLE_CUSTOMER);
        importRow(unused, "");
        importRow(unused, ",\"updated_at\":\"" + before + "\"");
        http.get(documentPath(customer, unused) + "?consistent=true").expect(404);
    }

    @Test
    void aNamespaceThatAnImportIsWritingToGetsATombstone() {
        String leased = CustomerCalls.namespace(http);
        byte[] lease = "{\"format\":1,\"job\":\"j\",\"namespaces\":[\"%s\",\"gone\"]}"
                .formatted(leased)
                .getBytes(UTF_8);
        tables.state()
                .overwrite(new StateItem("imports.writing", customer, 1, lease, null))
                .await();
        try {
            erase();
        } finally {
            tables.state().delete("imports.writing", customer).await();
        }

        assertThat(tables.rowsWith("documents", customer)).hasSize(2).anyMatch(row -> row.contains(leased));
    }

    /** The patches never send the secret, so whatever has it afterwards comes from before the erasure. */
    @Test
    void writersThatRaceWithItLeaveNothing() {
        String path = writeThreeVersions(customer, namespaceWithHistory(http), secret);
        AtomicBoolean erased = new AtomicBoolean();
        CompletableFuture<Void> writing = CompletableFuture.runAsync(() -> {
            do {
                DocumentSteps.atOnce(8, i -> http.sendAsync("POST", path + "/increment", "{\"/n\":1}".getBytes(UTF_8)))
                        .forEach(answer -> answer.expect(200));
            } while (!erased.get());
        });
        try {
            eventually(() -> assertThat(history(http, path)).hasSizeGreaterThan(10));
            erase();
        } finally {
            erased.set(true);
            writing.join();
        }

        assertThat(tables.rowsWith(secret)).isEmpty();
    }

    @Test
    void aLongHistoryGoesWhole() {
        String path = writeThreeVersions(customer, namespaceWithHistory(http), secret);
        IntStream.range(0, 5)
                .forEach(round -> DocumentSteps.atOnce(
                                50, i -> http.sendAsync("POST", path + "/increment", "{\"/n\":1}".getBytes(UTF_8)))
                        .forEach(answer -> answer.expect(200)));
        assertThat(tables.rowsWith(secret)).hasSize(253);

        erase();

        assertThat(tables.rowsWith(secret)).isEqualTo(List.of());
    }
}
