package dev.tiffin.tasks.batches;

import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.TestQueue.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TaskType;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.TestBroker;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestHttpClient.Answer;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.TestTokens;
import dev.tiffin.tools.devbroker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two nodes on two clusters and one dynalite. A member's name is what its worker answers. */
class BatchesIT {
    private static EmbeddedBroker east;
    private static StoreProxy store;
    private static TestDeployment deployment;
    private static TestNode one;
    private static TestNode other;
    private static TaskClient inNode;
    private static TestQueue reports;
    private static SocketWorker reporter;

    private final String batch = Scratch.unique("b");
    private final String path = "/v1/batches/" + batch;

    @BeforeAll
    static void start() {
        east = TestBroker.start(Map.of());
        store = new StoreProxy();
        deployment = store.inFrontOf(TestDeployment.dynamo())
                .with("kafka.clusters.east.bootstrap", east.bootstrap())
                .with("tasks.drain_timeout", "1s");
        one = deployment.start(handlers -> inNode = handlers.tasks());
        other = deployment.start();
        reports = TestQueue.create(one.http(), "{'partitions':1}");
        reporter = reports.worker(100, delivery -> null);
    }

    @AfterAll
    static void stop() {
        reporter.close();
        one.close();
        other.close();
        store.close();
        east.close();
    }

    private static String nameOf(JsonNode delivery) {
        return delivery.get("name").asText();
    }

    private static String quoted(String text) {
        return text.replace('\'', '"');
    }

    private static String then(String more) {
        return quoted("{'then':{'queue':'" + reports.name() + "','name':'report'" + more + "}}");
    }

    private void open() {
        one.http().put(path, then("")).expect(200);
    }

    private Answer close(long tasks) {
        return other.http().post(path + "/close", "{\"tasks\":" + tasks + "}");
    }

    private ObjectNode member(String name, Object id) {
        return Json.object().put("name", name).put("id", id.toString()).put("batch", batch);
    }

    @CanIgnoreReturnValue
    private static Answer submit(TestQueue queue, Stream<ObjectNode> tasks) {
        ArrayNode array = Json.array().addAll(tasks.toList());
        return queue.http().post(queue.path("/tasks"), array.toString());
    }

    private static void submit(TestQueue queue, ObjectNode... tasks) {
        submit(queue, Stream.of(tasks)).expect(202);
    }

    private void awaitShown(String field, Object value) {
        eventually(() ->
                assertThat(other.http().get(path).json().get(field).asText()).isEqualTo(value.toString()));
    }

    /** Once the queue of reports is empty, any second callback would have come. */
    private void expectOneCallback(String counts) {
        awaitShown("state", "done");
        JsonNode callback = reporter.next();
        reporter.settle(callback, "done");
        reports.awaitBacklog(0);
        assertThat(reporter.held).isEmpty();
        assertThat(callback.get("parent").toString()).isEqualTo(quoted("{'batch':'" + batch + "'," + counts + "}"));
    }

    @Test
    void thePagesExampleGivesItsCallback() throws IOException {
        String page = Files.readString(Path.of("docs/reference/batches.md"));
        List<MatchResult> calls = Pattern.compile("(?m)^curl (-X PUT )?localhost:8080(\\S+)(?: -d '(.*)')?$")
                .matcher(page)
                .results()
                .toList();
        for (MatchResult call : calls) {
            String method = call.group(1) != null ? "PUT" : call.group(3) != null ? "POST" : "GET";
            byte[] body = call.group(3) == null ? null : Json.bytes(Json.parse(call.group(3)));
            assertThat(one.http().send(method, call.group(2), body).status()).isBetween(200, 202);
        }

        TestQueue mail = new TestQueue(other.http(), "mail", reports.checker());
        try (SocketWorker worker = mail.worker(10, delivery -> delivery.has("parent") ? null : "done")) {
            String shown = page.split("```json\n", 2)[1].split("```", 2)[0];
            assertThat(worker.next().get("parent")).isEqualTo(Json.parse(shown));
        }
    }

