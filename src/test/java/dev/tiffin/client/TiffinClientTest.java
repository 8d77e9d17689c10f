package dev.tiffin.client;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskClient;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TiffinException.WriteOutcome;
import dev.tiffin.api.WaitingTask;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.bridge.StubBridgeServer;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.calls.TaskListJson;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.testing.TestPorts;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The client against a real bridge, whose answers each test gives by hand. */
class TiffinClientTest {
    private static final TaskType<String> NOTE = TaskType.of("notes", "note", String.class);

    /** A frame that the node has taken and not yet answered. */
    private record Taken(JsonNode body, Promise<byte[]> reply) {
        List<String> payloads() {
            return body.path("tasks").findValuesAsText("payload");
        }

        void accept() {
            List<JsonNode> ids = body.path("tasks")
                    .valueStream()
                    .map(task -> task.path("payload"))
                    .toList();
            reply.complete(Json.bytes(Map.of("ids", ids)));
        }
    }

    private final BlockingQueue<Taken> taken = new LinkedBlockingQueue<>();
    private final BridgeAddresses bridge = new BridgeAddresses()
            .open(CallAddressNames.SUBMIT, AccessRule.ADMIN, (body, peer, caller) -> {
                Taken frame = new Taken(body, Promise.promise());
                taken.add(frame);
                return frame.reply().future();
            });
    private final Vertx vertx = Vertx.vertx();
    private final int port = TestPorts.reserve();
    private final TiffinClient.Builder builder =
            TiffinClient.builder(vertx, "http://127.0.0.1:" + port).deadline(Duration.ofMinutes(1));
    private final TaskClient tasks = builder.build().tasks();
    private StubBridgeServer node;

    @AfterEach
    void stop() {
        taken.forEach(frame -> frame.reply().tryFail(Problems.overloaded("the test is over")));
        vertx.close().await();
        if (node != null) {
            node.close();
        }
    }

    @Test
    void submitsThatWaitTravelTogetherAndInOrder() throws Exception {
        List<Future<String>> ids =
                submit(IntStream.range(0, 1500).mapToObj(Integer::toString).toList());
        node = new StubBridgeServer(bridge, port);

        List<String> arrived = new ArrayList<>();
        for (int size : List.of(1000, 500)) {
            Taken frame = next();
            assertThat(frame.payloads()).hasSize(size);
            arrived.addAll(frame.payloads());
            frame.accept();
        }
        assertThat(Futures.all(ids).await())
                .isEqualTo(arrived)
                .isSortedAccordingTo(Comparator.comparing(Integer::valueOf));
    }

