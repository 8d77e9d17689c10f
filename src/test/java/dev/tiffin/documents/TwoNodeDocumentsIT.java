package dev.tiffin.documents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.StoreProxy.Call;
import dev.tiffin.testing.StoreProxy.Fault;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two nodes on one broker and one dynalite. The second reaches the store through a proxy that misbehaves. */
class TwoNodeDocumentsIT {
    private static final byte[] ONE_MORE = "{\"/n\":1}".getBytes(UTF_8);

    private static StoreProxy proxy;
    private static List<TestNode> nodes;
    private static TestHttpClient direct;
    private static TestHttpClient proxied;

    private final String path = DocumentSteps.fresh();
    private final String id = DocumentSteps.customerOf(path);
    private final Predicate<Call> query = calls("Query");
    private final Predicate<Call> put = calls("PutItem");

    @BeforeAll
    static void start() {
        proxy = new StoreProxy();
        // No TTL ends, so only the feed can make a write visible.
        TestDeployment fleet = TestDeployment.dynamo()
                .with(Map.of(
                        "metadata.cache.unconfirmed_ttl",
                        "5m",
                        "metadata.read.timeout",
                        "1m",
                        "store.dynamodb.timeout",
                        "1m",
                        "limits.write_timeout",
                        "30s"));
        nodes = List.of(fleet.start(), proxy.inFrontOf(fleet).start());
        direct = nodes.get(0).http();
        proxied = nodes.get(1).http();
        DocumentSteps.namespace(direct, "any");
        nodes.forEach(node -> await().until(() -> node.http().metric("tiffin_metadata_feed_current") == 1));
    }

    @AfterEach
    void heal() {
        proxy.heal();
    }

    @AfterAll
    static void stop() {
        nodes.forEach(TestNode::close);
        proxy.close();
    }

    @Test
    void aWriteOnOneIsReadOnTheOtherWithinASecond() {
        direct.put(path, "0").expect(200);
        await().until(() -> proxied.get(path).status() == 200);
        double measured = proxied.metric("tiffin_metadata_write_to_visible_seconds_count");

        for (int value = 1; value <= 5; value++) {
            DocumentSteps.cached(proxied, path);
            String body = Integer.toString(value);
            direct.put(path, body).expect(200);
            long acknowledged = System.nanoTime();

            assertThat(direct.get(path).body()).isEqualTo(body);
            // What counts is when a read began, not how long a busy machine took to answer it.
            long began = System.nanoTime();
            while (!proxied.get(path).body().equals(body)) {
                assertThat(Duration.ofNanos(began - acknowledged)).isLessThan(Duration.ofSeconds(1));
                began = System.nanoTime();
            }
        }
        await().until(() -> proxied.metric("tiffin_metadata_write_to_visible_seconds_count") >= measured + 5);
    }