    @Test
    void membersThatAreSentTwiceCountOnceThroughAMoveAndANodeThatComesAndGoes() {
        TestQueue moving = TestQueue.create(one.http(), "{'partitions':2}");
        TestQueue staying = TestQueue.create(other.http(), "{'partitions':2}");
        open();
        close(6000).expect(200);
        store.clearCalls();
        try (SocketWorker here = moving.worker(500, BatchesIT::nameOf);
                SocketWorker there = staying.worker(500, BatchesIT::nameOf)) {
            submitRange(moving, 0, 2000);
            try (TestNode third = deployment.start()) {
                submitRange(staying.on(third.http()), 1000, 3000);
                awaitShown("done", 2970);
            }
            moving.patch("{'clusters':{'submit':{'east':1},'consume':['main','east']}}");
            submitRange(moving, 2000, 5000);
            submitRange(staying, 4000, 6000);

            expectOneCallback("'tasks':6000,'done':5940,'dead':60,'cancelled':0,'expired':0");
            moving.awaitBacklog(0);
        }
        moving.patch("{'clusters':{'submit':{'main':1},'consume':['main','east']}}");
        assertThat(store.count(call -> call.operation().equals("PutItem") && call.mentions("batch")))
                .isBetween(1L, 3000L);
    }

    private void submitRange(TestQueue queue, int from, int to) {
        for (int first = from; first < to; first += 1000) {
            submit(
                            queue,
                            IntStream.range(first, first + 1000)
                                    .mapToObj(i -> member(i % 100 == 0 ? "fail" : "done", i)
                                            .put("priority", i % 2 == 0 ? "high" : "low")
                                            .put("group", "g" + i % 7)))
                    .expect(202);
        }
    }

