package dev.tiffin.documents.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.DocumentSteps;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The customer routes of one node, as a caller sees them. */
class CustomerRoutesIT {
    private static TestNode node;
    private static TestHttpClient http;

    private final String id = Scratch.unique("c");
    private final String all = "/v1/customers/" + id + "/metadata";
    private final String prefs = all + "/prefs";
    private final String any = all + "/any";

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite()
                .with("metadata.cache.unconfirmed_ttl", "5m")
                .start();
        http = node.http();
        DocumentSteps.namespace(http, "any");
        http.put("/v1/namespaces/prefs", """
                {"owner": "app", "schema": {"type": "object", "properties": {"orders": {"type": "integer", "maximum": 10}}}}""").expect(200);
        await().until(() -> http.metric("tiffin_metadata_feed_current") == 1);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void readsAllSomeAndOne() {
        assertThat(http.get(all).expect(200).body()).isEqualTo("{\"customer_id\":\"" + id + "\",\"namespaces\":{}}");
        JsonNode written = http.put(prefs, "{ \"veg\": true }").expect(200).json();
        http.put(any, "[1.50,1e3,-0,12345678901234567890123]").expect(200);

        JsonNode read = http.get(all).expect(200).json().get("namespaces");
        assertThat(read.get("prefs"))
                .isEqualTo(Json.parse(
                        "{\"data\":{\"veg\":true},\"version\":1,\"updated_at\":" + written.get("updated_at") + "}"));
        assertThat(http.get(any).body()).isEqualTo("[1.50,1e3,-0,12345678901234567890123]");
        assertThat(http.get(all + "?namespaces=prefs,gone")
                        .json()
                        .get("namespaces")
                        .fieldNames())
                .toIterable()
                .containsExactly("prefs");
        assertThat(http.get(all + "/gone").expect(404).detail()).contains("no namespace 'gone'");
        assertThat(http.get("/v1/customers/nobody/metadata/any").expect(404).detail())
                .contains("no document");
    }

    @Test
    void theShortPathAndTheRouterGiveTheSameAnswer() {
        http.put(any, "1").expect(200);
        TestHttpClient.Answer first = http.get(all);
        TestHttpClient.Answer shortPath = http.get(all);
        TestHttpClient.Answer routed = http.get(all + "?consistent=false");

        assertThat(first.header("Tiffin-Source")).isEqualTo("store");
        assertThat(shortPath.header("Tiffin-Source")).isEqualTo("cache");
        assertThat(shortPath.headers()).isEqualTo(routed.headers());
        assertThat(shortPath.body()).isEqualTo(routed.body()).isEqualTo(first.body());
        assertThat(http.get(all + "?consistent=true").header("Tiffin-Source")).isEqualTo("store");
    }

    @Test
    void anEtagHoldsUntilWhatItCoversChanges() {
        String written = http.put(prefs, "{}").header("ETag");
        String whole = http.get(all).header("ETag");
        String some = http.get(all + "?namespaces=prefs").header("ETag");
        assertThat(http.get(all, "If-None-Match", "\"other\", W/" + whole)
                        .expect(304)
                        .header("ETag"))
                .isEqualTo(whole);

        http.put(any, "1").expect(200);

        http.get(all, "If-None-Match", whole).expect(200);
        http.get(all + "?namespaces=prefs", "If-None-Match", some).expect(304);
        http.get(prefs, "If-None-Match", written).expect(304);
    }

    @Test
    void conditionsGuardWrites() {
        http.put(any, "0", "If-Match", "*").expect(412);
        String first = http.put(any, "1", "If-None-Match", "*").expect(200).header("ETag");
        http.put(any, "2", "If-None-Match", "*").expect(412);
        assertThat(http.put(any, "3", "If-Match", first.replace("\"", ""))
                        .expect(400)
                        .detail())
                .contains("double quotes");
        http.put(any, "3", "If-Match", first).expect(200);

        TestHttpClient.Answer late = http.delete(any, "If-Match", first).expect(412);
        assertThat(late.detail()).contains("version 2");
        assertThat(late.json().get("outcome").asText()).isEqualTo("not_stored");
        assertThat(http.get(any).body()).isEqualTo("3");
    }

