package dev.tiffin.scenarios;

import static dev.tiffin.scenarios.ClientDriver.LONG;
import static dev.tiffin.scenarios.ClientDriver.NAMESPACE;
import static dev.tiffin.scenarios.ClientDriver.assertNumbers;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.platform.json.Json;
import dev.tiffin.scenarios.ClientDriver.Call;
import dev.tiffin.scenarios.ClientDriver.Failure;
import dev.tiffin.scenarios.ScenarioFleet.SharedStep;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.TestPorts;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** What every client must do alike, against real nodes. */
class ClientScenariosIT {
    private static final Map<String, String> ONE = Map.of("n", "1");
    private static final Duration SHORT_LIFE = Duration.ofSeconds(12);

    private static ScenarioFleet fleet;

    @BeforeAll
    static void start() throws IOException {
        fleet = new ScenarioFleet();
    }

    @AfterAll
    static void stop() {
        fleet.close();
    }

    @TestFactory
    Stream<DynamicTest> numbersStayExact() {
        Map<String, String> numbers = Map.of(
                "small", "7",
                "price", "19.90",
                "pastDouble", "9007199254740993",
                "pastLong", "-123456789012345678901234567890",
                "fine", "0.10000000000000000001",
                "tiny", "1.5E-30");
        return fleet.onEveryClient(client -> {
            work(client, 1);
            client.submit("echo", Map.of("id", "a", "numbers", numbers)).value();
            assertNumbers(client.result("a", LONG).value(), numbers);
            assertNumbers(task(client, "a").get("result"), numbers);

            client.put(numbers, Map.of()).value();
            client.increment(Map.of("/pastDouble", "2", "/fine", "0.00000000000000000001"), Map.of())
                    .value();
            Map<String, String> sums = new HashMap<>(numbers);
            sums.putAll(Map.of("pastDouble", "9007199254740995", "fine", "0.10000000000000000002"));
            assertNumbers(client.read().value(), sums);
            assertNumbers(document(client), sums);
        });
    }

    @TestFactory
    Stream<DynamicTest> aRefusalNamesItsCauseAndStoresNothing() {
        String noNode = "http://127.0.0.1:" + TestPorts.reserve();
        return fleet.onEveryClient(client -> {
            client.put(ONE, Map.of()).value();
            int connections = client.balancer().accepted();
            assertRefused(client.submit("echo", Map.of("queue", "nowhere")), 404, "nowhere");
            assertRefused(client.submit("", Map.of()), 400, "name");
            assertRefused(client.submit("echo", Map.of("id", "x".repeat(9 << 20))), 413, "limit");
            assertRefused(client.put(Map.of("age", "-1"), Map.of()), 422, "age");
            assertRefused(client.put(Map.of("n", "2"), Map.of("if_version", 0)), 412, "");
            assertNumbers(client.read().value(), ONE);
            assertThat(client.balancer().accepted()).isEqualTo(connections);
            assertThat(client.work(1, Map.of("queue", "nowhere")).failure().message())
                    .contains("nowhere");

            client.token(fleet.token("metadata:read", Duration.ofHours(1)));
            client.connect(LONG);
            assertRefused(client.submit("echo", Map.of()), 403, "tasks:submit");
            assertThat(client.work(1, Map.of()).failure().message()).contains("tasks:work");

            client.token("wrong");
            client.connect(LONG);
            assertRefused(client.submit("echo", Map.of()), 401, "token");
            assertThat(client.work(1, Map.of()).failure().message()).contains("token");

            client.balancer().routeTo(noNode);
            client.connect(Duration.ofMillis(500));
            assertRefused(
                    client.submit("echo", Map.of()), 503, client.balancer().url());
            assertThat(storedTasks(client)).isZero();
        });
    }