    @Test
    void oneCallersBadTaskFailsNoOtherInItsBatch() throws Exception {
        List<Future<String>> ids = submit(List.of("a", "b", "bad", "c", "d"));
        node = new StubBridgeServer(bridge, port);

        List<String> stored = new ArrayList<>();
        while (stored.size() < 4) {
            Taken frame = next();
            if (frame.payloads().contains("bad")) {
                frame.reply().fail(Problems.ofWrite(Problems.malformed("it is bad")));
            } else {
                stored.addAll(frame.payloads());
                frame.accept();
            }
        }
        assertFails(ids.remove(2), 400, WriteOutcome.NOT_STORED, "it is bad");
        assertThat(Futures.all(ids).await()).isEqualTo(stored).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aMissingBatchOrScopeFailsOnlyTheCallersThatNeedIt() throws Exception {
        Task<String> secret = TaskType.of("secret", "alert", String.class).task("alert");
        Future<String> member = tasks.submit(NOTE.task("member").withBatch("gone"));
        Future<String> plain = tasks.submit(NOTE.task("plain"));
        Future<String> allowed = tasks.submit(NOTE.task("allowed").withThen(NOTE.task("next")));
        Future<String> deep =
                tasks.submit(NOTE.task("deep").withThen(NOTE.task("next").withOnDead(secret)));
        node = new StubBridgeServer(bridge, port);

        for (List<String> payloads = List.of(); payloads.size() != 3 || !payloads.contains("deep"); ) {
            Taken frame = next();
            payloads = frame.payloads();
            if (payloads.contains("member")) {
                frame.reply().fail(Problems.ofWrite(Problems.notFound("there is no batch")));
            } else if (payloads.contains("alert")) {
                frame.reply().fail(Problems.ofWrite(new TiffinException(403, "the scope is missing")));
            } else {
                frame.accept();
            }
        }
        assertFails(member, 404, WriteOutcome.NOT_STORED, "no batch");
        assertFails(deep, 403, WriteOutcome.NOT_STORED, "scope");
        assertThat(List.of(plain.await(), allowed.await())).containsExactly("plain", "allowed");
    }

    @Test
    void aSearchPassesOverEmptyPagesAndAsksForNoneThatItDoesNotNeed() {
        List<List<String>> pages = List.of(List.of(), List.of("a", "b"), List.of(), List.of("c"), List.of());
        List<Integer> asked = new CopyOnWriteArrayList<>();
        node = new StubBridgeServer(
                bridge.open(TaskListJson.LIST, AccessRule.ADMIN, (body, peer, caller) -> {
                    int page = body.path("cursor").asInt();
                    asked.add(page);
                    ObjectNode reply = Json.object().put("next", page + 1 < pages.size() ? "" + (page + 1) : null);
                    pages.get(page)
                            .forEach(id -> reply.withArray("items").addObject().put("id", id));
                    return Future.succeededFuture(Json.bytes(reply));
                }),
                port);
        TaskQuery query = TaskQuery.queued("notes");

        try (TiffinConnection tiffin = TiffinConnection.builder(node.url())
                .deadline(Duration.ofMinutes(1))
                .build()) {
            assertThat(tiffin.tasks().find(query).limit(2).map(WaitingTask::id)).containsExactly("a", "b");
            assertThat(asked).containsExactly(0, 1);
            assertThat(tiffin.tasks().find(query).map(WaitingTask::id)).containsExactly("a", "b", "c");
        }
        assertThat(tasks.list(query).await().items()).map(WaitingTask::id).containsExactly("a", "b");
    }

    @Test
    void aDeadlineSaysWhetherTheNodeMayHaveTheTask() throws Exception {
        TaskClient hasty = builder.deadline(Duration.ofMillis(200)).build().tasks();
        assertFails(hasty.submit(NOTE.task("a")), 503, WriteOutcome.NOT_STORED, "no connection to");

        node = new StubBridgeServer(bridge, port);
        Future<String> unanswered =
                builder.deadline(Duration.ofSeconds(3)).build().tasks().submit(NOTE.task("b"));
        assertFails(unanswered, 503, WriteOutcome.UNKNOWN, "no answer from");
        assertThat(taken).flatMap(Taken::payloads).containsExactly("b");
    }

    @Test
    void aFullBufferRefusesAtOnceAndThenRecovers() throws Exception {
        TaskClient small = builder.bufferBytes(2048).build().tasks();
        Task<String> large = NOTE.task("x".repeat(1000));
        Future<String> first = small.submit(large);

        assertFails(small.submit(large), 429, WriteOutcome.NOT_STORED, "buffer of 2048 bytes is full");
        assertFails(small.submit(NOTE.task("x".repeat(2000))), 413, WriteOutcome.NOT_STORED, "limit");

        node = new StubBridgeServer(bridge, port);
        next().accept();
        first.await();
        Future<String> later = small.submit(large);
        next().accept();
        assertThat(later.await()).hasSize(1000);
    }

    @Test
    void afterALostConnectionOnlyWhatIsSafeToRepeatIsSentAgain() throws Exception {
        Future<String> plain = tasks.submit(NOTE.task("plain"));
        Future<String> lapsing =
                tasks.submit(NOTE.task("lapsing").withDedupeKey("k").withDedupeUntil(DedupeUntil.STARTED));
        Future<String> once = tasks.submit(NOTE.task("once").withDedupeKey("k"));
        node = new StubBridgeServer(bridge, port);
        assertThat(next().payloads()).containsExactly("plain", "lapsing", "once");

        node.close();
        assertFails(plain, 503, WriteOutcome.UNKNOWN, "the connection ended");
        assertFails(lapsing, 503, WriteOutcome.UNKNOWN, "the connection ended");
        node = new StubBridgeServer(bridge, port);
        Taken again = next();
        assertThat(again.payloads()).containsExactly("once");

        again.reply().fail(Problems.ofWrite(Problems.overloaded("the backlog is full")));
        assertFails(once, 429, WriteOutcome.UNKNOWN, "the backlog is full");
    }

    @Test
    void aRefusalThatStoredNothingIsTriedAgainAndAnUncertainOneIsNot() throws Exception {
        node = new StubBridgeServer(bridge, port);
        Future<String> id = tasks.submit(NOTE.task("a"));

        next().reply().fail(Problems.ofWrite(Problems.unavailable("Kafka is down", null)));
        next().reply().fail(Problems.outcomeUnknown("Kafka did not answer", null));

        assertFails(id, 503, WriteOutcome.UNKNOWN, "Kafka did not answer");
    }

    @Test
    void closingLetsOpenCallsEndAndRefusesNewOnes() throws Exception {
        node = new StubBridgeServer(bridge, port);
        TiffinClient client = builder.build();
        Future<String> open = client.tasks().submit(NOTE.task("a"));
        Future<Void> closed = client.close();

        assertFails(client.tasks().submit(NOTE.task("b")), 503, WriteOutcome.NOT_STORED, "closed");
        assertThat(closed.isComplete()).isFalse();
        next().accept();
        closed.await();
        assertThat(open.await()).isEqualTo("a");
    }

    @Test
    void aClientOutlivesTheVerticleThatBuiltIt() throws Exception {
        node = new StubBridgeServer(bridge, port);
        Promise<TiffinClient> shared = Promise.promise();
        String builtIt = vertx.deployVerticle(context -> {
                    shared.complete(builder.build());
                    return Future.succeededFuture();
                })
                .await();
        vertx.undeploy(builtIt).await();

        Future<String> id = shared.future().await().tasks().submit(NOTE.task("a"));
        next().accept();

        assertThat(id.await()).isEqualTo("a");
    }

    @Test
    void whatCannotBeSentIsRefusedHere() {
        Task<String> elsewhere = TaskType.of("other", "note", String.class).task("b");

        assertFails(tasks.submitAll(List.of(NOTE.task("a"), elsewhere)), 400, WriteOutcome.NOT_STORED, "share a queue");
        assertFails(
                tasks.submit(NOTE.task("a").withDelay(Duration.ofSeconds(-1))), 400, WriteOutcome.NOT_STORED, "delay");
        assertThatThrownBy(() -> TiffinClient.builder(vertx, "localhost:8080").build())
                .hasMessageContaining("http://127.0.0.1:8080");
    }

    private List<Future<String>> submit(List<String> payloads) {
        return payloads.stream()
                .map(payload -> tasks.submit(NOTE.task(payload)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private Taken next() throws InterruptedException {
        return requireNonNull(taken.poll(30, TimeUnit.SECONDS), "no frame came");
    }

    private static void assertFails(Future<?> call, int status, WriteOutcome outcome, String cause) {
        assertThatThrownBy(call::await).hasMessageContaining(cause).isInstanceOfSatisfying(TiffinException.class, e -> {
            assertThat(e.status()).isEqualTo(status);
            assertThat(e.outcome()).contains(outcome);
        });
    }
}