    @Test
    void patchCreatesAndMergesAndVersionsGoOnAfterADelete() {
        http.patch(any, "{\"a\":{\"b\":1,\"c\":2},\"x\":null}").expect(200);
        http.patch(any, "{\"a\":{\"b\":null,\"d\":[1]}}").expect(200);
        assertThat(http.get(any).body()).isEqualTo("{\"a\":{\"c\":2,\"d\":[1]}}");

        assertThat(http.delete(any).json().get("version").asInt()).isEqualTo(3);
        assertThat(http.delete(any).json().get("version").asInt()).isEqualTo(3);
        http.get(any).expect(404);
        assertThat(http.put(any, "null").json().get("version").asInt()).isEqualTo(4);
        assertThat(http.get(any).expect(200).body()).isEqualTo("null");
    }

    @Test
    void aKeyedWriteIsAppliedOnce() {
        TestHttpClient.Answer first = http.post(any + "/increment", "{\"/n\":0.1}", "Idempotency-Key", "order-1")
                .expect(200);
        http.post(any + "/increment", "{\"/n\":0.2}", "Idempotency-Key", "order-2")
                .expect(200);
        TestHttpClient.Answer again = http.post(any + "/increment", "{ \"/n\": 0.1 }", "Idempotency-Key", "order-1")
                .expect(200);

        assertThat(again.body()).isEqualTo(first.body());
        http.post(any + "/increment", "{\"/n\":5}", "Idempotency-Key", "order-1")
                .expect(409);
        assertThat(http.get(any).body()).isEqualTo("{\"n\":0.3}");
    }

    @Test
    void ofConcurrentIncrementsExactlyThoseThatFitTheSchemaAreApplied() {
        List<Integer> statuses = DocumentSteps.atOnce(
                        30, i -> http.sendAsync("POST", prefs + "/increment", "{\"/orders\":1}".getBytes(UTF_8)))
                .stream()
                .map(TestHttpClient.Answer::status)
                .toList();

        assertThat(statuses)
                .containsOnly(200, 422)
                .filteredOn(status -> status == 200)
                .hasSize(10);
        assertThat(http.get(prefs).body()).isEqualTo("{\"orders\":10}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a/b",
                "..",
                "a+b c",
                "50%",
                "Zoë \"quoted\" \\ 🍛",
                "00042",
                "x/metadata",
                "a;b=c",
                "a?b#c",
                "nul\0in"
            })
    void anIdIsAnyText(String odd) {
        String path = "/v1/customers/" + java.net.URLEncoder.encode(odd, UTF_8).replace("+", "%20") + "/metadata";
        http.put(path + "/any", "7").expect(200);

        for (int read = 0; read < 2; read++) {
            JsonNode reply = http.get(path).expect(200).json();
            assertThat(reply.get("customer_id").asText()).isEqualTo(odd);
            assertThat(reply.at("/namespaces/any/data").asInt()).isEqualTo(7);
        }
    }

    @Test
    void anEscapedIdIsNeverTakenForTheCustomerWhoseIdLooksLikeIt() {
        http.put("/v1/customers/p%2541/metadata/any", "1").expect(200);
        http.put("/v1/customers/p+q/metadata/any", "2").expect(200);
        for (int read = 0; read < 2; read++) {
            assertThat(http.get("/v1/customers/p%2541/metadata")
                            .json()
                            .get("customer_id")
                            .asText())
                    .isEqualTo("p%41");
            assertThat(http.get("/v1/customers/p%41/metadata")
                            .json()
                            .get("customer_id")
                            .asText())
                    .isEqualTo("pA");
            assertThat(http.get("/v1/customers/p+q/metadata")
                            .json()
                            .get("customer_id")
                            .asText())
                    .isEqualTo("p+q");
        }
    }

    @Test
    void lookupKeepsOrderAndRepeats() {
        http.put(any, "1").expect(200);
        http.put(prefs, "{}").expect(200);

        JsonNode items = http.post(
                        "/v1/metadata/lookup",
                        "{\"customer_ids\":[\"%s\",9007199254740993,\"%s\"],\"namespaces\":[\"any\"]}"
                                .formatted(id, id))
                .expect(200)
                .json()
                .get("items");

        assertThat(items.findValuesAsText("customer_id")).containsExactly(id, "9007199254740993", id);
        assertThat(items.at("/0/source").asText()).isEqualTo("store");
        assertThat(items.at("/2/namespaces").fieldNames()).toIterable().containsExactly("any");
        assertThat(items.at("/1/namespaces")).isEmpty();
        assertThat(http.post("/v1/metadata/lookup", "{\"customer_ids\":[]}").body())
                .isEqualTo("{\"items\":[]}");
    }