    @TestFactory
    Stream<DynamicTest> aWaitEndsWithItsTaskOrItsTime() {
        return fleet.onEveryClient(client -> {
            Duration moment = Duration.ofMillis(200);
            client.submit("hold", Map.of("id", "a", "numbers", ONE)).value();
            Call longerThanANodeWaits = client.result("a", Duration.ofHours(1));
            assertThat(client.waitFor("a", moment).value().get("state").asText())
                    .isEqualTo("queued");
            assertThat(client.result("a", moment).failure().status()).isEqualTo(408);
            assertThat(client.waitFor("unknown", LONG).failure().status()).isEqualTo(404);

            work(client, 2);
            client.submit("fail", "b");
            Failure dead = client.result("b", LONG).failure();
            assertThat(dead.status()).isEqualTo(409);
            assertThat(dead.message()).contains("dead", "it can never work");

            assertThat(longerThanANodeWaits.answered()).isFalse();
            client.finish("a");
            assertNumbers(longerThanANodeWaits.value(), ONE);
        });
    }

    @TestFactory
    Stream<DynamicTest> aStoppedHandlerKeepsItsSlotUntilItReturns() {
        return fleet.onEveryClient(client -> {
            work(client, 1);
            hold(client, "a");
            assertThat(client.cancel("a").value().get("state").asText()).isEqualTo("cancelled");
            client.awaitEvent("stopped", "a");
            client.submit("echo", "b");
            awaitCredits(client, 0);
            assertThat(client.events("started")).containsExactly("a");

            client.finish("a");
            assertDoneAtFirstAttempt(client, "b");
            assertThat(task(client, "a").get("state").asText()).isEqualTo("cancelled");
            assertThat(client.events("started")).containsExactly("a", "b");
        });
    }

    @TestFactory
    Stream<DynamicTest> aDrainFinishesWhatRunsAndTakesNoMore() {
        return fleet.onEveryClient(client -> {
            Call worker = work(client, 2);
            hold(client, "a");
            client.drain();
            awaitCredits(client, 0);
            client.submit("echo", "b");
            assertThat(worker.answered()).isFalse();
            client.finish("a");
            worker.value();
            assertDoneAtFirstAttempt(client, "a");
            assertThat(client.events("started")).containsExactly("a");
            assertThat(client.events("stopped")).isEmpty();

            Call hurried = client.work(1, Map.of("drain_ms", 200));
            assertDoneAtFirstAttempt(client, "b");
            hold(client, "c");
            client.drain();
            hurried.value();
            client.awaitEvent("stopped", "c");
            client.finish("c");
            work(client, 1);
            assertDoneAtFirstAttempt(client, "c");
            assertThat(client.events("started")).containsExactly("a", "b", "c", "c");
        });
    }

    @TestFactory
    Stream<DynamicTest> afterALostReplyOnlyASafeCallIsRepeated() {
        return fleet.onEveryClient(client -> {
            client.put(Map.of("n", "0"), Map.of()).value();
            client.balancer().loseReplies();
            Call plain = client.increment(Map.of("/n", "1"), Map.of());
            Call keyed = client.increment(Map.of("/n", "10"), Map.of("idempotency_key", "once"));
            Call submit = client.submit("echo", Map.of());
            client.until("the writes", () -> document(client).get("n").asInt() == 11 && storedTasks(client) == 1);
            client.balancer().cutFaulty();
            assertUnknown(plain);
            assertUnknown(submit);
            keyed.value();
            assertNumbers(client.read().value(), Map.of("n", "11"));

            client.balancer().loseReplies();
            Call deduplicated = client.submit("echo", Map.of("dedupe_key", "once", "numbers", ONE));
            work(client, 1);
            client.until("both tasks", () -> client.events("returned").size() == 2);
            client.balancer().cutFaulty();
            String id = deduplicated.value().asText();
            assertThat(client.events("started")).as("the tasks that ran").contains(id);
            assertNumbers(client.result(id, LONG).value(), ONE);
            client.submit("echo", "last");
            assertDoneAtFirstAttempt(client, "last");
            assertThat(client.events("started")).hasSize(3);
        });
    }

