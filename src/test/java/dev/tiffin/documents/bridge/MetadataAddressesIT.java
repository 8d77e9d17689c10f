package dev.tiffin.documents.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tiffin.api.CustomerMetadata;
import dev.tiffin.api.Document;
import dev.tiffin.api.HistoryPage;
import dev.tiffin.api.MetadataClient;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.WriteOption;
import dev.tiffin.client.TiffinClient;
import dev.tiffin.documents.DocumentSteps;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The bridge's addresses through the Java client over a socket, and the client inside the node, which must agree. */
class MetadataAddressesIT {
    private static TestNode node;
    private static TiffinClient remote;

    private final String id = Scratch.unique("c");

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite().start();
        DocumentSteps.namespace(node.http(), "a");
        DocumentSteps.namespace(node.http(), "b");
        node.http()
                .put("/v1/namespaces/kept", "{\"owner\": \"test\", \"schema\": {}, \"history\": \"1h\"}")
                .expect(200);
        remote = TiffinClient.builder(node.vertx(), node.http().url())
                .deadline(Duration.ofSeconds(30))
                .build();
    }

    @AfterAll
    static void stop() {
        remote.close().await();
        node.close();
    }

    static Stream<MetadataClient> clients() {
        return Stream.of(remote.metadata(), node.node().metadata());
    }

    @ParameterizedTest
    @MethodSource("clients")
    void everyOperationWorksAndNumbersStayExact(MetadataClient client) {
        client.put(id, "a", Map.of("n", new BigDecimal("0.10"))).await();
        client.patch(id, "a", Map.of("veg", true)).await();
        for (int repeat = 0; repeat < 2; repeat++) {
            assertThat(client.increment(id, "a", Map.of("/n", new BigDecimal("0.2")), WriteOption.idempotencyKey("k"))
                            .await()
                            .version())
                    .isEqualTo(3);
        }
        client.put(id, "b", "text").await();

        CustomerMetadata some = client.read(id, "a").await();
        assertThat(some.namespaces()).containsOnlyKeys("a");
        assertThat(some.namespaces().get("a").json()).isEqualTo("{\"n\":0.30,\"veg\":true}");
        assertThat(some.namespaces().get("a").as(Map.class).get("veg")).isEqualTo(true);
        assertThat(some.source()).isEqualTo("store");

        client.delete(id, "a").await();
        assertThat(client.read(id).await().namespaces()).containsOnlyKeys("b");
    }

    @ParameterizedTest
    @MethodSource("clients")
    void partialWritesWork(MetadataClient client) {
        client.add(id, "a", Map.of("/tags", List.of("x", new BigDecimal("0.10"))))
                .await();
        client.remove(id, "a", Map.of("/tags", List.of("x")), WriteOption.ifVersion(1))
                .await();
        JsonArray patch = JsonArray.of(JsonObject.of("op", "add", "path", "/tags/0", "value", null));
        for (int repeat = 0; repeat < 2; repeat++) {
            client.jsonPatch(id, "a", patch, WriteOption.idempotencyKey("k")).await();
        }

        assertRefused(client.jsonPatch(id, "a", List.of(Map.of("op", "test", "path", "/tags", "value", 1))), 409);
        assertThat(client.read(id).await().namespaces().get("a").json()).isEqualTo("{\"tags\":[null,0.10]}");
    }

    @ParameterizedTest
    @MethodSource("clients")
    void historyHasEachVersionWithItsAuthor(MetadataClient client) {
        client.put(id, "kept", Map.of("n", new BigDecimal("0.10"))).await();
        client.delete(id, "kept").await();

        HistoryPage page = client.history(id, "kept").await();

        assertThat(page.items())
                .map(entry -> entry.version() + " " + entry.by().orElseThrow() + " "
                        + entry.document().map(Document::json).orElse("deleted"))
                .containsExactly("2 anonymous deleted", "1 anonymous {\"n\":0.10}");
        assertThat(page.next()).isEmpty();
    }

    @Test
    void bothClientsRefuseBadArgumentsInTheSameWords() {
        List<Function<MetadataClient, Future<?>>> calls = List.of(
                client -> client.read(""),
                client -> client.read(id, "Not a name"),
                client -> client.history(id, "Not a name"),
                client -> client.history(id, "a", "no cursor"),
                client -> client.put("x".repeat(257), "a", 1),
                client -> client.delete(id, "Not a name"),
                client -> client.put(id, "a", 1, WriteOption.ifVersion(-1)),
                client -> client.put(id, "a", 1, WriteOption.idempotencyKey("")),
                client -> client.patch(id, "a", "x".repeat(1 << 20)),
                client -> client.increment(id, "a", Map.of("no pointer", 1)));
        for (Function<MetadataClient, Future<?>> call : calls) {
            assertThat(refusal(call.apply(node.node().metadata()))).isEqualTo(refusal(call.apply(remote.metadata())));
        }
    }

    private static List<Object> refusal(Future<?> call) {
        TiffinException problem = catchThrowableOfType(TiffinException.class, call::await);
        return List.of(problem.status(), problem.getMessage(), problem.errors(), problem.outcome());
    }

    @ParameterizedTest
    @MethodSource("clients")
    void aRefusalHasTheStatusOfTheSameCallOverHttp(MetadataClient client) {
        client.put(id, "a", 1, WriteOption.ifVersion(0)).await();
        client.put(id, "a", 2, WriteOption.ifVersion(1)).await();

        assertRefused(client.put(id, "a", 3, WriteOption.ifVersion(1)), 412);
        assertRefused(client.put(id, "nowhere", 3), 404);
        assertRefused(client.put("", "a", 3), 400);
        assertRefused(client.increment(id, "a", Map.of("/n", 1)), 422);
    }

    private static void assertRefused(Future<?> write, int status) {
        assertThatThrownBy(write::await).isInstanceOfSatisfying(TiffinException.class, problem -> {
            assertThat(problem.status()).isEqualTo(status);
            assertThat(problem.outcome()).contains(TiffinException.WriteOutcome.NOT_STORED);
        });
    }
}