    @Test
    void lookupTakesItsLimitAndNoMore() {
        IntFunction<String> body = count ->
                "{\"customer_ids\":" + IntStream.range(0, count).boxed().toList() + "}";
        assertThat(http.post("/v1/metadata/lookup", body.apply(500))
                        .expect(200)
                        .json()
                        .get("items"))
                .hasSize(500);
        assertThat(http.post("/v1/metadata/lookup", body.apply(501)).expect(413).detail())
                .contains("limit is 500");
    }

    @Test
    void anErasedCustomerIsGoneUntilTheNextWrite() {
        http.put(any, "1").expect(200);
        http.get(all).expect(200);

        http.delete("/v1/customers/" + id).expect(200);

        assertThat(http.get(all).json().get("namespaces")).isEmpty();
        assertThat(http.put(any, "2").json().get("version").asInt()).isEqualTo(3);
    }

    @Test
    void ttlHoldsOnEveryReadPath() {
        http.put("/v1/namespaces/brief", "{\"owner\":\"app\",\"schema\":{},\"ttl\":\"2s\"}")
                .expect(200);
        http.post(all + "/brief/increment", "{\"/n\":5}").expect(200);
        http.get(all).expect(200);

        await().until(() -> http.get(all).json().get("namespaces").isEmpty());

        http.get(all + "/brief").expect(404);
        http.get(all + "/brief?consistent=true").expect(404);
        assertThat(http.post("/v1/metadata/lookup", "{\"customer_ids\":[\"" + id + "\"]}")
                        .json()
                        .at("/items/0/namespaces"))
                .isEmpty();
        http.put(all + "/brief", "{}", "If-Match", "*").expect(412);
        http.put("/v1/namespaces/brief", "{\"owner\":\"app\",\"schema\":{}}").expect(200);
        http.post(all + "/brief/increment", "{\"/n\":1}").expect(200);
        assertThat(http.get(all + "/brief").body()).isEqualTo("{\"n\":1}");
    }

    @Test
    void aDeletedNamespaceIsHiddenAtOnceEvenInACachedReply() {
        DocumentSteps.namespace(http, "doomed");
        http.put(all + "/doomed", "1").expect(200);
        String etag = http.get(all).header("ETag");

        http.delete("/v1/namespaces/doomed").expect(202);

        assertThat(http.get(all, "If-None-Match", etag).expect(200).json().get("namespaces"))
                .isEmpty();
        assertThat(http.get(all + "?consistent=true").json().get("namespaces")).isEmpty();
        http.put(all + "/doomed", "2").expect(404);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PUT   | /any             | {"a":            | 400 | invalid JSON
            PUT   | /any             | ``               | 400 | there is none
            PUT   | /Any             | 1                | 400 | not a valid namespace
            PUT   | /nowhere         | 1                | 404 | no namespace
            PUT   | /prefs           | {"orders":"x"}   | 422 | orders
            PATCH | /prefs           | {"orders":11}    | 422 | orders
            POST  | /any/increment   | {"n":1}          | 400 | not a JSON Pointer
            POST  | /any/increment   | {"/n":"1"}       | 400 | must be a number
            POST  | /any/increment   | {}               | 400 | JSON Pointers and amounts
            POST  | /any/increment   | {"/n":1e1000}    | 422 | digits
            POST  | /any/add         | {"/tags":"a"}    | 400 | must be in a list
            POST  | /any/remove      | ["a"]            | 400 | JSON Pointers and lists
            GET   | ?namespaces=     | ``               | 400 | not a valid namespace
            GET   | ?consistent=yes  | ``               | 400 | true or false
            """)
    void badInputIsRefusedWithItsCause(String method, String path, String body, int status, String cause) {
        assertThat(http.send(method, all + path, body.getBytes(UTF_8))
                        .expect(status)
                        .detail())
                .contains(cause);
        assertThat(http.get(all + "?consistent=true").json().get("namespaces")).isEmpty();
    }

    @Test
    void sizesAreBoundedAlsoForWhatAPatchWouldMake() {
        String half = "x".repeat(140_000);
        http.patch(any, "{\"a\":\"" + half + "\"}").expect(200);
        assertThat(http.patch(any, "{\"b\":\"" + half + "\"}").expect(413).detail())
                .contains("resulting document");
        http.put(any, "[".repeat(65) + "]".repeat(65)).expect(413);
        http.post(any + "/increment", "{\"" + "/a".repeat(10_000) + "\":1}").expect(413);
        http.get("/v1/customers/" + "x".repeat(257) + "/metadata").expect(413);
        http.patch(any, "[]", "Content-Type", "application/json-patch").expect(415);
        assertThat(http.get(any).json().fieldNames()).toIterable().containsExactly("a");
    }
}