    @TestFactory
    Stream<DynamicTest> aNodesRestartFailsNoCallAndRepeatsNoTask() {
        AtomicReference<CompletableFuture<Void>> restarted =
                new AtomicReference<>(CompletableFuture.completedFuture(null));
        SharedStep restart = fleet.once(() -> restarted.set(fleet.stopNode().thenRun(fleet::startNode)));
        return fleet.onEveryClient(client -> {
                    work(client, 2);
                    hold(client, "running");
                    client.put(Map.of("n", "0"), Map.of()).value();
                    List<String> ids = new ArrayList<>(List.of("running"));
                    client.submit("unhandled", "awaited");
                    Call wait = client.waitFor("awaited", Duration.ofHours(1));
                    int connections = client.balancer().accepted();
                    restart.take();
                    client.until(
                            "the worker's second socket",
                            () -> client.balancer().accepted() > connections);
                    client.finish("running");

                    int writes = 0;
                    while (!restarted.get().isDone()) {
                        String id = "t" + ++writes;
                        ids.add(id);
                        List.of(
                                        client.submit("echo", Map.of("id", id)),
                                        client.increment(Map.of("/n", "1"), Map.of()),
                                        client.read())
                                .forEach(Call::value);
                    }
                    restarted.get().join();

                    client.cancel("awaited").value();
                    assertThat(wait.value().get("state").asText()).isEqualTo("cancelled");
                    ids.forEach(id -> assertDoneAtFirstAttempt(client, id));
                    assertThat(client.events("started")).containsExactlyInAnyOrderElementsOf(ids);
                    assertThat(client.events("stopped")).isEmpty();
                    assertThat(storedTasks(client)).isEqualTo(ids.size() + 1);
                    assertThat(document(client).get("n").asInt()).isEqualTo(writes);
                })
                .onClose(() -> restarted.get().join());
    }

    @TestFactory
    Stream<DynamicTest> aLongTaskOnAStoppingNodeHoldsUpNoOther() {
        TestNode leaving = fleet.startApiNode();
        AtomicReference<CompletableFuture<Void>> stopped = new AtomicReference<>();
        SharedStep stop = fleet.once(() -> stopped.set(ScenarioFleet.stop(leaving)));
        return fleet.onEveryClient(client -> {
                    client.balancer().routeTo(leaving.node().url());
                    work(client, 2);
                    hold(client, "long");
                    int connections = client.balancer().accepted();
                    stop.take();
                    // A real balancer is also late to learn that a node is stopping.
                    client.until(
                            "the worker's second socket",
                            () -> client.balancer().accepted() > connections);
                    client.balancer().routeTo(fleet.url());

                    hold(client, "a");
                    client.submit("echo", "b");
                    client.finish("a");
                    assertDoneAtFirstAttempt(client, "b");
                    assertThat(stopped.get()).isNotDone();

                    client.finish("long");
                    assertDoneAtFirstAttempt(client, "long");
                    client.until("the node's stop", stopped.get()::isDone);
                    for (String id : List.of("c", "d")) {
                        hold(client, id);
                    }
                    List.of("c", "d").forEach(client::finish);
                    assertThat(client.events("started")).containsExactly("long", "a", "b", "c", "d");
                    assertThat(client.events("stopped")).isEmpty();
                })
                .onClose(() -> {
                    if (stopped.get() == null) {
                        leaving.close();
                    }
                });
    }

    @TestFactory
    Stream<DynamicTest> flowControl() {
        return fleet.onEveryClient(Map.of(
                "follows a chain and a batch",
                client -> {
                    work(client, 2);
                    chain(client);
                    batch(client);
                },
                "runs a burst's last task, and finds those that wait",
                client -> {
                    work(client, 2);
                    burst(client);
                    finding(client);
                }));
    }

