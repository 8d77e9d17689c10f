package dev.tiffin.tasks.chains;

import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.TestQueue.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.Priority;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TaskGuaranteeChecker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.tasks.TwoNodeTasksIT;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Chains and tracked tasks on two nodes. Unless a test says otherwise, its last tasks go to the queue {@code sink}. */
class ChainsIT {
    private static final TaskType<Integer> DOUBLE = TaskType.of("java", "double", Integer.class);
    private static final TaskType<Integer> ADD = TaskType.of("java", "add", Integer.class);
    private static final Map<String, JsonNode> SUNK = new ConcurrentHashMap<>();
    private static final Map<String, Delivery<Integer>> ADDED = new ConcurrentHashMap<>();

    private static Vertx vertx;
    private static String webhookOrigin;
    private static StoreProxy store;
    private static TestNode one;
    private static TestNode other;
    private static TaskClient inNode;
    private static TestQueue sink;
    private static SocketWorker sinkWorker;

    private final List<SocketWorker> workers = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() {
        vertx = Vertx.vertx();
        // It answers with the content type and the body that the task's payload names.
        int port = vertx.createHttpServer()
                .requestHandler(request -> request.body().onSuccess(body -> {
                    JsonNode reply = Json.parse(body.getBytes()).get("payload");
                    request.response()
                            .putHeader("Content-Type", reply.get("type").asText())
                            .end(reply.get("body")
                                    .asText()
                                    .repeat(reply.path("times").asInt(1)));
                }))
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        webhookOrigin = "http://127.0.0.1:" + port;
        store = new StoreProxy();
        TestDeployment deployment = store.inFrontOf(TestDeployment.dynamo())
                .with("webhooks.allow", webhookOrigin)
                .with("limits.document", "320KiB");
        one = deployment.start(ChainsIT::registerHandlers);
        other = deployment.start();
        sink = TestQueue.create(other.http(), "sink", "{'partitions':1}", new TaskGuaranteeChecker());
        sinkWorker = sink.worker(100, delivery -> {
            SUNK.put(delivery.get("id").asText(), delivery);
            return "done";
        });
    }

    private static void registerHandlers(Handlers handlers) {
        inNode = handlers.tasks();
        handlers.handleBlocking(DOUBLE, 1, delivery -> Outcome.done(2 * delivery.payload()));
        handlers.handle(ADD, delivery -> {
            ADDED.put(delivery.id(), delivery);
            int before = delivery.parent().orElseThrow().result(Integer.class).orElseThrow();
            return Future.succeededFuture(Outcome.done(before + delivery.payload()));
        });
    }

    @AfterEach
    void closeWorkers() {
        store.heal();
        workers.forEach(SocketWorker::close);
    }

    @AfterAll
    static void stop() {
        sinkWorker.close();
        one.close();
        other.close();
        store.close();
        vertx.close().await();
    }

    private static TestQueue create(String name, String settings) {
        return TestQueue.create(one.http(), name, settings, new TaskGuaranteeChecker());
    }

    @CanIgnoreReturnValue
    private SocketWorker worker(TestQueue queue, SocketWorker.Behaviour behaviour) {
        SocketWorker worker = queue.worker(100, behaviour);
        workers.add(worker);
        return worker;
    }

    private SocketWorker holding(TestQueue queue) {
        return worker(queue, delivery -> null);
    }

    /** A task whose next tasks go to the sink, as {@code ID.then} and {@code ID.dead}. */
    private static ObjectNode chained(String id, String more) {
        return json("{'name':'cook','id':'%1$s','then':{'queue':'sink','name':'a','id':'%1$s.then'},'on_dead':{'queue':'sink','name':'b','id':'%1$s.dead'}}"
                        .formatted(id))
                .setAll(json("{" + more + "}"));
    }

    private static void submit(TestQueue queue, JsonNode... tasks) {
        queue.http()
                .post(queue.path("/tasks"), Json.array().addAll(List.of(tasks)).toString())
                .expect(202);
    }

