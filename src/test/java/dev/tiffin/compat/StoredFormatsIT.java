package dev.tiffin.compat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.documents.model.PackedWriteHistory;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.documents.model.WriteStamp;
import dev.tiffin.platform.json.Json;
import dev.tiffin.server.NodeRole;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestBroker;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.TopicExistsException;
import org.junit.jupiter.api.Test;

/** A node must serve what the first release stored, and must leave alone what a later one did. */
class StoredFormatsIT {
    private static final String CUSTOMER = """
            {'namespaces': {'carts': {'data': [1], 'version': 1, 'updated_at': '2026-12-26T10:47:16.262877524Z'},
                            'prefs': {'data': {'orders': 1}, 'version': 1}}}""";

    /** Parts of each reply. */
    private static final Map<String, String> REPLIES = Map.ofEntries(
            Map.entry("/v1/customers/42/metadata", CUSTOMER),
            Map.entry("/v1/customers/7/metadata/prefs", "{'diet': 'jain'}"),
            Map.entry("/v1/namespaces/prefs", """
                    {'version': 2, 'owner': 'growth', 'self_access': 'read', 'on_change': [{'queue': 'hooks', 'name': 'seen'}]}"""),
            Map.entry("/v1/namespaces/prefs/versions/1", "{'schema': {'required': ['diet']}}"),
            Map.entry("/v1/namespaces/carts", "{'ttl': '30000d'}"),
            Map.entry("/v1/queues/orders", """
                    {'owner': 'shop', 'partitions': 1, 'timeout': '5m', 'max_attempts': 3, 'backoff': {'min': '2s', 'max': '1m'},
                     'rate_limit': 12.5, 'names': {'bake': {'paused': true, 'rate_limit': 2}}, 'track': true}"""),
            Map.entry(
                    "/v1/queues/hooks",
                    "{'paused': true, 'webhook': {'url': 'http://127.0.0.1:1/run', 'concurrency': 2}}"),
            Map.entry("/v1/queues/orders/tasks/cooked", "{'state': 'done', 'attempts': 1, 'result': {'spice': 2}}"),
            Map.entry(
                    "/v1/queues/orders/dead",
                    "{'items': [{'id': 'burnt', 'key': 'k', 'headers': {'a': 'b'}, 'error': 'too hot'}]}"),
            Map.entry("/v1/queues/hooks/dead", "{'items': [{'id': 'burnt', 'payload': 'in parts'}]}"),
            Map.entry("/v1/settings/changes", "{'submit': {'main': 7}}"),
            Map.entry("/v1/schedules/tick", """
                    {'task': {'name': 'tick', 'payload': 1}, 'last_at': '2026-12-26T10:47:31Z', 'next_at': '2099-12-31T18:30:00Z'}"""),
            Map.entry("/v1/routing", "{'rules': [{'match': 'shop.*', 'percent': 25}]}"),
            Map.entry("/v1/settings/imports", "{'rows_per_second': 500, 'paused': true}"),
            Map.entry("/v1/imports/nightly", "{'state': 'done', 'rows': 2, 'written': 1, 'rejected': 1}"),
            Map.entry("/v1/imports/nightly/rejects", "{'items': [{'row': 2, 'customer_id': '8'}]}"));

    private static final String CHANGES = """
            PUT /v1/customers/42/metadata/prefs {}
            DELETE /v1/customers/42
            PUT /v1/namespaces/carts {'owner':'other','schema':{}}
            DELETE /v1/namespaces/carts
            PATCH /v1/queues/orders {'paused':true}
            DELETE /v1/queues/orders?force=true
            DELETE /v1/queues/orders/tasks/cooked
            POST /v1/queues/orders/dead/discard {'all':true}
            DELETE /v1/schedules/tick
            GET /v1/schedules/tick
            PUT /v1/routing {'rules':[]}
            PUT /v1/settings/imports {'paused':false}
            PUT /v1/verticles/reader {'instances':1}
            DELETE /v1/imports/nightly
            """;

    @Test
    void sqliteIsReadAndWhatIsNewerInItIsRefusedAndKept() throws Exception {
        try (FirstReleaseStore store = new FirstReleaseStore();
                TestNode node = api(store.inSqlite())) {
            serves(node.http());
            heedsTheCopiedCommitAndTheClaim(store.inSqlite(), node.http());

            store.run("""
                    UPDATE documents SET format = 2;
                    UPDATE state SET value = CAST(replace(value, '{"format":1,', '{"format":2,"more":1,') AS BLOB), version = version + 1;
                    UPDATE state SET value = CAST(char(2) || substr(CAST(value AS TEXT), 2) AS BLOB) WHERE part LIKE 'imports%';""");
            String newer = "SELECT * FROM state WHERE instr(value, '\"more\"') OR part LIKE 'imports%' ORDER BY 1, 2";
            var before = List.of(store.rows(newer), store.rows("SELECT * FROM documents"));
            assertThat(CHANGES.lines()).allSatisfy(line -> {
                String[] words = (line.replace('\'', '"') + " ").split(" ", -1);
                TestHttpClient.Answer answer = node.http().send(words[0], words[1], words[2].getBytes(UTF_8));
                assertThat(answer.expect(503).detail()).contains("newer");
            });
            assertThat(List.of(store.rows(newer), store.rows("SELECT * FROM documents WHERE format = 2")))
                    .isEqualTo(before);
            // An erasure begins with the tombstone of the whole customer, and only then meets the newer document.
            assertThat(store.rows("SELECT customer_id || namespace AS item FROM documents WHERE format != 2"))
                    .extracting(row -> row.get("item").s())
                    .containsExactly("42*");
        }
    }