    private static void chain(ClientDriver client) {
        Map<String, String> exact = Map.of("pastDouble", "9007199254740993", "fine", "0.10000000000000000001");
        Map<String, Object> second =
                client.next("fail", Map.of("id", "b", "on_dead", client.next("echo", Map.of("track", true))));
        client.submit(
                        "echo",
                        Map.of(
                                "id",
                                "a",
                                "numbers",
                                exact,
                                "priority",
                                "high",
                                "group",
                                "pune",
                                "max_attempts",
                                3,
                                "then",
                                second))
                .value();

        assertJson(client.delivery("a"), "{'priority': 'high', 'group': 'pune', 'max_attempts': 3}");
        assertThat(client.waitFor("a", LONG).value().get("then").asText()).isEqualTo("b");
        assertThat(client.delivery("b").at("/parent/id").asText()).isEqualTo("a");
        assertNumbers(client.delivery("b").at("/parent/result"), exact);
        String third = client.waitFor("b", LONG).value().get("on_dead").asText();
        assertJson(client.delivery(third).get("parent"), "{'id': 'b', 'error': 'it can never work'}");

        assertRefused(client.submit("echo", Map.of("then", client.next("", Map.of()))), 400, "then");
    }

    private static void batch(ClientDriver client) {
        String batch = client.queue();
        Map<String, ?> opening = Map.of("then", client.next("echo", Map.of("id", "callback")), "timeout_ms", 7_200_000);
        assertRefused(client.submit("echo", Map.of("batch", batch)), 404, batch);
        for (int repeat = 0; repeat < 2; repeat++) {
            assertJson(
                    client.onBatch("open_batch", batch, opening).value(),
                    "{'state': 'open', 'tasks': null, 'done': 0, 'dead': 0}");
            client.submit("echo", Map.of("id", "m1", "batch", batch, "delay_ms", 3_600_000))
                    .value();
        }
        client.submit("fail", Map.of("id", "m2", "batch", batch)).value();
        client.submit("echo", Map.of("id", "m3", "batch", batch)).value();
        client.onBatch("close_batch", batch, Map.of("tasks", 3)).value();
        assertRefused(client.onBatch("close_batch", batch, Map.of("tasks", 4)), 409, "3");
        client.runNow("m1").value();

        assertJson(
                client.delivery("callback").get("parent"),
                "{'batch': '" + batch + "', 'tasks': 3, 'done': 2, 'dead': 1, 'cancelled': 0, 'expired': 0}");
        client.until(
                "the batch's end",
                () -> client.onBatch("batch_status", batch, Map.of())
                        .value()
                        .get("state")
                        .asText()
                        .equals("done"));

        client.onBatch("open_batch", batch + "-2", opening).value();
        assertThat(client.onBatch("abandon_batch", batch + "-2", Map.of())
                        .value()
                        .get("state")
                        .asText())
                .isEqualTo("abandoned");
    }

    private static void burst(ClientDriver client) {
        // Only the last one's own wait is short, so no pause between the submits can split the burst.
        for (int wait : List.of(3_600_000, 3_000_000, 50)) {
            Map<String, ?> debounce = Map.of("key", "menu", "wait_ms", wait, "max_wait_ms", 7_200_000);
            client.submit("echo", Map.of("id", "after-" + wait, "debounce", debounce))
                    .value();
        }
        assertDoneAtFirstAttempt(client, "after-50");

        for (String id : List.of("once", "again")) {
            client.submit("echo", Map.of("id", id, "dedupe_key", "k", "dedupe_until", "started"))
                    .value();
            assertDoneAtFirstAttempt(client, id);
        }
        assertThat(client.events("started")).containsExactly("after-50", "once", "again");
    }