    private static JsonNode awaitSunk(String id) {
        eventually(() -> assertThat(SUNK.keySet()).contains(id));
        return SUNK.get(id);
    }

    /** Of the ids with this prefix. Whatever the queue's tasks start is in the sink before their offsets are committed. */
    private static List<String> allSunk(TestQueue queue, String prefix) {
        queue.awaitBacklog(0);
        String last = Scratch.unique("last");
        submit(sink, json("{'name':'a'}").put("id", last));
        awaitSunk(last);
        return SUNK.keySet().stream()
                .filter(id -> id.startsWith(prefix))
                .sorted()
                .toList();
    }

    @Test
    void thePagesExampleRunsAsItSays() throws IOException {
        List<JsonNode> blocks = Pattern.compile("(?s)```json\n(.*?)```")
                .matcher(Files.readString(Path.of("docs/reference/chains.md")))
                .results()
                .map(block -> Json.parse(block.group(1)))
                .toList();
        TestQueue payments = create("payments", "{'partitions':1}");
        SocketWorker charging = holding(payments);
        SocketWorker shipping = holding(create("shipping", "{'partitions':1}").on(other.http()));
        submit(payments, blocks.get(0));

        JsonNode charge = charging.next();
        assertThat(charge.has("parent")).isFalse();
        charging.settle(charge, "done", "{\"result\":{\"receipt\":\"r-7\"}}");
        JsonNode ship = shipping.next();
        assertThat(ship.get("parent")).isEqualTo(blocks.get(1).get("parent"));
        shipping.settle(ship, "fail", "{\"error\":\"out of stock\"}");
        JsonNode refund = charging.next();
        assertThat(refund.get("name").asText()).isEqualTo("refund");
        assertThat(refund.get("parent")).isEqualTo(blocks.get(2).get("parent"));
    }