    @Test
    void everyWayToEndIsCountedAndAResendIsNotAnEnd() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1,'backoff':{'min':'1ms','max':'1ms'}}");
        open();
        submit(
                queue,
                member("slow", "resent").put("dedupe_key", "k"),
                member("retry", "exhausted").put("max_attempts", 2),
                member("done", "cancelled").put("track", true),
                member("done", "expired").put("expires_at", "2020-01-01T00:00:00Z"),
                member("done", "delayed").put("delay", "100ms"),
                member("done", "unnamed").without("id"));
        one.http().delete(queue.path("/tasks/cancelled")).expect(200);
        close(7).expect(200);
        try (SocketWorker worker =
                queue.worker(10, delivery -> nameOf(delivery).equals("slow") ? null : nameOf(delivery))) {
            JsonNode running = worker.next();
            submit(
                    queue,
                    member("slow", "resent").put("dedupe_key", "k"),
                    member("done", "duplicate").put("dedupe_key", "k"));
            queue.awaitBacklog(1);
            awaitShown("done", 2);
            awaitShown("cancelled", 2);
            awaitShown("dead", 1);

            worker.settle(running, "done");
            expectOneCallback("'tasks':7,'done':3,'dead':1,'cancelled':2,'expired':1");
        }
    }

    @Test
    void aRedriveCountsBeforeTheCallbackAndNotAfterIt() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        open();
        submit(queue, member("any", "early"), member("any", "late"));
        try (SocketWorker worker = queue.holdingWorker()) {
            worker.settle(worker.next(), "fail");
            worker.settle(worker.next(), "fail");
            queue.awaitDead(2);
            awaitShown("dead", 2);
            queue.post("/dead/redrive", "{'ids':['early']}").expect(200);
            worker.settle(worker.next(), "done");
            awaitShown("done", 1);
            close(2).expect(200);

            queue.post("/dead/redrive", "{'ids':['late']}").expect(200);
            worker.settle(worker.next(), "done");
            queue.awaitBacklog(0);
            expectOneCallback("'tasks':2,'done':1,'dead':1,'cancelled':0,'expired':0");
        }
    }

    @Test
    void membersOfPurgedAndDeletedQueuesAreCancelledWithNoWorker() {
        List<TestQueue> queues = Stream.generate(() -> TestQueue.create(one.http(), "{'partitions':2}"))
                .limit(3)
                .toList();
        open();
        for (int i = 0; i < 3; i++) {
            submitRange(queues.get(i), i * 1000, i * 1000 + 1000);
            submit(queues.get(i), member("fail", "delayed-" + i).put("delay", "3s"));
        }
        close(3003).expect(200);

        String before = "'before':'" + Instant.now().plusSeconds(1) + "'";
        queues.get(0).on(other.http()).post("/purge", "{" + before + "}").expect(204);
        other.http().delete(queues.get(1).path("?force=true")).expect(204);
        queues.get(2).post("/purge", "{'name':'fail'," + before + "}").expect(204);

        awaitShown("cancelled", 2013);
        try (SocketWorker worker = queues.get(2).worker()) {
            expectOneCallback("'tasks':3003,'done':990,'dead':0,'cancelled':2013,'expired':0");
        }
    }

    @Test
    void aCallbackThatIsStoredTwiceRunsOnce() {
        open();
        double submitted = reportsMetric("tiffin_task_submitted_total");
        store.inject(call -> call.operation().equals("PutItem") && isDoneHead(call)
                ? new StoreProxy.Refuse(400, "AccessDeniedException")
                : StoreProxy.Fault.NONE);
        try {
            assertThat(close(0).expect(200).json().get("state").asText()).isEqualTo("closed");
            assertThat(close(0).expect(200).json().get("state").asText()).isEqualTo("closed");
        } finally {
            store.heal();
        }

        expectOneCallback("'tasks':0,'done':0,'dead':0,'cancelled':0,'expired':0");
        assertThat(reportsMetric("tiffin_task_submitted_total")).isGreaterThanOrEqualTo(submitted + 3);
    }

    private boolean isDoneHead(StoreProxy.Call call) {
        byte[] value = Base64.getDecoder()
                .decode(Json.parse(call.body()).at("/Item/value/B").asText());
        return call.mentions("batch/" + batch)
                && Json.parse(value).get("phase").asText().equalsIgnoreCase("done");
    }

    private static double reportsMetric(String name) {
        return reports.metric(name) + reports.on(other.http()).metric(name);
    }

    @Test
    void aClusterIsNotDrainedWhileItHasEndsThatTheStoreWontTake() {
        TestQueue queue =
                TestQueue.create(one.http(), "{'partitions':1,'clusters':{'submit':{'east':1},'consume':['east']}}");
        open();
        close(1).expect(200);
        store.inject(call -> call.operation().equals("PutItem") && call.mentions("batch/" + batch)
                ? StoreProxy.Fault.THROTTLE
                : StoreProxy.Fault.NONE);
        try (SocketWorker worker = queue.worker()) {
            submit(queue, member("done", 1));
            queue.awaitBacklog(0);
            one.http().delete(queue.path("")).expect(204);
            assertThat(eastIsDrained()).isFalse();
        } finally {
            store.heal();
        }

        expectOneCallback("'tasks':1,'done':1,'dead':0,'cancelled':0,'expired':0");
        eventually(() -> assertThat(eastIsDrained()).isTrue());
    }

    private static boolean eastIsDrained() {
        return one.http().get("/v1/clusters").json().at("/items/0/drained").asBoolean();
    }

    @Test
    void callsThatRepeatSucceedAndThoseThatConflictSayWhy() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        TestHttpClient http = other.http();
        assertThat(submit(queue, Stream.of(member("done", 1))).expect(404).detail())
                .contains("there is no batch");
        close(1).expect(404);
        assertThat(http.put(path, quoted("{'then':{'name':'n'}}")).expect(400).detail())
                .contains("queue");
        for (String field : List.of("'dedupe_key':'k'", "'batch':'b'", "'debounce':{'key':'k','wait':'1s'}")) {
            http.put(path, then("," + field)).expect(400);
        }

        JsonNode opened =
                http.put(path, then(",'payload':{'a':1,'b':2}")).expect(200).json();
        assertThat(one.http().put(path, then(",'payload':{'b':2,'a':1}")).json())
                .isEqualTo(opened);
        assertThat(http.put(path, then("")).expect(409).detail()).contains("another callback");
        assertThat(submit(queue, Stream.of(member("done", 1).put("delay", "31d")))
                        .expect(409)
                        .detail())
                .contains("times out");
        try (SocketWorker worker = queue.worker()) {
            submit(queue, member("done", 1), member("done", 2));
            awaitShown("done", 2);
        }
        assertThat(close(1).expect(409).detail()).contains("2 have ended");
        close(5_000_001).expect(400);
        assertThat(close(3).expect(200).json()).isEqualTo(close(3).expect(200).json());
        assertThat(close(2).expect(409).detail()).contains("closed with 3");
        assertThat(listed("closed")).contains(batch);

        assertThat(http.delete(path).expect(200).json())
                .isEqualTo(http.delete(path).json());
        assertThat(listed("abandoned")).contains(batch);
        assertThat(listed("closed")).doesNotContain(batch);
        close(3).expect(409);
        assertThat(submit(queue.on(http), Stream.of(member("done", 3)))
                        .expect(409)
                        .detail())
                .contains("was abandoned");
    }

    private static List<String> listed(String state) {
        return one.http()
                .get("/v1/batches?state=" + state)
                .json()
                .get("items")
                .valueStream()
                .map(each -> each.get("id").asText())
                .toList();
    }

    @Test
    void theBridgeAndCodeInTheNodeMakeTheSameCalls() {
        Task<String> report =
                TaskType.of(reports.name(), "report", String.class).task("all");
        ObjectNode id = Json.object().put("id", batch);
        assertThat(inNode.openBatch(batch, report).await().state()).isEqualTo(BatchStatus.State.OPEN);
        assertThat(bridge("open", json(then(",'payload':'all'")).setAll(id))).isEqualTo("open");
        assertThatThrownBy(() -> inNode.openBatch(batch, report, Duration.ZERO).await())
                .hasMessageContaining("timeout");
        assertThat(inNode.closeBatch(batch, 0).await().state()).isEqualTo(BatchStatus.State.DONE);
        assertThat(bridge("close", json("{'tasks':0}").setAll(id))).isEqualTo("done");
        assertThat(bridge("status", id)).isEqualTo("done");
        assertThatThrownBy(() -> inNode.abandonBatch(batch).await()).hasMessageContaining("is done");
        assertThatThrownBy(() -> inNode.submit(report.withBatch(batch)).await())
                .hasMessageContaining("takes no more members");
        expectOneCallback("'tasks':0,'done':0,'dead':0,'cancelled':0,'expired':0");

        inNode.openBatch(batch + "2", report).await();
        assertThat(bridge("abandon", id.put("id", batch + "2"))).isEqualTo("abandoned");
        assertThat(inNode.batchStatus(batch + "2").await().reason()).contains("given up");
    }

    private static String bridge(String call, JsonNode body) {
        return reporter.call("tiffin.batches." + call, body).at("/body/state").asText();
    }

    @Test
    void aBatchBelongsToTheQueueOfItsCallback() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        String stranger = "tasks:submit:" + queue.name();
        String reader = "tasks:work:" + reports.name();
        String owner = stranger + " tasks:submit:" + reports.name();
        try (TestNode node = deployment
                .with("auth.tokens", TestTokens.setting(stranger, reader, owner))
                .start()) {
            TestHttpClient http = node.http();
            String member = member("done", 1).toString();
            http.put(path, then(""), TestTokens.bearer(stranger)).expect(403);
            http.put(path, then(",'then':{'queue':'elsewhere','name':'n'}"), TestTokens.bearer(owner))
                    .expect(403);
            http.put(path, then(""), TestTokens.bearer(owner)).expect(200);
            for (String scopes : List.of(stranger, reader)) {
                String[] token = TestTokens.bearer(scopes);
                boolean reads = scopes.equals(reader);
                http.post(queue.path("/tasks"), member, token).expect(403);
                http.post(path + "/close", "{\"tasks\":0}", token).expect(403);
                http.delete(path, token).expect(403);
                http.get(path, token).expect(reads ? 200 : 403);
                assertThat(http.get("/v1/batches", token).body().contains(batch))
                        .isEqualTo(reads);
            }
            http.post(queue.path("/tasks"), member, TestTokens.bearer(owner)).expect(202);
            http.delete(path, TestTokens.bearer(owner)).expect(200);
        }
    }
}