    private static void finding(ClientDriver client) {
        Instant before = Instant.now();
        Map<String, String> exact = Map.of("fine", "0.10000000000000000001");
        for (String id : List.of("run", "cancel", "other", "later")) {
            Duration delay = Duration.ofHours(id.equals("later") ? 48 : 1);
            String group = id.equals("other") ? "goa" : "pune";
            client.submit(
                            "echo",
                            Map.of(
                                    "id",
                                    id,
                                    "numbers",
                                    exact,
                                    "group",
                                    group,
                                    "priority",
                                    "low",
                                    "delay_ms",
                                    delay.toMillis()))
                    .value();
        }
        Instant tomorrow = before.plus(Duration.ofDays(1));

        JsonNode found = client.find("pune", tomorrow).value();
        assertThat(found.findValuesAsText("id")).containsOnly("run", "cancel");
        assertNumbers(found.at("/0/numbers"), exact);
        assertThat(found.at("/0/priority").asText()).isEqualTo("low");
        assertThat(Instant.ofEpochMilli(found.at("/0/run_at_ms").asLong()))
                .isBetween(before.plus(Duration.ofMinutes(59)), tomorrow);

        assertThat(client.cancel("cancel").value().get("state").asText()).isEqualTo("cancelled");
        client.runNow("run").value();
        assertDoneAtFirstAttempt(client, "run");
        client.until(
                "an empty list", () -> client.find("pune", tomorrow).value().isEmpty());
        assertRefused(client.runNow("unknown"), 404, "unknown");
    }

    private static void assertJson(JsonNode actual, String expected) {
        assertThat(actual).isEqualTo(Json.parse(expected.replace('\'', '"')));
    }

    @TestFactory
    Stream<DynamicTest> thoseThatMostlyWait() {
        return fleet.onEveryClient(Map.of(
                "replaces a silent link",
                ClientScenariosIT::silentLink,
                "renews its token on open sockets",
                ClientScenariosIT::tokenRenewal,
                "works again after a renewal that came late",
                ClientScenariosIT::lateRenewal,
                "extends a deadline up to its limit",
                ClientScenariosIT::deadlines,
                "lets a handler that makes progress pass that limit",
                ClientScenariosIT::progress));
    }

    private static void silentLink(ClientDriver client) {
        work(client, 2);
        hold(client, "a");
        Call wait = client.result("a", Duration.ofHours(1));
        client.put(ONE, Map.of()).value();

        client.balancer().silence();
        Call plain = client.submit("echo", Map.of("id", "lost"));
        Call keyed = client.increment(Map.of("/n", "1"), Map.of("idempotency_key", "once"));
        Call read = client.read();
        assertUnknown(plain);
        keyed.value();
        read.value();
        client.awaitEvent("stopped", "a");

        client.until("a second run", () -> client.events("started").size() == 2);
        client.finish("a");
        wait.value();
        assertDoneAtFirstAttempt(client, "a");
        assertThat(client.events("started")).containsExactly("a", "a");
        assertNumbers(document(client), Map.of("n", "2"));
    }

    private static void tokenRenewal(ClientDriver client) throws InterruptedException {
        holdOnAShortToken(client, "a");
        client.token(fleet.token(Duration.ofHours(1)));
        int connections = client.balancer().accepted();
        // A node looks for expired tokens every 2 s.
        Thread.sleep(SHORT_LIFE.plusSeconds(3).toMillis());
        client.finish("a");
        assertDoneAtFirstAttempt(client, "a");
        assertThat(client.events("stopped")).isEmpty();
        assertThat(client.balancer().accepted()).isEqualTo(connections);
    }

    private static void lateRenewal(ClientDriver client) {
        holdOnAShortToken(client, "a");
        int connections = client.balancer().accepted();
        client.awaitEvent("stopped", "a");
        client.finish("a");
        client.until("a refused connection", () -> client.balancer().accepted() > connections + 1);

        client.token(fleet.token(Duration.ofHours(1)));
        client.until("a second run", () -> client.events("started").size() == 2);
        assertDoneAtFirstAttempt(client, "a");
    }