    @Test
    void dynamoDbIsRead() throws Exception {
        try (FirstReleaseStore store = new FirstReleaseStore();
                TestNode node = api(store.inDynamo())) {
            serves(node.http());
        }
    }

    @Test
    void theFallbackCopyIsRead() throws IOException {
        Path copy = Scratch.folder("copy");
        FileUtils.copyDirectory(FirstReleaseStore.FOLDER.resolve("fallback").toFile(), copy.toFile());
        Map<String, String> settings =
                Map.of("http.port", "0", "fallback.type", "directory", "fallback.directory.path", copy.toString());
        try (TestNode node = new TestDeployment(settings).startFallback()) {
            assertHolds(node.http().get("/v1/customers/42/metadata").expect(200).json(), CUSTOMER);
            node.http().get("/v1/customers/gone/metadata/prefs").expect(404);
            // Only a manifest that says that the copy is complete allows this.
            node.http().get("/v1/customers/unknown/metadata/prefs").expect(404);
        }
    }

    @Test
    void anItemsHistoryIsReadAndWrittenAsItWas() throws Exception {
        try (FirstReleaseStore store = new FirstReleaseStore()) {
            List<PackedWriteHistory> all = new ArrayList<>();
            for (var row : store.rows("SELECT history FROM documents ORDER BY customer_id, namespace")) {
                byte[] packed = row.get("history").b().asByteArray();
                PackedWriteHistory history = PackedWriteHistory.unpack(packed);
                assertThat(PackedWriteHistory.pack(new StoredDocument(
                                "", "", history.toState(1, 1, 1, null, null, false), history.writeIds())))
                        .isEqualTo(packed);
                all.add(history);
            }
            assertThat(all.get(0).announcedExpiry()).isEqualTo("2109-02-14T10:47:16.262Z");
            assertThat(all.get(1).receipts().toString())
                    .contains("key=" + 0x33418B1F2BF93D5BL, "updatedAt=2026-12-26T10:47:14.420312030Z");
            assertThat(all.get(2).latest())
                    .isEqualTo(new WriteStamp(Instant.parse("2026-03-01T00:00:00Z"), "01a2b1f6490473f6cba5", 1));
        }
    }

    private static TestNode api(TestDeployment deployment) {
        return new TestNode(deployment.with("limits.write_timeout", "30s"), Set.of(NodeRole.API), List.of());
    }

    private static void serves(TestHttpClient http) {
        assertThat(REPLIES)
                .allSatisfy(
                        (path, part) -> assertHolds(http.get(path).expect(200).json(), part));
        assertThat(http.metric("tiffin_verticle_instances", "reader")).isEqualTo(3);
        http.get("/v1/customers/gone/metadata/prefs").expect(404);
        assertHolds(
                http.post("/v1/customers/42/metadata/prefs/increment", "{\"/orders\": 1}")
                        .expect(200)
                        .json(),
                "{'version': 2}");
        String other = "[{\"customer_id\": 9, \"data\": {}}]";
        assertThat(http.post("/v1/imports?namespace=prefs&job=nightly&first_row=1", other)
                        .expect(409)
                        .detail())
                .contains("row 1");
    }

    /** The commit is at offset 2, and the task "cooked" has claimed the key. */
    private static void heedsTheCopiedCommitAndTheClaim(TestDeployment deployment, TestHttpClient http)
            throws Exception {
        String topic = deployment.settings().get("kafka.prefix") + ".queue.orders.8229e3f7";
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", TestBroker.bootstrap()))) {
            admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
        } catch (ExecutionException e) {
            // On a slow machine the node's audit has already found it missing.
            assertThat(e).hasCauseInstanceOf(TopicExistsException.class);
        }
        http.post("/v1/queues/orders/tasks", """
                [{"name": "cook", "id": "0"}, {"name": "cook", "id": "1"}, {"name": "cook", "id": "2", "dedupe_key": "once"}]""").expect(202);
        HandlerModule cook = handlers -> handlers.handle(
                TaskType.of("orders", "cook", Object.class), delivery -> Future.succeededFuture(Outcome.done()));
        try (TestNode unused = deployment.start(cook)) {
            TestQueue.eventually(() ->
                    assertThat(http.get("/v1/queues/orders/tasks/2").body()).contains("a duplicate of task 'cooked'"));
        }
        assertHolds(http.get("/v1/queues/orders/tasks/0").json(), "{'state': 'queued'}");
    }

    private static void assertHolds(JsonNode actual, String part) {
        assertHolds(actual, Json.parse(part.replace('\'', '"')));
    }

    private static void assertHolds(JsonNode actual, JsonNode part) {
        if (part.isValueNode()) {
            assertThat(actual).isEqualTo(part);
        }
        part.forEachEntry((name, value) -> assertHolds(actual.path(name), value));
        for (int i = 0; part.isArray() && i < part.size(); i++) {
            assertHolds(actual.path(i), part.get(i));
        }
    }
}