    @Test
    void anUntrackedResultAndTheTraceReachTheNextTaskFromEitherNodesPartitions() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':2,'max_attempts':4}");
        SocketWorker worker = holding(queue);
        TwoNodeTasksIT.awaitOwners(queue, 2);
        String trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
        List<ObjectNode> tasks = IntStream.range(0, 20)
                .mapToObj(i -> chained("r" + i, "'key':'k" + i + "'"))
                .toList();
        other.http()
                .post(queue.path("/tasks"), Json.array().addAll(tasks).toString(), "traceparent", trace)
                .expect(202);
        for (int i = 0; i < tasks.size(); i++) {
            JsonNode delivery = worker.next();
            assertThat(delivery.<ObjectNode>deepCopy().retain("priority", "group", "max_attempts"))
                    .isEqualTo(json("{'priority':'normal','group':null,'max_attempts':4}"));
            worker.settle(delivery, "done", "{\"result\":[1.10," + delivery.get("id") + "]}");
        }
        for (int i = 0; i < tasks.size(); i++) {
            JsonNode next = awaitSunk("r" + i + ".then");
            assertThat(next.get("parent").toString())
                    .isEqualTo("{\"id\":\"r%1$d\",\"result\":[1.10,\"r%1$d\"]}".formatted(i));
            assertThat(next.at("/headers/traceparent").asText()).isEqualTo(trace);
        }
        assertThat(Stream.of(one, other))
                .allSatisfy(node ->
                        eventually(() -> assertThat(queue.on(node.http()).metric("tiffin_task_ended_total"))
                                .isPositive()));
    }

    @Test
    void javaHandlersPassTheirResultsOn() {
        TestQueue queue = create("java", "{'partitions':2}");
        inNode.submit(DOUBLE.task(3)
                        .withId("j")
                        .withTrack(true)
                        .withThen(ADD.task(10)
                                .withThen(ADD.task(100)
                                        .withId("j.sum")
                                        .withTrack(true)
                                        .withPriority(Priority.HIGH)
                                        .withGroup("g")
                                        .withMaxAttempts(7))))
                .await();
        eventually(() -> assertThat(other.http()
                        .get(queue.path("/tasks/j.sum"))
                        .json()
                        .path("result")
                        .asInt())
                .isEqualTo(116));

        TrackedTask.Next middle = inNode.status("java", "j").await().then().orElseThrow();
        Delivery<Integer> last = ADDED.get("j.sum");
        assertThat(last.parent().orElseThrow().id()).contains(middle.id());
        assertThat(List.<Object>of(middle.queue(), last.priority(), last.group().orElseThrow(), last.maxAttempts()))
                .containsExactly("java", Priority.HIGH, "g", 7);
    }

    @Test
    void aWebhooksJsonReplyIsItsResult() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1,'webhook':{'url':'" + webhookOrigin + "'}}");
        submit(
                queue,
                chained("w-json", "'payload':{'type':'application/json; charset=utf-8','body':'[1.10]'}"),
                chained("w-text", "'payload':{'type':'text/plain','body':'1'}"),
                chained("w-bad", "'payload':{'type':'application/json','body':'OK'}"),
                chained("w-large", "'payload':{'type':'application/json','body':'1','times':400000}"));
        assertThat(awaitSunk("w-json.then").at("/parent/result").toString()).isEqualTo("[1.10]");
        assertThat(awaitSunk("w-text.then").get("parent")).isEqualTo(json("{'id':'w-text','result':null}"));
        assertThat(awaitSunk("w-bad.then").at("/parent/error").asText()).contains("invalid JSON");
        assertThat(awaitSunk("w-large.then").at("/parent/error").asText()).contains("over the limit");
    }

    @Test
    void aWebhooksReplyIsIgnoredUnlessItsTaskAsksForAResult() {
        TestQueue queue =
                TestQueue.create(one.http(), "{'partitions':1,'track':true,'webhook':{'url':'" + webhookOrigin + "'}}");
        String payload = "'payload':{'type':'application/json','body':'7'}";
        submit(
                queue,
                json("{'name':'n','id':'plain'," + payload + "}"),
                json("{'name':'n','id':'asks','track':true," + payload + "}"));
        eventually(() ->
                assertThat(List.of(queue.state("plain"), queue.state("asks"))).containsOnly("done"));
        assertThat(queue.get("/tasks/asks").get("result").asInt()).isEqualTo(7);
        assertThat(queue.get("/tasks/plain").hasNonNull("result")).isFalse();
    }

    @Test
    void onDeadFiresForEveryCause() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1,'max_attempts':2,'backoff':{'max':'0s'}}");
        SocketWorker worker = worker(queue, delivery -> delivery.get("payload").textValue());
        submit(
                queue,
                chained("d-fail", "'payload':'fail'"),
                chained("d-retry", "'payload':'retry'"),
                chained("d-late", "'timeout':'100ms'"),
                chained("d-held", ""));
        eventually(() ->
                assertThat(worker.held).anyMatch(held -> held.get("id").asText().equals("d-held")));
        eventually(
                () -> other.http().post(queue.path("/running/d-held/fail"), "").expect(204));
        queue.awaitDead(4);
        worker.close();
        submit(queue, chained("d-crash", "'max_attempts':1"));
        eventually(() -> {
            if (workers.stream().allMatch(each -> each.closed.isDone())) {
                holding(queue.on(other.http()));
            }
            workers.stream()
                    .filter(each ->
                            each.held.removeIf(held -> held.get("id").asText().equals("d-crash")))
                    .forEach(SocketWorker::close);
            assertThat(queue.items("/dead")).hasSize(5);
        });

        assertThat(allSunk(queue, "d-")).hasSize(5).allMatch(id -> id.endsWith(".dead"));
        Map.of(
                        "d-fail",
                        "the worker failed it",
                        "d-retry",
                        "the worker asked for a retry",
                        "d-late",
                        "timed out after 100ms",
                        "d-held",
                        "an operator failed it",
                        "d-crash",
                        "its worker went away while it ran")
                .forEach((id, error) -> assertThat(SUNK.get(id + ".dead").get("parent"))
                        .isEqualTo(Json.object().put("id", id).put("error", error)));
    }

    @Test
    void aTaskThatIsCancelledExpiredPurgedOrADuplicateStartsNothing() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        submit(
                queue,
                chained("x-purged", "'name':'old'"),
                chained("x-cancelled", "'track':true"),
                chained("x-expired", "'expires_at':'2020-01-01T00:00:00Z'"),
                chained("x-first", "'dedupe_key':'k','key':'k'"),
                chained("x-duplicate", "'dedupe_key':'k','key':'k'"),
                chained("x-running", "'track':true"));
        other.http().delete(queue.path("/tasks/x-cancelled")).expect(200);
        queue.post("/purge", "{'name':'old','before':'" + Instant.now().plusSeconds(1) + "'}")
                .expect(204);
        queue.on(other.http()).get("");
        SocketWorker worker =
                worker(queue, delivery -> delivery.get("id").asText().equals("x-running") ? null : "done");
        JsonNode running = worker.next();

        // The handler ends before the owner hears of the cancel.
        store.inject(call -> call.operation().equals("Query") && call.mentions("signals")
                ? StoreProxy.Fault.ERROR
                : StoreProxy.Fault.NONE);
        other.http().delete(queue.path("/tasks/x-running")).expect(200);
        worker.settle(running, "done");
        assertThat(allSunk(queue, "x-")).containsExactly("x-first.then");
        assertThat(queue.state("x-running")).isEqualTo("cancelled");
    }

    @Test
    void aMissingOrFullQueueDelaysItsTasksAndHoldsNoKey() {
        TestQueue first = TestQueue.create(one.http(), "{'partitions':1}");
        worker(first, delivery -> "done");
        String missing = Scratch.unique("late");
        submit(
                first,
                IntStream.range(0, 30)
                        .mapToObj(i -> json("{'name':'a','key':'k','then':{'queue':'" + missing + "','name':'b','id':'p"
                                + i + "'}}"))
                        .toArray(JsonNode[]::new));
        first.awaitBacklog(0);
        TestQueue late = new TestQueue(other.http(), missing, new TaskGuaranteeChecker());
        eventually(() -> assertThat(late.metric("tiffin_task_parked")).isEqualTo(30));
        one.http().delete(first.path("")).expect(204);

        create(missing, "{'partitions':1,'max_backlog':10}");
        eventually(() -> assertThat(late.metric("tiffin_task_parked")).isBetween(1.0, 20.0));
        List<String> ran = new CopyOnWriteArrayList<>();
        worker(late, delivery -> {
            ran.add(delivery.get("id").asText());
            return "done";
        });
        eventually(() -> assertThat(ran)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 30).mapToObj(i -> "p" + i).toList()));
        eventually(() -> assertThat(late.metric("tiffin_task_parked")).isZero());
    }

    @Test
    void theLargestChainAndResultSurviveADeadLetterAndItsRedrive() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        SocketWorker worker = holding(queue.on(other.http()));
        String largest = "x".repeat((320 << 10) - 2);
        ObjectNode second = chained("big", "'priority':'high'").put("payload", "y".repeat(63 << 10));
        second.withObjectProperty("then").put("payload", largest);
        submit(queue, json("{'name':'a','id':'head'}").put("payload", largest).set("then", second));
        worker.settle(
                worker.next(), "done", Json.object().put("result", largest).toString());
        worker.settle(worker.next(), "fail");

        JsonNode letter = queue.awaitDead(1).get(0);
        assertThat(letter.get("priority").asText()).isEqualTo("high");
        assertThat(Stream.of("/parent/result", "/then/payload")
                        .map(at -> letter.at(at).asText().equals(largest)))
                .containsOnly(true);
        assertThat(queue.countOf("/dead/redrive", "{'all':true}")).isOne();
        JsonNode again = worker.next();
        assertThat(again.at("/parent/result").asText().equals(largest)).isTrue();
        assertThat(again.get("payload").asText()).hasSize(63 << 10);
        worker.settle(again, "done", Json.object().put("result", largest).toString());

        assertThat(allSunk(queue, "big")).containsExactly("big.dead", "big.then");
        assertThat(SUNK.get("big.then").at("/parent/result").asText().equals(largest))
                .isTrue();
    }

    @Test
    void oneTaskOfAnUntrackedQueueIsTrackedThroughARetryAndARedriveAndItsNextTaskIsThereWhenItEnds() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        TestQueue elsewhere = queue.on(other.http());
        submit(
                queue,
                json("{'name':'a','id':'plain','delay':'1h'}"),
                json("{'name':'a','id':'t','track':true,'group':'g','then':{'name':'b','track':true,'delay':'1h'}}"));
        other.http().get(queue.path("/tasks/plain")).expect(404);
        assertThat(elsewhere.get("/tasks/t").get("group").asText()).isEqualTo("g");
        SocketWorker worker = holding(queue);
        worker.settle(worker.next(), "retry", "{\"delay\":\"10ms\"}");
        worker.settle(worker.next(), "fail");
        assertThat(elsewhere.get("/tasks/t?wait=60s").get("state").asText()).isEqualTo("dead");
        queue.awaitDead(1);
        queue.countOf("/dead/redrive", "{'all':true}");
        JsonNode redriven = worker.next();

        CompletableFuture<TestHttpClient.Answer> waiting =
                other.http().sendAsync("GET", queue.path("/tasks/t?wait=60s"), new byte[0]);
        worker.settle(redriven, "done", "{\"result\":5}");
        JsonNode status = waiting.join().expect(200).json();
        assertThat(status.get("result").asInt()).isEqualTo(5);
        assertThat(elsewhere.state(status.at("/then/id").asText())).isEqualTo("scheduled");
    }

    @Test
    void eachTickOfAScheduleHasItsOwnChain() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        ObjectNode schedule = json("{'cron':'* * * * * *','task':{'name':'tick','then':{'name':'tock','id':'same'}}}")
                .put("queue", queue.name());
        assertThat(one.http()
                        .put("/v1/schedules/ticks", schedule.toString())
                        .expect(400)
                        .detail())
                .contains("/task/then/id");
        schedule.withObject("/task/then").remove("id");
        List<JsonNode> tocks = new CopyOnWriteArrayList<>();
        worker(queue, delivery -> {
            if (delivery.has("parent")) {
                tocks.add(delivery);
            }
            return "done";
        });
        one.http().put("/v1/schedules/ticks", schedule.toString()).expect(200);
        eventually(() -> assertThat(tocks).hasSizeGreaterThan(1));
        one.http().delete("/v1/schedules/ticks").expect(204);
        assertThat(tocks).extracting(tock -> tock.get("id")).doesNotHaveDuplicates();
        assertThat(tocks).allMatch(tock -> tock.at("/parent/id").asText().startsWith("ticks@"));
    }

    @Test
    void aPriorityMakesItsQueueReadAheadOnceTheStoreIsBackAndLeavesItsETag() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        String etag = one.http().get(queue.path("")).header("ETag");
        store.inject(call -> StoreProxy.Fault.ERROR);
        submit(queue, json("{'name':'a','priority':'high'}"));

        store.clearCalls();
        store.heal();
        eventually(() -> assertThat(store.answered(call -> storesReadsAhead(call, queue)))
                .isPositive());
        assertThat(other.http().get(queue.path("")).header("ETag")).isEqualTo(etag);
        store.clearCalls();
        other.http()
                .patch(queue.path(""), "{\"max_attempts\":3}", "If-Match", etag)
                .expect(200);
        assertThat(store.count(call -> storesReadsAhead(call, queue)))
                .as("writes that keep it")
                .isPositive();
    }

    private static boolean storesReadsAhead(StoreProxy.Call call, TestQueue queue) {
        return call.operation().equals("PutItem")
                && call.mentions("settings/queues")
                && call.mentions(queue.name())
                && new String(
                                Base64.getDecoder()
                                        .decode(Json.parse(call.body())
                                                .at("/Item/value/B")
                                                .asText()),
                                UTF_8)
                        .contains("\"reads_ahead\":true");
    }
}
