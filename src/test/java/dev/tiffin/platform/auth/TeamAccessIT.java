package dev.tiffin.platform.auth;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.TestPorts;
import dev.tiffin.testing.TestTokens;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two teams on one node, each with a queue and a namespace of its own name, and neither with {@code admin}. */
class TeamAccessIT {
    private static final String[] RED = TestTokens.bearer(scopes("red"));
    private static final String[] BLUE = TestTokens.bearer(scopes("blue"));
    private static final String[] ADMIN = TestTokens.bearer("admin");
    private static final int HOOK = TestPorts.reserve();
    private static TestNode node;
    private static TestHttpClient http;

    private static String scopes(String team) {
        return "queues:manage:T namespaces:manage:T metadata:write:T metadata:read:T tasks:submit:T".replace("T", team);
    }

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite()
                .with(
                        "auth.tokens",
                        TestTokens.setting("admin", "ops:read", "queues:manage", scopes("red"), scopes("blue")))
                .with("webhooks.allow", "http://127.0.0.1:" + HOOK)
                .start();
        http = node.http();
        Map.of("red", RED, "blue", BLUE).forEach((team, token) -> {
            put("/v1/queues/" + team, "{'owner': 'team', 'partitions': 1}", token)
                    .expect(200);
            put(
                            "/v1/namespaces/" + team,
                            "{'owner': 'team', 'schema': {'type': 'object', 'properties': {'n': {'type': 'integer'}}}}",
                            token)
                    .expect(200);
            put("/v1/schedules/" + team, schedule(team), token).expect(200);
            post("/v1/imports?job=" + team, row(team), token).expect(202);
        });
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"queues", "namespaces", "schedules", "imports"})
    void aTeamSeesAndChangesOnlyItsOwn(String kind) {
        assertThat(listed(kind, RED)).contains("red").doesNotContain("blue");
        assertThat(listed(kind, TestTokens.bearer("ops:read"))).contains("red", "blue");
        http.get("/v1/" + kind + "/red", RED).expect(200);
        http.get("/v1/" + kind + "/blue", RED).expect(403);
        http.delete("/v1/" + kind + "/blue", RED).expect(403);
        http.get("/v1/" + kind + "/blue", BLUE).expect(200);
    }

    @Test
    void aScheduleOrASubscriptionIsNoWayIntoAnotherTeamsQueue() {
        put("/v1/schedules/new", schedule("blue"), RED).expect(403);
        put("/v1/schedules/blue", schedule("red"), RED).expect(403);

        String subscribed =
                "{'owner': 'team', 'schema': {'type': 'object', 'properties': {'n': {'type': 'integer'}}}, 'on_change': [{'queue': 'blue', 'name': 'seen'}]}";
        assertThat(put("/v1/namespaces/red", subscribed, RED).expect(403).detail())
                .contains("tasks:submit:blue");
        put("/v1/namespaces/red", subscribed, ADMIN).expect(200);
        put("/v1/namespaces/red", subscribed.replace("team", "renamed"), RED).expect(200);
    }

    @Test
    void anImportIsNoWayIntoAnotherTeamsNamespaceOrJob() {
        String mixed = row("red").replace("]", ", ") + row("blue").replace("[", "");
        for (String query : List.of("?job=mixed", "?job=mixed&namespace=red", "?dry_run=true")) {
            assertThat(post("/v1/imports" + query, mixed, RED).expect(403).detail())
                    .contains("metadata:write:blue");
        }
        http.get("/v1/imports/mixed", ADMIN).expect(404);
        post("/v1/imports?namespace=blue", "[]", RED).expect(403);
        post("/v1/imports?job=blue&first_row=2", row("red"), RED).expect(403);
        post("/v1/imports/blue/finish", "{'rows': 1}", RED).expect(403);
        http.get("/v1/imports/blue/rejects", RED).expect(403);

        post("/v1/imports?job=grown", row("red"), RED).expect(202);
        post("/v1/imports?job=grown&first_row=2", row("blue"), ADMIN).expect(202);
        http.get("/v1/imports/grown/rejects", RED).expect(403);
    }

    @Test
    void aTeamReadsTheReportOfAnImportWhoseEveryRowIsBad() {
        String rejects = post("/v1/imports", "[7]", RED).expect(202).header("Location") + "/rejects";
        TestQueue.eventually(
                () -> assertThat(http.get(rejects, RED).expect(200).json().get("items"))
                        .hasSize(1));
        http.get(rejects, BLUE).expect(403);
    }

    @Test
    void theQueueThatCarriesEveryTeamsImportsIsForAdminAlone() {
        http.get("/v1/queues/tiffin.imports/dead", TestTokens.bearer("queues:manage"))
                .expect(403);
        http.get("/v1/queues/tiffin.imports/dead", ADMIN).expect(200);
    }

    @Test
    void theLogSaysWhoChangedASettingAndHoldsNoSecretOrDocument() {
        try (CapturedLogs log = new CapturedLogs(Level.DEBUG, "dev.tiffin", "tiffin.audit", "io.vertx")) {
            http.patch(
                            "/v1/queues/blue",
                            "{\"paused\": true, \"webhook\": {\"url\": \"http://127.0.0.1:" + HOOK + "/?key=hush\"}}",
                            BLUE)
                    .expect(200);
            http.patch("/v1/queues/blue", "{\"paused\": false}", RED).expect(403);
            post("/v1/queues/red/dead/discard", "{'name': 'cook'}", RED).expect(200);
            put("/v1/schedules/red", schedule("red").replace("'tick'", "'tick', 'payload': 'hush'"), RED)
                    .expect(200);
            put("/v1/customers/7/metadata/red", "{'note': 'hush'}", RED).expect(200);
            put("/v1/customers/7/metadata/red", "{'n': 'hush'}", RED).expect(422);
            put("/v1/customers/7/metadata/red", "{'n': hush}", RED).expect(400);
            post("/v1/queues/red/tasks", "{'name': 'cook', 'payload': 'hush'}", RED)
                    .expect(202);
            http.get("/v1/queues", "Authorization", "Bearer hush").expect(401);
            String job = post("/v1/imports", row("red").replace("{}", "{'n': 'hush'}"), RED)
                    .expect(202)
                    .header("Location");
            TestQueue.eventually(
                    () -> assertThat(http.get(job, RED).json().get("rejected").asInt())
                            .isEqualTo(1));

            assertThat(log.lines)
                    .noneMatch(line -> line.contains("hush") || line.contains("secret-"))
                    .filteredOn(line -> line.contains(" from 127.0.0.1: "))
                    .containsExactly(
                            "queues-manage-blue from 127.0.0.1: PATCH /v1/queues/blue {paused=true, webhook} -> 200",
                            "queues-manage-red from 127.0.0.1: POST /v1/queues/red/dead/discard {name=cook} -> 200",
                            "queues-manage-red from 127.0.0.1: PUT /v1/schedules/red {cron, queue, task} -> 200",
                            "queues-manage-red from 127.0.0.1: POST /v1/imports {job=" + job.replaceAll(".*/", "")
                                    + "} -> 202");
        }
    }

    private static List<String> listed(String kind, String[] token) {
        return http.get("/v1/" + kind, token)
                .expect(200)
                .json()
                .get("items")
                .valueStream()
                .map(item -> item.path(item.has("id") ? "id" : "name").asText())
                .toList();
    }

    private static String schedule(String queue) {
        return "{'cron': '0 0 29 2 *', 'queue': '" + queue + "', 'task': {'name': 'tick'}}";
    }

    private static String row(String namespace) {
        return "[{'customer_id': '1', 'namespace': '" + namespace + "', 'data': {}}]";
    }

    private static TestHttpClient.Answer put(String path, String body, String[] token) {
        return http.put(path, body.replace('\'', '"'), token);
    }

    private static TestHttpClient.Answer post(String path, String body, String[] token) {
        return http.post(path, body.replace('\'', '"'), token);
    }
}
