package dev.tiffin.tasks.finding;

import static dev.tiffin.tasks.TestQueue.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.WaitingTask;
import dev.tiffin.server.NodeRole;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TaskGuaranteeChecker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.TestBroker;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient.Answer;
import dev.tiffin.testing.TestNode;
import dev.tiffin.tools.devbroker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Listing, cancelling and running now, on an api node and a worker node, with two clusters and dynalite. */
class FindingIT {
    private static final AtomicReference<TaskClient> IN_NODE = new AtomicReference<>();

    private static StoreProxy store;
    private static EmbeddedBroker east;
    private static TestDeployment fleet;
    private static TestNode api;
    private static TestNode worker;

    @BeforeAll
    static void start() {
        store = new StoreProxy();
        east = TestBroker.start(Map.of());
        fleet = store.inFrontOf(TestDeployment.dynamo())
                .with("kafka.clusters.east.bootstrap", east.bootstrap())
                .with("limits.write_timeout", "30s");
        api = new TestNode(fleet, EnumSet.of(NodeRole.API), List.of());
        worker = startWorkerNode();
    }

    private static TestNode startWorkerNode() {
        return new TestNode(fleet, EnumSet.of(NodeRole.WORKER), List.of(handlers -> IN_NODE.set(handlers.tasks())));
    }

    @AfterEach
    void healStore() {
        store.heal();
    }

    @AfterAll
    static void stop() {
        worker.close();
        api.close();
        east.close();
        store.close();
    }

    private static TestQueue queue(String settings) {
        return TestQueue.create(api.http(), settings);
    }

    private static List<JsonNode> list(TestQueue queue, String query) {
        List<JsonNode> items = new ArrayList<>();
        String cursor = "";
        while (cursor != null) {
            JsonNode page = queue.get("/tasks?state=" + query + cursor);
            page.get("items").forEach(items::add);
            cursor = page.get("next").isNull()
                    ? null
                    : "&cursor=" + page.get("next").asText();
        }
        return items;
    }

    private static List<String> ids(List<JsonNode> items) {
        return items.stream().map(item -> item.get("id").asText()).toList();
    }

    private static void post(TestQueue queue, String... tasks) {
        queue.post("/tasks", "[" + String.join(",", tasks) + "]").expect(202);
    }

    private static Answer cancel(TestQueue queue, String idAndQuery) {
        return queue.http().delete(queue.path("/tasks/" + idAndQuery));
    }

    private static void awaitDelayed(TestQueue queue, long count) {
        eventually(() -> assertThat(queue.stats().get("delayed").asLong(-1)).isEqualTo(count));
    }

    /** It returns once a node has finished the task. */
    private static void awaitDropped(TestQueue queue, int cancelled) {
        eventually(() -> assertThat(queue.on(worker.http()).metric("tiffin_task_ended_total", "state=\"cancelled\""))
                .isEqualTo(cancelled));
    }

