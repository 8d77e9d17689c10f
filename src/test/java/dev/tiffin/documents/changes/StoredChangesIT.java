package dev.tiffin.documents.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.documents.DocumentSteps;
import dev.tiffin.server.NodeRole;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.StoreProxy.Fault;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Subscribers, caches and the copy get every change that the store took, and nothing else. */
class StoredChangesIT {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Map<String, List<String>> TASKS = new ConcurrentHashMap<>();

    private static TestDeployment fleet;
    private static TestNode node;
    private static TestHttpClient http;

    @BeforeAll
    static void start() {
        fleet = TestDeployment.dynamo()
                .with("fallback.type", "directory")
                .with("fallback.directory.path", Scratch.folder("copy").toString());
        node = fleet.start(handlers -> handlers.handle(TaskType.of("watch", "changed", JsonNode.class), delivery -> {
            JsonNode change = delivery.payload();
            tasks(change.get("customer_id").asText())
                    .add("v" + change.get("version") + (change.get("deleted").asBoolean() ? " deleted" : ""));
            return Future.succeededFuture(Outcome.done());
        }));
        http = node.http();
        http.put("/v1/queues/watch", "{\"owner\":\"test\",\"partitions\":1}").expect(200);
        http.put("/v1/namespaces/any", """
                        {"owner": "test", "schema": {}, "on_change": [{"queue": "watch", "name": "changed"}]}""").expect(200);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aWriteAndAnErasureWhoseNodeNeverHeardBackAreAnnouncedThoughNobodyRetries() {
        String written = DocumentSteps.fresh();
        String erased = DocumentSteps.fresh();
        Set<String> customers = Set.of(DocumentSteps.customerOf(written), DocumentSteps.customerOf(erased));
        try (TestNode fallback = fleet.startFallback()) {
            for (String path : List.of(written, erased)) {
                http.put(path, "1").expect(200);
                await().atMost(PATIENCE)
                        .until(() -> fallback.http().get(path).body().equals("1"));
                DocumentSteps.cached(http, path);
            }
            try (StoreProxy proxy = new StoreProxy();
                    TestNode lost = new TestNode(proxy.inFrontOf(fleet), Set.of(NodeRole.API), List.of())) {
                // The store takes the put of each customer's document, and the node hears no more of that customer.
                Set<String> taken = ConcurrentHashMap.newKeySet();
                proxy.inject(call -> customers.stream()
                        .filter(call::mentions)
                        .findAny()
                        .map(customer -> {
                            if (taken.contains(customer)) {
                                return Fault.ERROR;
                            }
                            boolean put = call.operation().equals("PutItem")
                                    && call.mentions("documents")
                                    && call.mentions("\"any\"");
                            return put && taken.add(customer) ? Fault.LOSE_REPLY : Fault.NONE;
                        })
                        .orElse(Fault.NONE));
                Stream.of(
                                lost.http().sendAsync("PUT", written, new byte[] {'2'}),
                                lost.http()
                                        .sendAsync("DELETE", "/v1/customers/" + DocumentSteps.customerOf(erased), null))
                        .toList()
                        .forEach(answer ->
                                assertThat(answer.join().expect(503).body()).contains("\"outcome\":\"unknown\""));
            }

            await().atMost(PATIENCE).untilAsserted(() -> {
                assertThat(tasks(DocumentSteps.customerOf(written))).contains("v2");
                assertThat(tasks(DocumentSteps.customerOf(erased))).contains("v2 deleted");
                for (TestHttpClient reader : List.of(http, fallback.http())) {
                    assertThat(reader.get(written).body()).isEqualTo("2");
                    reader.get(erased).expect(404);
                }
            });
        }
    }

    @Test
    void anErasureCoversANamespaceThatIsCreatedWhileItRuns() {
        String customer = Scratch.unique("c");
        String path = "/v1/customers/" + customer + "/metadata/late";
        try (StoreProxy proxy = new StoreProxy();
                TestNode eraser = new TestNode(
                        proxy.inFrontOf(fleet).with("store.dynamodb.timeout", "30s"),
                        Set.of(NodeRole.API),
                        List.of())) {
            CompletableFuture<Void> release = new CompletableFuture<>();
            Predicate<StoreProxy.Call> wholeCustomer = call -> call.mentions(customer) && call.mentions("\"*\"");
            proxy.inject(call -> wholeCustomer.test(call) ? new StoreProxy.HoldReply(release) : Fault.NONE);
            CompletableFuture<TestHttpClient.Answer> erased =
                    eraser.http().sendAsync("DELETE", "/v1/customers/" + customer, null);
            await().atMost(PATIENCE).until(() -> proxy.answered(wholeCustomer) > 0);

            DocumentSteps.namespace(http, "late");
            http.post("/v1/imports?namespace=late", "[{\"customer_id\":\"" + customer + "\",\"data\":1}]")
                    .expect(202);
            await().atMost(PATIENCE).until(() -> http.get(path).status() == 200);
            release.complete(null);

            erased.join().expect(200);
            http.get(path).expect(404);
        } finally {
            http.delete("/v1/namespaces/late");
        }
    }

    @Test
    void aWriteThatChangesNothingMakesNoVersionAndNoTask() {
        String path = DocumentSteps.fresh();
        String customer = DocumentSteps.customerOf(path);
        TestHttpClient.Answer first = http.put(path, "{\"n\":1e3,\"m\":2}", "Idempotency-Key", "k");

        for (TestHttpClient.Answer repeat : List.of(
                http.put(path, "{\"n\":1e3,\"m\":2}", "Idempotency-Key", "k"),
                http.put(path, "{\"m\":2,\"n\":1e3}"),
                http.patch(path, "{}"),
                http.patch(path, "{\"m\":2,\"absent\":null}"),
                http.post(path + "/increment", "{\"/n\":0,\"/m\":0.0}"))) {
            assertThat(repeat.expect(200).body()).isEqualTo(first.body());
            assertThat(repeat.header("ETag")).isEqualTo(first.header("ETag"));
        }
        http.delete(path).expect(200);
        http.delete(path).expect(200);
        assertThat(http.delete("/v1/customers/" + customer).status()).isBetween(200, 204);
        http.put(path, "3").expect(200);

        await().atMost(PATIENCE).until(() -> tasks(customer).contains("v3"));
        assertThat(tasks(customer)).containsExactly("v1", "v2 deleted", "v3");
    }

    @Test
    void aKeyHoldsAfterManyLaterWritesAndTheItemStaysSmall() {
        String path = DocumentSteps.fresh();
        TestHttpClient.Answer first = increment(http, path, "first").expect(200);
        try (StoreProxy proxy = new StoreProxy();
                TestNode other = new TestNode(proxy.inFrontOf(fleet), Set.of(NodeRole.API), List.of())) {
            for (int wave = 0; wave < 21; wave++) {
                String prefix = wave + "-";
                DocumentSteps.atOnce(
                                50,
                                n -> (n % 2 == 0 ? http : other.http())
                                        .sendAsync(
                                                "POST",
                                                path + "/increment",
                                                "{\"/n\":1}".getBytes(java.nio.charset.StandardCharsets.UTF_8),
                                                "Idempotency-Key",
                                                prefix + n))
                        .forEach(answer -> answer.expect(200));
            }

            assertThat(increment(other.http(), path, "first").expect(200).body())
                    .isEqualTo(first.body());
            other.http()
                    .post(path + "/increment", "{\"/n\":2}", "Idempotency-Key", "first")
                    .expect(409);
            assertThat(http.get(path + "?consistent=true").body()).isEqualTo("{\"n\":1051}");

            proxy.clearCalls();
            increment(other.http(), path, "last").expect(200);
            List<Integer> sizes = new CopyOnWriteArrayList<>();
            proxy.count(call -> call.operation().equals("PutItem")
                    && call.mentions("documents")
                    && sizes.add(call.body().length()));
            assertThat(sizes).singleElement().satisfies(size -> assertThat(size).isLessThan(8000));
        }
    }

    private static TestHttpClient.Answer increment(TestHttpClient on, String path, String key) {
        return on.post(path + "/increment", "{\"/n\":1}", "Idempotency-Key", key);
    }

    private static List<String> tasks(String customer) {
        return TASKS.computeIfAbsent(customer, first -> new CopyOnWriteArrayList<>());
    }
}