    @Test
    void twoHundredConcurrentIncrementsFromBothGiveExactlyTwoHundred() {
        List<TestHttpClient.Answer> answers = DocumentSteps.atOnce(
                200, i -> (i % 2 == 0 ? direct : proxied).sendAsync("POST", path + "/increment", ONE_MORE));

        assertThat(answers.stream()
                        .map(answer -> answer.expect(200).json().get("version").asInt()))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 200).boxed().toList());
        assertThat(direct.get(path + "?consistent=true").body()).isEqualTo("{\"n\":200}");
    }

    @Test
    void concurrentAddsAndPatchesFromBothAreAllKept() {
        direct.put(path, "{\"log\":[]}").expect(200);
        DocumentSteps.atOnce(
                        120,
                        i -> i % 3 == 0
                                ? jsonPatch(i, "[{\"op\":\"add\",\"path\":\"/log/-\",\"value\":" + i + "}]")
                                : either(i).sendAsync("POST", path + "/add", bytes("{\"/tags\":[" + i % 30 + "]}")))
                .forEach(answer -> answer.expect(200));

        JsonNode stored = direct.get(path + "?consistent=true").json();
        assertThat(stored.get("log"))
                .extracting(JsonNode::asInt)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 40).mapToObj(i -> 3 * i).toList());
        assertThat(stored.get("tags"))
                .extracting(JsonNode::asInt)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 30).filter(i -> i % 3 != 0).boxed().toList());
        // One put, 40 patches and 20 new tags: an add of a tag that was there made no version.
        assertThat(proxied.post(path + "/remove", "{\"/tags\":[0]}")
                        .expect(200)
                        .json()
                        .get("version")
                        .asInt())
                .isEqualTo(61);
    }

    @Test
    void partialWritesThatWaitForOneDocumentAreStoredWithOnePut() {
        CompletableFuture<Void> release = hold(put);
        CompletableFuture<TestHttpClient.Answer> first = proxied.sendAsync("PUT", path, bytes("{\"a\":[0]}"));
        await().until(() -> proxy.answered(put) > 0);
        List<CompletableFuture<TestHttpClient.Answer>> waiting = List.of(
                proxied.sendAsync("POST", path + "/add", bytes("{\"/a\":[1]}")),
                proxied.sendAsync("POST", path + "/remove", bytes("{\"/a\":[0]}")),
                jsonPatch(1, "[{\"op\":\"add\",\"path\":\"/b\",\"value\":2}]"),
                jsonPatch(1, "[{\"op\":\"remove\",\"path\":\"/a\"},{\"op\":\"test\",\"path\":\"/c\",\"value\":2}]"));
        await().until(() -> proxied.metric("tiffin_metadata_writes_in_flight") == 5);
        release.complete(null);

        first.join().expect(200);
        assertThat(waiting).extracting(answer -> answer.join().status()).containsExactly(200, 200, 200, 409);
        assertThat(proxy.count(put)).isEqualTo(2);
        assertThat(direct.get(path + "?consistent=true").body()).isEqualTo("{\"a\":[1],\"b\":2}");
    }

    @Test
    void ofManyPatchesThatTestOneValueExactlyOneWins() {
        direct.put(path, "{\"owner\":null}").expect(200);
        List<Integer> statuses = DocumentSteps.atOnce(20, i -> jsonPatch(i, """
                        [{"op":"test","path":"/owner","value":null}, {"op":"replace","path":"/owner","value":%d}]""".formatted(i))).stream()
                .map(TestHttpClient.Answer::status)
                .toList();

        assertThat(statuses).containsOnlyOnce(200).containsOnly(200, 409);
        assertThat(direct.get(path + "?consistent=true").body()).isEqualTo("{\"owner\":" + statuses.indexOf(200) + "}");
    }

    @Test
    void aRemoveThatFoundNoDocumentIsNotAppliedWhenItIsRepeatedOnTheOtherNode() {
        String tag = "{\"/tags\":[\"a\"]}";
        String first = direct.post(path + "/remove", tag, "Idempotency-Key", "k")
                .expect(200)
                .body();
        proxied.get(path + "?consistent=true").expect(404);
        direct.post(path + "/add", tag).expect(200);

        assertThat(proxied.post(path + "/remove", tag, "Idempotency-Key", "k")
                        .expect(200)
                        .body())
                .isEqualTo(first);
        assertThat(proxied.get(path + "?consistent=true").body()).isEqualTo("{\"tags\":[\"a\"]}");
    }

    @Test
    void aPartialWriteMustLeaveWhatTheSchemaAllows() {
        direct.put("/v1/namespaces/short", """
                {"owner": "test", "schema": {"properties": {"tags": {"minItems": 1, "maxItems": 1}}}}""").expect(200);
        String tags = path.replace("/any", "/short");
        proxied.post(tags + "/add", "{\"/tags\":[1]}").expect(200);

        assertThat(List.of(
                        proxied.post(tags + "/add", "{\"/tags\":[2]}"),
                        proxied.post(tags + "/remove", "{\"/tags\":[1]}"),
                        proxied.patch(
                                tags,
                                "[{\"op\":\"remove\",\"path\":\"/tags/0\"}]",
                                "Content-Type",
                                "Application/JSON-Patch+JSON; charset=utf-8")))
                .extracting(answer ->
                        answer.expect(422).json().at("/errors/0/pointer").asText())
                .containsOnly("/tags");
        assertThat(direct.get(tags + "?consistent=true").body()).isEqualTo("{\"tags\":[1]}");
    }

    @Test
    void oneKeySentToBothAtOnceCountsOnce() {
        DocumentSteps.atOnce(
                        20,
                        i -> (i % 2 == 0 ? direct : proxied)
                                .sendAsync("POST", path + "/increment", ONE_MORE, "Idempotency-Key", "order-1"))
                .forEach(answer -> answer.expect(200));

        assertThat(direct.get(path + "?consistent=true").body()).isEqualTo("{\"n\":1}");
    }

    @Test
    void aReplyThatWasHeldWhileAnotherNodeWroteNeverEntersTheCache() {
        direct.put(path, "\"old\"").expect(200);
        seenByBoth();
        CompletableFuture<Void> release = hold(query);
        CompletableFuture<TestHttpClient.Answer> early = proxied.sendAsync("GET", path, null);
        await().until(() -> proxy.answered(query) > 0);

        direct.put(path, "\"new\"").expect(200);
        seenByBoth();
        release.complete(null);

        early.join().expect(200);
        assertThat(DocumentSteps.cached(proxied, path)).isEqualTo("\"new\"");
    }

    @Test
    void aThousandConcurrentMissesMakeOneStoreRead() {
        direct.put(path, "1").expect(200);
        seenByBoth();

        double hedges = proxied.metric("tiffin_metadata_store_hedges_total");
        CompletableFuture<Void> release = hold(query);

        List<CompletableFuture<TestHttpClient.Answer>> reads = IntStream.range(0, 1000)
                .mapToObj(i -> proxied.sendAsync("GET", path, null))
                .toList();
        await().atMost(Duration.ofSeconds(25)).until(() -> proxied.metric("tiffin_metadata_reads_waiting") == 1000);
        release.complete(null);

        assertThat(reads).allMatch(read -> read.join().body().equals("1"));
        assertThat(reads)
                .extracting(read -> read.join().header("Tiffin-Source"))
                .doesNotContain("stale");
        // Holding the read makes it a slow one, which is hedged like any other.
        double hedged = proxied.metric("tiffin_metadata_store_hedges_total") - hedges;
        assertThat(hedged).isLessThanOrEqualTo(2);
        assertThat(proxy.count(query) - hedged).isEqualTo(1);
    }

    @Test
    void aDocumentInANamespaceThatThisNodeHasNotSeenIsNotReportedAbsent() {
        proxy.inject(call -> call.operation().equals("Query") && call.mentions("settings") ? Fault.ERROR : Fault.NONE);
        DocumentSteps.namespace(direct, "novel");
        String novel = path.replace("/any", "/novel");
        direct.put(novel, "1").expect(200);

        assertThat(proxied.get(novel).expect(200).body()).isEqualTo("1");
    }

    @Test
    void aWriteWhoseReplyIsLostIsAppliedOnceAndAcknowledged() {
        proxy.inject(call -> put.test(call) && proxy.count(put) == 1 ? Fault.LOSE_REPLY : Fault.NONE);

        assertThat(proxied.post(path + "/increment", "{\"/n\":1}")
                        .expect(200)
                        .json()
                        .get("version")
                        .asInt())
                .isEqualTo(1);

        assertThat(proxy.count(put)).isEqualTo(2);
        assertThat(direct.get(path).body()).isEqualTo("{\"n\":1}");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteInDoubtCountsOnceThoughAnotherNodeWritesBeforeItIsSettled(boolean reachedTheStore) {
        proxy.inject(call -> !put.test(call)
                ? Fault.NONE
                : reachedTheStore && proxy.count(put) == 1 ? Fault.LOSE_REPLY : Fault.ERROR);
        CompletableFuture<TestHttpClient.Answer> doubted = proxied.sendAsync("POST", path + "/increment", ONE_MORE);
        await().until(() -> proxy.count(put) > 1);

        direct.post(path + "/increment", "{\"/n\":10}").expect(200);
        proxy.heal();

        assertThat(doubted.join().expect(200).json().get("version").asInt()).isEqualTo(reachedTheStore ? 1 : 2);
        assertThat(direct.get(path + "?consistent=true").body()).isEqualTo("{\"n\":11}");
    }

    @Test
    void throttlingIsA429ThatStoresNothingAndIsNeverTakenForAbsence() {
        direct.put(path, "1").expect(200);
        proxy.inject(call -> put.or(query).test(call) ? Fault.THROTTLE : Fault.NONE);

        TestHttpClient.Answer write = proxied.put(path, "2").expect(429);
        TestHttpClient.Answer read = proxied.get(path).expect(429);

        assertThat(write.json().get("outcome").asText()).isEqualTo("not_stored");
        assertThat(List.of(write, read))
                .allMatch(answer -> answer.detail().contains("throttling") && answer.header("Retry-After") != null);
        proxy.heal();
        assertThat(proxied.get(path).body()).isEqualTo("1");
    }

    @Test
    void anErasureReachesTheOtherNodesCache() {
        direct.put(path, "1").expect(200);
        DocumentSteps.cached(proxied, path);

        direct.delete("/v1/customers/" + id).expect(200);

        await().until(() -> proxied.get(path).status() == 404);
    }

    private CompletableFuture<TestHttpClient.Answer> jsonPatch(int turn, String patch) {
        return either(turn).sendAsync("PATCH", path, bytes(patch), "Content-Type", "application/json-patch+json");
    }

    private static TestHttpClient either(int turn) {
        return turn % 2 == 0 ? direct : proxied;
    }

    private static byte[] bytes(String json) {
        return json.getBytes(UTF_8);
    }

    /** Waits until the feed has brought the proxied node every change so far. */
    private void seenByBoth() {
        await().until(() -> proxied.metric("tiffin_metadata_write_to_visible_seconds_count")
                == direct.metric("tiffin_metadata_changes_published_total")
                        + proxied.metric("tiffin_metadata_changes_published_total"));
    }

    private Predicate<Call> calls(String operation) {
        String customerId = id;
        return call -> call.operation().equals(operation) && call.mentions(customerId);
    }

    private static CompletableFuture<Void> hold(Predicate<Call> which) {
        CompletableFuture<Void> release = new CompletableFuture<>();
        proxy.inject(call -> which.test(call) ? new StoreProxy.HoldReply(release) : Fault.NONE);
        return release;
    }
}