    /** Leaves the worker's socket and the calls' socket open on tokens that have at most {@link #SHORT_LIFE} left. */
    private static void holdOnAShortToken(ClientDriver client, String id) {
        client.submit("hold", id);
        client.token(fleet.token(SHORT_LIFE));
        client.connect(LONG);
        client.work(1, Map.of());
        Call write = client.put(ONE, Map.of());
        // However long the start takes, it must not use up a token.
        client.until("the start", () -> {
            Thread.sleep(500);
            client.token(fleet.token(SHORT_LIFE));
            return write.answered() && client.events("started").contains(id);
        });
        write.value();
    }

    private static void deadlines(ClientDriver client) throws InterruptedException {
        Duration timeout = Duration.ofSeconds(8);
        Call worker = work(client, 1);
        client.submit("hold", Map.of("id", "slow", "timeout_ms", timeout.toMillis()))
                .value();
        client.awaitEvent("started", "slow");
        Thread.sleep(timeout.plusSeconds(2).toMillis());
        client.finish("slow");
        assertDoneAtFirstAttempt(client, "slow");
        client.drain();
        worker.value();

        client.work(1, Map.of("max_run_ms", 5000));
        client.submit("hold", Map.of("id", "hung", "timeout_ms", 4000, "max_attempts", 1))
                .value();
        assertThat(client.waitFor("hung", LONG).value().get("state").asText()).isEqualTo("dead");
        client.awaitEvent("stopped", "hung");
        client.finish("hung");
        assertThat(client.events("stopped")).containsExactly("hung");
    }

    private static void progress(ClientDriver client) throws InterruptedException {
        Duration limit = Duration.ofSeconds(8);
        client.work(1, Map.of("max_run_ms", limit.toMillis()));
        client.submit("hold", Map.of("id", "a", "timeout_ms", limit.toMillis())).value();
        client.awaitEvent("started", "a");
        for (long second = 0; second < limit.toSeconds() + 2; second++) {
            client.extend("a");
            Thread.sleep(1000);
        }
        client.finish("a");
        assertDoneAtFirstAttempt(client, "a");
    }

    @CanIgnoreReturnValue
    private static Call work(ClientDriver client, int concurrency) {
        Call worker = client.work(concurrency, Map.of());
        awaitCredits(client, concurrency);
        return worker;
    }

    private static void awaitCredits(ClientDriver client, int credits) {
        client.until(credits + " credits", () -> fleet.credits(client) == credits);
    }

    private static void hold(ClientDriver client, String id) {
        client.submit("hold", id);
        client.awaitEvent("started", id);
    }

    private static JsonNode task(ClientDriver client, String id) {
        return fleet.get("queues/" + client.queue() + "/tasks/" + id);
    }

    private static JsonNode document(ClientDriver client) {
        return fleet.get("customers/" + client.queue() + "/metadata?consistent=true")
                .at("/namespaces/" + NAMESPACE + "/data");
    }

    private static int storedTasks(ClientDriver client) {
        return fleet.get("queues/" + client.queue() + "/partitions")
                .findValue("end")
                .asInt();
    }

    private static void assertDoneAtFirstAttempt(ClientDriver client, String id) {
        JsonNode status = client.waitFor(id, LONG).value();
        assertThat(status.get("state").asText()).as("%s is %s", id, status).isEqualTo("done");
        assertThat(status.get("attempts").asInt()).as("%s is %s", id, status).isOne();
    }

    private static void assertRefused(Call call, int status, String cause) {
        Failure failure = call.failure();
        assertThat(failure.status()).as("%s", failure).isEqualTo(status);
        assertThat(failure.outcome()).as("%s", failure).isEqualTo("not_stored");
        assertThat(failure.message()).contains(cause);
    }

    private static void assertUnknown(Call call) {
        Failure failure = call.failure();
        assertThat(failure.status()).as("%s", failure).isEqualTo(503);
        assertThat(failure.outcome()).as("%s", failure).isEqualTo("unknown");
    }
}
