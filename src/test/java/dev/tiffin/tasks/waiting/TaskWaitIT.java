package dev.tiffin.tasks.waiting;

import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.TestQueue.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.bridge.RawBridgeSocket;
import dev.tiffin.server.NodeRole;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient.Answer;
import dev.tiffin.testing.TestNode;
import java.net.Socket;
import java.net.URI;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Waiting, on an api node and a worker node, with dynalite. They never recheck, and each answer must come long before its wait is up,
 * so only a node that was told of the end can give it.
 */
class TaskWaitIT {
    private static final int MAX_WAITERS = 10_000;
    private static final String TRACKED = "{'track': true, 'partitions': 1}";
    private static final String ROUTE = "route=\"/v1/queues/{queue}/tasks/{id}\"";

    private static TestDeployment fleet;
    private static TestNode api;
    private static TestNode worker;
    private static TestQueue queue;

    @BeforeAll
    static void start() {
        fleet = TestDeployment.dynamo()
                .with("limits.write_timeout", "30s")
                .with("tasks.wait_recheck", "1h")
                .with("tasks.max_waiters", Integer.toString(MAX_WAITERS));
        api = start(NodeRole.API);
        queue = TestQueue.create(api.http(), TRACKED);
        worker = start(NodeRole.WORKER);
        eventually(() ->
                assertThat(api.http().metric("tiffin_links", "state=\"open\"")).isEqualTo(1));
    }

    private static TestNode start(NodeRole role) {
        return new TestNode(fleet, EnumSet.of(role), List.of());
    }

    @AfterAll
    static void stop() {
        worker.close();
        api.close();
    }

    @BeforeEach
    void nobodyWaits() {
        awaitWaiters(api, 0);
        awaitWaiters(worker, 0);
    }

    @Test
    void eachNodeAnswersWhenTheTaskEndsAndAgainAfterItsRedrive() throws Exception {
        TestQueue own = TestQueue.create(api.http(), TRACKED);
        try (SocketWorker cook = own.on(worker.http()).holdingWorker();
                RawBridgeSocket socket = new RawBridgeSocket(api.http().url())) {
            own.submit("{'name': 'cook', 'id': 'a'}");
            JsonNode delivery = cook.next();
            CompletableFuture<Answer> far = waitOn(api, own, "a");
            CompletableFuture<Answer> near = waitOn(worker, own, "a");
            cook.settle(delivery, "fail", "{\"error\": \"burnt\"}");
            assertThat(answer(far).json()).isEqualTo(answer(near).json());
            assertThat(state(far)).isEqualTo("dead");

            own.awaitDead(1);
            assertThat(own.countOf("/dead/redrive", "{'all': true}")).isEqualTo(1);
            delivery = cook.next();
            socket.ping();
            socket.send("tiffin.tasks.status", waitBody(own, "a"), "1");
            awaitWaiters(api, 1);
            cook.settle(delivery, "done", "{\"result\": 0.10}");
            assertThat(socket.next().get("body").toString()).contains("\"state\":\"done\"", "\"result\":0.10");
        }
    }

    @Test
    void aCancelOnAnyNodeAnswersAndADrainDoesToo() throws Exception {
        CompletableFuture<Answer> drained;
        try (TestNode otherApi = start(NodeRole.API)) {
            for (TestNode canceller : List.of(api, worker, otherApi)) {
                String id = submitLater(queue);
                CompletableFuture<Answer> caller = waitOn(otherApi, queue, id);
                canceller.http().delete(queue.path("/tasks/" + id)).expect(200);
                assertThat(state(caller)).isEqualTo("cancelled");
                awaitWaiters(otherApi, 0);
            }
            drained = waitOn(otherApi, queue, submitLater(queue));
        }
        assertThat(state(drained)).isEqualTo("scheduled");
    }

    @Test
    void anExpiryAnswersThoughNothingIsWritten() throws Exception {
        String task = "{'name': 'cook', 'id': 'soon', 'expires_at': '%s'}";
        queue.post("/tasks", task.formatted(Instant.now().plusSeconds(1))).expect(202);

        assertThat(state(send(api, queue, "soon"))).isEqualTo("expired");
    }

    @Test
    void aPurgeOrADeletionOnAnotherNodeAnswers() throws Exception {
        TestQueue own = TestQueue.create(api.http(), TRACKED);
        CompletableFuture<Answer> purged = waitOn(worker, own, submitLater(own));
        own.post("/purge", "{'before': '" + Instant.now() + "'}").expect(204);
        assertThat(state(purged)).isEqualTo("cancelled");
        awaitWaiters(worker, 0);

        CompletableFuture<Answer> deleted = waitOn(worker, own, submitLater(own));
        api.http().delete(own.path("?force=true")).expect(204);
        assertThat(answer(deleted).expect(404).detail()).contains("has been deleted");
    }

