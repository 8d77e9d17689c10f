package dev.tiffin.platform.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.JwtIssuer;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.TestTokens;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a customer's JWT and a narrowed token reach, from the store, the cache and the fallback copy. */
class CustomerAccessIT {
    private static final JwtIssuer ISSUER = new JwtIssuer("EC");
    private static final String[] ADMIN = TestTokens.bearer("admin");
    private static final String[] RISK = TestTokens.bearer("metadata:read:risk");
    private static TestNode node;
    private static TestNode fallback;
    private static TestHttpClient http;

    private final String me = Scratch.unique("me");
    private final String other = Scratch.unique("other");
    private final String[] app = ISSUER.bearer(me, "openid self");

    @BeforeAll
    static void start() {
        TestDeployment deployment = TestDeployment.sqlite()
                .with(ISSUER.settings())
                .with(
                        "auth.tokens",
                        TestTokens.setting("admin", "metadata:read:risk", "metadata:list:risk", "metadata:write:risk"))
                .with("fallback.type", "directory")
                .with("fallback.coalesce", "0ms")
                .with("fallback.directory.path", Scratch.folder("copy").toString());
        node = deployment.start();
        http = node.http();
        Map.of("prefs", "write", "loyalty", "read", "risk", "none").forEach(CustomerAccessIT::open);
        fallback = deployment.startFallback();
    }

    private static void open(String namespace, String access) {
        http.put(
                        "/v1/namespaces/" + namespace,
                        "{\"owner\": \"growth\", \"schema\": {}, \"self_access\": \"" + access + "\"}",
                        ADMIN)
                .expect(200);
    }

    @AfterAll
    static void stop() {
        fallback.close();
        node.close();
    }

    @BeforeEach
    void write() {
        for (String namespace : List.of("prefs", "loyalty", "risk")) {
            http.put(path(me, "/" + namespace), "{\"n\": 1}", ADMIN).expect(200);
            http.put(path(other, "/" + namespace), "{\"n\": 1}", ADMIN).expect(200);
        }
    }

    @Test
    void anAppReadsItsOwnCustomerInTheOpenNamespacesOnEveryPath() {
        TestQueue.eventually(() ->
                assertThat(names(fallback.http().get(path(me, ""), ADMIN))).hasSize(3));
        for (TestHttpClient reader : List.of(http, fallback.http())) {
            for (String query : List.of("", "", "?namespaces=prefs,loyalty")) {
                assertThat(names(reader.get(path(me, query), app))).containsExactlyInAnyOrder("prefs", "loyalty");
            }
            assertThat(names(reader.get(path(me, ""), RISK))).containsExactly("risk");
            reader.get(path(me, "/loyalty"), app).expect(200);
            reader.get(path(other, ""), ADMIN).expect(200);
            reader.get(path(me, "")).expect(401);
            for (String closed : List.of(
                    path(me, "/risk"), path(me, "?namespaces=prefs,risk"), path(other, ""), path(other, "/prefs"))) {
                reader.get(closed, app).expect(403);
            }
            assertThat(reader.post("/v1/metadata/lookup", lookup(me), app)
                            .expect(200)
                            .body())
                    .contains("prefs")
                    .doesNotContain("risk");
            reader.post("/v1/metadata/lookup", lookup(me, other), app).expect(403);
        }
    }

    @Test
    void aTokenThatMayOnlyWriteCannotCopyWhatIsStored() {
        String[] headers = ArrayUtils.addAll(
                TestTokens.bearer("metadata:write:risk"), "Content-Type", "application/json-patch+json");
        String document = "/v1/customers/" + me + "/metadata/risk";

        http.patch(document, "[{\"op\": \"add\", \"path\": \"/a\", \"value\": 1}]", headers)
                .expect(200);
        assertThat(http.patch(document, "[{\"op\": \"copy\", \"from\": \"/a\", \"path\": \"/b\"}]", headers)
                        .expect(403)
                        .detail())
                .contains("metadata:read:risk");
    }

    @Test
    void onlyATokenThatMayListTheNamespaceListsIt() {
        String[] lister = TestTokens.bearer("metadata:list:risk");
        http.get("/v1/namespaces/risk", lister).expect(200);
        assertThat(http.get("/v1/namespaces/risk/documents?limit=1000", lister)
                        .expect(200)
                        .body())
                .contains(me, other);
        http.get("/v1/namespaces/prefs/documents", lister).expect(403);
        http.get("/v1/namespaces/risk/documents", RISK).expect(403);
        http.get("/v1/namespaces/prefs/documents", app).expect(403);
    }

    @Test
    void anAppWritesOnlyItsOwnCustomerWhereThatIsOpened() {
        http.put(path(me, "/prefs"), "{\"n\": 2}", app).expect(200);
        for (String closed : List.of(path(me, "/loyalty"), path(me, "/risk"), path(other, "/prefs"))) {
            http.put(closed, "{}", app).expect(403);
            http.patch(closed, "{\"n\": 2}", app).expect(403);
            http.post(closed + "/increment", "{\"/n\": 1}", app).expect(403);
            http.post(closed + "/add", "{\"/n\": [1]}", app).expect(403);
            http.post(closed + "/remove", "{\"/n\": [1]}", app).expect(403);
            http.delete(closed, app).expect(403);
            assertThat(http.get(closed, ADMIN).json().get("n").asInt()).isEqualTo(1);
        }
        http.delete("/v1/customers/" + me, app).expect(403);
    }

    @Test
    void aCachedReadsETagCoversOnlyWhatTheCallerMayRead() {
        TestHttpClient.Answer before = cached(app);
        assertThat(before.header("ETag")).isNotEqualTo(cached(ADMIN).header("ETag"));
        String[] conditional = {app[0], app[1], "If-None-Match", before.header("ETag")};

        http.put(path(me, "/risk"), "{\"n\": 2}", ADMIN).expect(200);
        http.get(path(me, ""), conditional).expect(304);
        assertThat(cached(app).body()).isEqualTo(before.body());
        http.get(path(me, ""), conditional).expect(304);

        http.put(path(me, "/loyalty"), "{\"n\": 2}", ADMIN).expect(200);
        http.get(path(me, ""), conditional).expect(200);
    }

    @Test
    void closingANamespaceHoldsForACachedCustomerAndAKnownToken() {
        assertThat(names(cached(app))).contains("loyalty");
        open("loyalty", "none");
        try {
            assertThat(names(cached(app))).containsExactly("prefs");
        } finally {
            open("loyalty", "read");
            TestQueue.eventually(
                    () -> fallback.http().get(path(me, "/loyalty"), app).expect(200));
        }
    }

    @Test
    void aLargeBodyWaitsWholeForItsNewTokenToBeVerified() {
        String document = "\"" + "x".repeat(200_000) + "\"";
        http.put(path(me, "/prefs"), document, ISSUER.bearer(me, "self")).expect(200);
        assertThat(http.get(path(me, "/prefs"), app).body()).isEqualTo(document);
    }

    private TestHttpClient.Answer cached(String[] token) {
        return await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .until(() -> http.get(path(me, ""), token), answer -> "cache".equals(answer.header("Tiffin-Source")));
    }

    private static String path(String customer, String rest) {
        return "/v1/customers/" + customer + "/metadata" + rest;
    }

    private static String lookup(String... ids) {
        return Json.object().putPOJO("customer_ids", ids).toString();
    }

    private static List<String> names(TestHttpClient.Answer answer) {
        return answer.expect(200)
                .json()
                .get("namespaces")
                .propertyStream()
                .map(Map.Entry::getKey)
                .toList();
    }
}