    @Test
    void thePagesExamplesRun() throws IOException {
        String script = Pattern.compile("```sh\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("docs/how-to/find-a-task.md")))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining())
                .replace("localhost:8080", api.http().url())
                .replace("curl ", "curl -sS --fail-with-body -w '\\n' ");

        List<String> replies;
        try (ChildProcess shell =
                ChildProcess.start(Map.of(), List.of("bash", "-ec", script)).finish()) {
            assertThat(shell.exitCode()).as(shell.out()).isZero();
            replies = shell.out().lines().toList();
        }

        assertThat(replies.get(2)).contains("order-123").doesNotContain("order-124");
        assertThat(replies.get(3)).contains("order-124").doesNotContain("order-123");
        assertThat(replies.get(4)).contains("\"state\":\"cancelled\"");
        TestQueue reminders = new TestQueue(worker.http(), "reminders", new TaskGuaranteeChecker());
        assertThat(list(reminders, "scheduled")).isEmpty();
        assertThat(ids(list(reminders, "queued"))).containsExactly("order-124");
    }

    @Test
    void everyNodeListsTheTasksOfBothClustersByEachFilter() {
        TestQueue queue =
                queue("{'partitions': 3, 'clusters': {'submit': {'main': 1, 'east': 1}, 'consume': ['main', 'east']}}");
        post(queue("{'partitions': 1}"), "{'name': 'cook', 'id': 'another-queues', 'delay': '1h'}");
        String task = "{'name': 'n%d', 'id': '%s', 'key': 'k%d', 'group': 'g%d', 'payload': [0.10]%s}";
        for (int i = 0; i < 30; i++) {
            post(
                    queue,
                    task.formatted(i % 2, "now" + i, i % 10, i % 3, ""),
                    task.formatted(i % 2, "later" + i, i % 10, i % 3, ", 'delay': '%dh'".formatted(1 + 10 * i)));
        }
        Instant now = Instant.now();

        for (TestQueue node : List.of(queue, queue.on(worker.http()))) {
            assertThat(ids(list(node, "queued&limit=7"))).hasSize(30).doesNotHaveDuplicates();
            assertThat(ids(list(node, "scheduled&limit=7"))).hasSize(30).doesNotHaveDuplicates();
            assertThat(ids(list(node, "queued&key=k3&group=g1&name=n1"))).containsExactly("now13");
        }
        String tomorrow = "&due_after=%s&due_before=%s".formatted(now.plusSeconds(86_400), now.plusSeconds(172_800));
        assertThat(ids(list(queue, "scheduled" + tomorrow))).containsExactlyInAnyOrder("later3", "later4");
        assertThat(list(queue, "scheduled&id=later7").toString())
                .contains("\"payload\":[0.10]", "\"state\":\"scheduled\"", "\"group\":\"g1\"", "\"key\":\"k7\"");

        queue.post("/purge", "{'name': 'n0', 'before': '%s'}".formatted(Instant.now()))
                .expect(204);
        assertThat(list(queue, "queued")).hasSize(15);
        assertThat(list(queue.on(worker.http()), "scheduled")).hasSize(15);
    }

    @Test
    void badRequestsSayWhatIsWrong() {
        TestQueue queue = queue("{'partitions': 1}");
        Map.of(
                        "", "state is required",
                        "?state=done", "must be one of queued, scheduled",
                        "?state=queued&due_before=soon", "RFC 3339",
                        "?state=queued&due_before=2030-01-01T00:00:00Z&due_after=2031-01-01T00:00:00Z", "no task could",
                        "?state=queued&due_before=2030-01-01T00:00:00+05:30", "write + as %2B",
                        "?state=queued&cursor=AAAA", "the cursor is not one")
                .forEach((query, detail) -> assertThat(api.http()
                                .get(queue.path("/tasks" + query))
                                .expect(400)
                                .detail())
                        .contains(detail));
        assertThat(cancel(queue, "a?ref=main:0:1").expect(400).detail()).contains("is not one that a list");
        assertThat(queue.post("/tasks/a/run", "").expect(404).detail()).contains("has no waiting task 'a'");
    }

    @Test
    void tasksThatStepThroughTheTiersAreAllListed() {
        TestQueue queue = queue("{'partitions': 1}");
        Instant due = Instant.now().plusSeconds(16);
        post(
                queue,
                IntStream.range(0, 60)
                        .mapToObj(i -> "{'name': 'cook', 'id': 't%d', 'run_at': '%s'}".formatted(i, due))
                        .toArray(String[]::new));
        JsonNode first = queue.get("/tasks?state=scheduled&limit=20");
        JsonNode before = first.at("/items/0");
        String query = "scheduled&id=" + before.get("id").asText();
        eventually(() ->
                assertThat(list(queue, query)).noneMatch(item -> item.get("ref").equals(before.get("ref"))));

        List<JsonNode> seen = new ArrayList<>(first.get("items").valueStream().toList());
        for (JsonNode page = first; !page.get("next").isNull(); ) {
            page = queue.get(
                    "/tasks?state=scheduled&limit=20&cursor=" + page.get("next").asText());
            page.get("items").forEach(seen::add);
        }
        // On a slow machine some have fallen due by now.
        seen.addAll(list(queue, "queued"));
        assertThat(ids(seen).stream().distinct()).hasSize(60);
        cancel(queue, before.get("id").asText() + "?ref=" + before.get("ref").asText())
                .expect(200);
    }

    @Test
    void aCancelHoldsThroughARestartAndLeavesOtherSubmitsOfTheIdAlone() {
        TestQueue queue = queue("{'partitions': 1}");
        post(
                queue,
                "{'name': 'cook', 'id': 'twin', 'payload': 1}",
                "{'name': 'cook', 'id': 'twin', 'payload': 2}",
                "{'name': 'cook', 'id': 'both'}",
                "{'name': 'cook', 'id': 'both', 'delay': '2s'}",
                "{'name': 'cook', 'id': 'far', 'delay': '24h'}",
                "{'name': 'cook', 'id': 'tracked', 'delay': '24h', 'track': true}");
        String ref = list(queue, "queued&id=twin").get(0).get("ref").asText();

        for (String target : List.of("twin?ref=" + ref, "twin?ref=" + ref, "both", "far", "tracked")) {
            assertThat(cancel(queue, target).expect(200).json().get("state").asText())
                    .isEqualTo("cancelled");
        }
        post(queue, "{'name': 'cook', 'id': 'both', 'payload': 3}");

        assertThat(list(queue, "scheduled")).isEmpty();
        assertThat(ids(list(queue.on(worker.http()), "queued"))).containsExactly("twin", "both");
        assertThat(queue.post("/tasks/far/run", "").expect(409).detail()).contains("cancelled");
        awaitDelayed(queue, 0);

        worker.close();
        worker = startWorkerNode();
        try (SocketWorker cook = queue.on(worker.http()).holdingWorker()) {
            for (int payload : List.of(2, 3)) {
                JsonNode delivery = cook.next();
                assertThat(delivery.get("payload").asInt()).isEqualTo(payload);
                cook.settle(delivery, "done");
            }
            awaitDropped(queue, 3);
            queue.awaitBacklog(0);
            assertThat(cook.held).isEmpty();
        }
        eventually(() -> cancel(queue, "twin").expect(404));
    }

    @Test
    void anOldStatusOfAnIdDoesNotHideItsUntrackedTask() {
        TestQueue queue = queue("{'partitions': 1}");
        post(queue, "{'name': 'cook', 'id': 'again', 'delay': '24h', 'track': true}");
        cancel(queue, "again").expect(200);
        post(queue, "{'name': 'cook', 'id': 'again', 'delay': '24h'}");

        cancel(queue, "again").expect(200);

        assertThat(list(queue, "scheduled")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCancelledTaskThatIsSupersededDoesNotHideItsSuccessorFromTheCount(boolean track) {
        TestQueue queue = queue("{'partitions': 1, 'track': " + track + "}");
        String task = "{'name': 'cook', 'id': '%s', 'debounce': {'key': 'k', 'wait': '1h'}}";
        post(queue, task.formatted("first"));
        cancel(queue, "first").expect(200);
        post(queue, task.formatted("second"), "{'name': 'cook', 'delay': '1h'}");

        eventually(() -> assertThat(queue.stats().get("delayed").asLong()).isGreaterThanOrEqualTo(2));
    }

    @Test
    void aTaskThatANodeHasInMemoryNeverStartsAfterItsCancelAndARunningOneIsStopped() {
        TestQueue queue = queue("{'partitions': 1}");
        try (SocketWorker cook = queue.on(worker.http()).worker(1, delivery -> null)) {
            post(queue, "{'name': 'cook', 'id': 'a', 'group': 'g'}");
            JsonNode first = cook.next();
            post(queue, "{'name': 'cook', 'id': 'b'}", "{'name': 'cook', 'id': 'c'}");
            eventually(() -> assertThat(ids(list(queue, "queued"))).containsExactly("b", "c"));
            assertThat(ids(queue.items("/running?group=g&name=cook&due_before=2999-01-01T00:00:00Z")))
                    .containsExactly("a");
            assertThat(queue.items("/running?id=b")).isEmpty();
            assertThat(store.count(call -> call.mentions("withdrawals/" + queue.name())))
                    .isZero();

            // With no signal, only the check before each start can catch it.
            store.inject(call -> call.operation().equals("Query") && call.mentions("\"signals\"")
                    ? new StoreProxy.Refuse(400, "ValidationException")
                    : StoreProxy.Fault.NONE);
            cancel(queue, "b").expect(200);
            cook.settle(first, "done");
            assertThat(cook.next().get("id").asText()).isEqualTo("c");

            store.heal();
            cancel(queue, "c").expect(200);
            eventually(() -> assertThat(cook.stops).hasSize(1));
            awaitDropped(queue, 2);
            queue.awaitBacklog(0);
        }
    }

    @Test
    void runNowRunsATaskOnceHoweverManyAskAndItsOriginalEndsUnseen() {
        TestQueue queue = queue("{'partitions': 1, 'track': true}");
        post(queue, "{'name': 'cook', 'id': 'a', 'delay': '12s'}", "{'name': 'cook', 'id': 'last', 'delay': '13s'}");

        List<CompletableFuture<Answer>> calls = List.of(api, worker, api, worker).stream()
                .map(node -> node.http().sendAsync("POST", queue.path("/tasks/a/run"), new byte[0]))
                .toList();

        assertThat(calls.stream().map(call -> call.join().status()))
                .contains(200)
                .isSubsetOf(200, 409);
        try (SocketWorker cook = queue.on(worker.http()).holdingWorker()) {
            for (String id : List.of("a", "last")) {
                JsonNode delivery = cook.next();
                assertThat(delivery.get("id").asText()).isEqualTo(id);
                cook.settle(delivery, "done");
            }
            queue.awaitBacklog(0);
            assertThat(cook.held).isEmpty();
        }
        assertThat(queue.state("a")).isEqualTo("done");
        awaitDropped(queue, 0);
    }

    @Test
    void aFailureBetweenRunNowsTwoWritesLosesNoRun() {
        TestQueue queue = queue("{'partitions': 1}");
        post(queue, "{'name': 'cook', 'id': 'a', 'delay': '24h'}");
        store.inject(call -> !call.operation().equals("Query") && call.mentions("withdrawals/" + queue.name())
                ? new StoreProxy.Refuse(400, "ValidationException")
                : StoreProxy.Fault.NONE);

        assertThat(queue.post("/tasks/a/run", "")
                        .expect(503)
                        .json()
                        .get("outcome")
                        .asText())
                .isEqualTo("unknown");
        assertThat(cancel(queue, "a").status()).isGreaterThanOrEqualTo(500);
        assertThat(ids(list(queue, "queued"))).containsExactly("a");
        assertThat(ids(list(queue, "scheduled"))).containsExactly("a");

        store.heal();
        cancel(queue, "a").expect(200);
        assertThat(list(queue, "queued")).isEmpty();
        assertThat(list(queue, "scheduled")).isEmpty();
    }

    @Test
    void aBatchHearsAtOnceOfACancelledMemberAndOnlyOnceOfOneThatIsRunNow() {
        TestQueue queue = queue("{'partitions': 1}");
        String batch = "/v1/batches/" + queue.name();
        String callback = "{'then': {'queue': '%s', 'name': 'report'}}".formatted(queue.name());
        api.http().put(batch, TestQueue.json(callback).toString()).expect(200);
        String member = "{'name': 'cook', 'id': '%s', 'batch': '" + queue.name() + "', %s}";
        post(
                queue,
                member.formatted("queued", "'key': 'k'"),
                member.formatted("far", "'delay': '24h'"),
                member.formatted("tracked", "'delay': '24h', 'track': true"),
                member.formatted("early", "'delay': '24h'"));
        api.http().post(batch + "/close", "{\"tasks\": 4}").expect(200);

        List.of("queued", "far", "tracked").forEach(id -> cancel(queue, id).expect(200));
        queue.post("/tasks/early/run", "").expect(200);

        try (SocketWorker cook = queue.on(worker.http()).holdingWorker()) {
            JsonNode early = cook.next();
            assertThat(early.get("id").asText()).isEqualTo("early");
            cook.settle(early, "done");
            assertThat(cook.next().get("parent").toString()).contains("\"done\":1", "\"cancelled\":3");
        }
        awaitDelayed(queue, 0);
    }

    @Test
    void theLastTaskOfABurstIsListedAndCanBeCancelledAndACancelFreesADedupeKey() {
        TestQueue queue = queue("{'partitions': 1, 'backoff': {'min': '1h', 'max': '1h'}}");
        String debounced = "{'name': 'cook', 'id': '%s', 'debounce': {'key': 'k', 'wait': '1h'}}";
        post(queue, debounced.formatted("first"), debounced.formatted("last"));
        assertThat(ids(list(queue, "scheduled"))).containsExactly("last");
        assertThat(queue.post("/tasks/last/run", "").expect(400).detail()).contains("debounce");
        cancel(queue, "last").expect(200);
        assertThat(list(queue, "scheduled")).isEmpty();

        String unique = "{'name': 'cook', 'id': '%s', 'dedupe_key': 'k', 'dedupe_until': 'ended'}";
        try (SocketWorker cook = queue.on(worker.http()).holdingWorker()) {
            post(queue, unique.formatted("holder"));
            cook.settle(cook.next(), "retry");
            eventually(() -> assertThat(ids(list(queue, "scheduled"))).containsExactly("holder"));
            cancel(queue, "holder").expect(200);
            post(queue, unique.formatted("next"));
            assertThat(cook.next().get("id").asText()).isEqualTo("next");
        }
    }

    @Test
    void retriesAreFoundAndRunNowInTheTiersAndInPlaceOverTheBridgeAndInJava() {
        TestQueue queue = queue("{'partitions': 1, 'backoff': {'min': '1h', 'max': '1h'}}");
        post(queue, "{'name': 'cook', 'id': 'free', 'payload': 'soup'}", "{'name': 'cook', 'id': 'keyed', 'key': 'k'}");
        try (SocketWorker cook = queue.on(worker.http()).holdingWorker()) {
            cook.settle(cook.next(), "retry", "{\"error\": \"no gas\"}");
            cook.settle(cook.next(), "retry", "{\"error\": \"no gas\"}");
            String later = Instant.now().plus(Duration.ofMinutes(5)).toString();
            eventually(() ->
                    assertThat(ids(list(queue, "queued&due_after=" + later))).containsExactly("keyed"));
            eventually(() -> assertThat(ids(list(queue, "scheduled"))).containsExactly("free"));

            WaitingTask free = IN_NODE.get()
                    .list(TaskQuery.scheduled(queue.name()).name("cook"))
                    .await()
                    .items()
                    .get(0);
            assertThat(free.error()).contains("no gas");
            assertThat(free.attempts()).isEqualTo(1);
            assertThat(free.payload(TaskType.of(queue.name(), "cook", String.class)))
                    .isEqualTo("soup");
            assertThat(IN_NODE.get().runNow(free).await().state()).isEqualTo(TrackedTask.State.QUEUED);
            JsonNode again = cook.next();
            assertThat(again.get("attempt").asInt()).isEqualTo(2);
            cook.settle(again, "fail", "{\"error\": \"No oil\"}");

            String target = "{'queue': '%s', %s}";
            JsonNode keyed = cook.call(
                            "tiffin.tasks.list",
                            TestQueue.json(target.formatted(queue.name(), "'state': 'queued', 'key': 'k'")))
                    .findValue("ref");
            String named = target.formatted(queue.name(), "'id': 'keyed', 'ref': '" + keyed.asText() + "'");
            cook.call("tiffin.tasks.run", TestQueue.json(named));
            again = cook.next();
            assertThat(again.get("id").asText()).isEqualTo("keyed");
            cook.settle(again, "retry");

            cook.call("tiffin.tasks.cancel", TestQueue.json(named));
            awaitDropped(queue, 1);
        }
        queue.awaitDead(1);
        assertThat(ids(queue.items("/dead?error=no+OIL&id=free"))).containsExactly("free");
        assertThat(queue.get("/dead/count?error=gas").get("count").asInt()).isZero();
        awaitDelayed(queue, 0);
    }
}