    @Test
    void tenThousandWaitsOnOneSocketHoldUpNoOtherCall() throws Exception {
        String id = submitLater(queue);
        try (RawBridgeSocket socket = new RawBridgeSocket(api.http().url())) {
            for (int i = 0; i < MAX_WAITERS; i++) {
                socket.send("tiffin.tasks.status", waitBody(queue, id), "w" + i);
            }
            eventually(() -> {
                socket.ping();
                assertThat(waiters(api)).isEqualTo(MAX_WAITERS);
            });
            Answer refused = api.http().get(queue.path("/tasks/" + id + "?wait=1s"));
            assertThat(refused.expect(429).detail()).contains("tasks.max_waiters");
            assertThat(refused.header("Retry-After")).isNotNull();
            api.http().get(queue.path("/tasks/" + id)).expect(200);

            socket.send("tiffin.tasks.cancel", "{\"queue\": \"%s\", \"id\": \"%s\"}".formatted(queue.name(), id), "c");
            for (int i = 0; i <= MAX_WAITERS; i++) {
                if (i % 100 == 0) {
                    socket.ping();
                }
                assertThat(socket.next().at("/body/state").asText()).isEqualTo("cancelled");
            }
        }
    }

    @Test
    void aWaiterLeavesWithItsConnection() throws Exception {
        String id = submitLater(queue);
        URI node = URI.create(api.http().url());
        try (RawBridgeSocket socket = new RawBridgeSocket(api.http().url());
                Socket http = new Socket(node.getHost(), node.getPort())) {
            socket.send("tiffin.tasks.status", waitBody(queue, id), "1");
            String request = "GET %s?wait=60s HTTP/1.1\r\nHost: %s\r\n\r\n";
            http.getOutputStream()
                    .write(request.formatted(queue.path("/tasks/" + id), node.getAuthority())
                            .getBytes(UTF_8));
            awaitWaiters(api, 2);
        }
        awaitWaiters(api, 0);
    }

    @Test
    void theWaitIsNoLatency() throws Exception {
        String id = submitLater(queue);
        double before = measuredSeconds();
        long start = System.nanoTime();
        try (RawBridgeSocket socket = new RawBridgeSocket(worker.http().url())) {
            socket.send("tiffin.tasks.status", waitBody(queue, id).replace("60s", "2s"), "1");
            Answer timedOut = worker.http().get(queue.path("/tasks/" + id + "?wait=2s"));
            assertThat(timedOut.json()).isEqualTo(socket.next().get("body"));
            assertThat(timedOut.json().get("state").asText()).isEqualTo("scheduled");
        }
        double measured = measuredSeconds() - before;
        double elapsed = (System.nanoTime() - start) / 1e9;

        // Each call took at most the time elapsed, of which 2 s must have been left out.
        assertThat(measured).isPositive().isLessThanOrEqualTo(2 * (elapsed - 2));
    }

    private static double measuredSeconds() {
        return worker.http().metric("tiffin_http_requests_seconds_sum", ROUTE)
                + worker.http().metric("tiffin_bridge_calls_seconds_sum", "tiffin.tasks.status");
    }

    private static String submitLater(TestQueue to) {
        return to.post("/tasks", "{'name': 'cook', 'delay': '1h'}")
                .expect(202)
                .json()
                .get("id")
                .asText();
    }

    private static String waitBody(TestQueue on, String id) {
        return json("{'wait': '60s'}").put("queue", on.name()).put("id", id).toString();
    }

    private static CompletableFuture<Answer> send(TestNode node, TestQueue on, String id) {
        return node.http().sendAsync("GET", on.path("/tasks/" + id + "?wait=60s"), null);
    }

    /** Returns once the node has the caller, and has begun to read its task. */
    private static CompletableFuture<Answer> waitOn(TestNode node, TestQueue on, String id) {
        double reads = node.http().metric("tiffin_waits_store_reads_total");
        CompletableFuture<Answer> caller = send(node, on, id);
        awaitWaiters(node, 1);
        eventually(() ->
                assertThat(node.http().metric("tiffin_waits_store_reads_total")).isGreaterThan(reads));
        return caller;
    }

    private static double waiters(TestNode node) {
        return node.http().metric("tiffin_waits_open");
    }

    /** It gives up before a wait of 60 s would end by itself. */
    private static void awaitWaiters(TestNode node, int count) {
        await().atMost(45, TimeUnit.SECONDS)
                .pollInterval(20, TimeUnit.MILLISECONDS)
                .untilAsserted(() -> assertThat(waiters(node)).isEqualTo(count));
    }

    private static Answer answer(CompletableFuture<Answer> caller) throws Exception {
        return caller.get(45, TimeUnit.SECONDS);
    }

    private static String state(CompletableFuture<Answer> caller) throws Exception {
        return answer(caller).expect(200).json().get("state").asText();
    }
}
