package dev.tiffin.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TaskWorker;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TiffinException.WriteOutcome;
import dev.tiffin.api.WorkerStatus;
import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.bridge.BridgePeer;
import dev.tiffin.platform.bridge.StubBridgeServer;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** The worker against a real bridge, whose tasks and answers each test gives by hand. */
class ClientWorkerTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final TaskType<String> COOK = TaskType.of("kitchen", "cook", String.class);

    /** An attach, a detach or a settle, as the node took it. */
    private record Call(JsonNode body, BridgePeer socket, Context loop) {
        int credits() {
            return body.path("credits").asInt();
        }

        void push(String message) {
            loop.runOnContext(now -> socket.push(body.path("address").asText(), message.getBytes(UTF_8)));
        }

        void deliver(String timeout, String... ids) {
            push("{\"tasks\":[" + Stream.of(ids).map(id -> task(id, timeout)).collect(Collectors.joining(",")) + "]}");
        }
    }

    private record Settled(String delivery, String outcome, JsonNode entry, BridgePeer socket) {}

    /** Attaches, and detaches as ones with no credits. */
    private final BlockingQueue<Call> offers = new LinkedBlockingQueue<>();

    private final BlockingQueue<Settled> settled = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> extended = new LinkedBlockingQueue<>();
    private final BlockingQueue<Delivery<String>> started = new LinkedBlockingQueue<>();
    private final Map<String, CompletableFuture<Outcome>> outcomes = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> interrupted = new CompletableFuture<>();

    /** A node takes the outcome without the result, and ignores a repeat. */
    private final Set<String> tooLargeOnce = ConcurrentHashMap.newKeySet();

    private volatile TiffinException attachRefusal;
    private volatile Future<byte[]> settleReply = ok();

    private final StubBridgeServer node = new StubBridgeServer(
            new BridgeAddresses()
                    .open(CallAddressNames.ATTACH, AccessRule.ADMIN, (body, peer, caller) -> offer(body, peer))
                    .open(CallAddressNames.DETACH, AccessRule.ADMIN, (body, peer, caller) -> offer(body, peer))
                    .open(CallAddressNames.SETTLE, AccessRule.ADMIN, (body, peer, caller) -> settle(body, peer)),
            0);
    private final TiffinConnection tiffin = TiffinConnection.builder(node.url()).build();

    private static Future<byte[]> ok() {
        return Future.succeededFuture("{}".getBytes(UTF_8));
    }

    private static String task(String id, String timeout) {
        return Json.object()
                .put("delivery", id)
                .put("id", id)
                .put("name", "cook")
                .put("payload", id)
                .put("timeout", timeout)
                .put("deadline", Instant.EPOCH.toString())
                .toString();
    }

    private Future<byte[]> offer(JsonNode body, BridgePeer peer) {
        TiffinException refusal = attachRefusal;
        if (refusal != null) {
            throw refusal;
        }
        offers.add(new Call(body, peer, Vertx.currentContext()));
        return ok();
    }

    private Future<byte[]> settle(JsonNode body, BridgePeer peer) {
        for (JsonNode entry : body.path("results")) {
            String delivery = entry.path("delivery").asText();
            String outcome = entry.path("outcome").asText();
            if (outcome.equals("extend")) {
                extended.add(delivery);
            } else {
                settled.add(new Settled(delivery, outcome, entry, peer));
            }
        }
        if (tooLargeOnce.removeAll(body.findValuesAsText("delivery"))) {
            throw Problems.tooLarge("the result is too large");
        }
        return settleReply;
    }

    private CompletableFuture<Outcome> outcome(String id) {
        return outcomes.computeIfAbsent(id, same -> new CompletableFuture<>());
    }

    /** Its handlers end when the test gives their outcomes, whether or not they are told to stop. */
    private TaskWorkerBuilder worker(int concurrency) {
        return tiffin.worker("kitchen").concurrency(concurrency).handleAsync(COOK, delivery -> {
            started.add(delivery);
            return outcome(delivery.id());
        });
    }

    /** Its handler waits to be interrupted. */
    private TaskWorkerBuilder blockedWorker() {
        return tiffin.worker("kitchen").concurrency(1).handle(COOK, delivery -> {
            started.add(delivery);
            try {
                return outcome(delivery.id()).get();
            } catch (InterruptedException e) {
                interrupted.complete(null);
                throw e;
            }
        });
    }

    private static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        return requireNonNull(queue.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS), "nothing came");
    }

    private Settled assertSettled(String delivery, String outcome) throws InterruptedException {
        Settled answer = next(settled);
        assertThat(answer.delivery() + " " + answer.outcome()).isEqualTo(delivery + " " + outcome);
        return answer;
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(condition);
    }

    @AfterEach
    void stop() {
        outcomes.values().forEach(outcome -> outcome.complete(Outcome.done()));
        tiffin.close();
        node.close();
    }

    @Test
    void whenItsNodeLeavesItAttachesElsewhereWithTheFreeCreditsAndSettlesWhereEachTaskCameFrom() throws Exception {
        worker(3).start();
        Call old = next(offers);
        old.deliver("1h", "long");
        old.push("{\"tasks\":[],\"leaving\":true}");

        Call fresh = next(offers);
        while (fresh.socket() == old.socket()) {
            fresh = next(offers);
        }
        assertThat(fresh.credits()).isEqualTo(2);
        fresh.deliver("1h", "short");
        outcome("short").complete(Outcome.done());
        assertThat(assertSettled("short", "done").socket()).isSameAs(fresh.socket());

        outcome("long").complete(Outcome.done());
        assertThat(assertSettled("long", "done").socket()).isSameAs(old.socket());
        eventually(() -> offers.stream().anyMatch(offer -> offer.credits() == 3));
    }

    @Test
    void aDrainHandsBackWhatHasNotStartedAndWaitsForTheNodeToTakeTheRest() throws Exception {
        TaskWorker worker = worker(1).start();
        Call attach = next(offers);
        attach.deliver("1h", "running", "waiting");
        eventually(() -> worker.status().equals(new WorkerStatus("kitchen", true, Optional.empty(), 1, 1, 1)));

        CompletableFuture<Void> drained = worker.drain(Duration.ofMinutes(1));
        assertThat(next(offers).credits()).isZero();
        assertSettled("waiting", "release");
        attach.deliver("1h", "late");
        assertSettled("late", "release");

        Promise<byte[]> reply = Promise.promise();
        settleReply = reply.future();
        outcome("running").complete(Outcome.done());
        assertSettled("running", "done");
        assertThat(drained).isNotDone();
        reply.complete(ok().result());
        assertThat(drained).succeedsWithin(PATIENCE);
        assertThat(started).hasSize(1);
    }

    @Test
    void aDrainThatRunsOutOfTimeInterruptsItsHandlersAndSettlesNothingForThem() throws Exception {
        TaskWorker worker = blockedWorker().start();
        next(offers).deliver("1h", "a");
        next(started);

        assertThat(worker.drain(Duration.ofMillis(10))).succeedsWithin(PATIENCE);

        assertThat(interrupted).succeedsWithin(PATIENCE);
        assertThat(next(offers).credits()).isZero();
        assertThat(settled).isEmpty();
    }

    @Test
    void aStopInterruptsOnlyItsOwnTask() throws Exception {
        blockedWorker().start();
        Call attach = next(offers);
        attach.deliver("1h", "a");
        Delivery<String> first = next(started);

        attach.push("{\"tasks\":[" + task("b", "1h") + "],\"stop\":[\"a\"]}");

        assertThat(next(started).stopRequested()).isFalse();
        assertThat(first.stopRequested()).isTrue();
        outcome("b").complete(Outcome.done());
        assertSettled("a", "release");
        assertSettled("b", "done");
    }

    @Test
    void aStoppedTaskIsReleasedOnceNothingRunsIt() throws Exception {
        worker(1).start();
        Call attach = next(offers);
        attach.deliver("1h", "running", "waiting");
        next(started);

        attach.push("{\"tasks\":[],\"stop\":[\"running\",\"waiting\"]}");

        assertSettled("waiting", "release");
        assertThat(settled).isEmpty();
        outcome("running").complete(Outcome.done());
        assertSettled("running", "release");
        assertThat(started).isEmpty();
    }

    @Test
    void afterALostSocketTheStoppedHandlerKeepsItsSlotUntilItReturns() throws Exception {
        TaskWorker worker = worker(1).start();
        Call lost = next(offers);
        lost.deliver("1h", "a");
        Delivery<String> first = next(started);

        lost.loop().runOnContext(now -> lost.socket().close("the test ends it"));

        eventually(() -> worker.status().problem().orElse("").contains("have not returned"));
        assertThat(first.stopRequested()).isTrue();
        // It may have attached before the handler counted as stuck, but then it detaches.
        eventually(() -> List.copyOf(offers).stream()
                        .reduce((earlier, later) -> later)
                        .map(Call::credits)
                        .orElse(0)
                == 0);
        offers.clear();
        outcome("a").complete(Outcome.done());
        assertThat(next(offers).credits()).isEqualTo(1);
        assertThat(settled).isEmpty();
    }

    @Test
    void aTaskThatWaitsBehindAHandlerThatIgnoresItsStopIsHandedBack() throws Exception {
        worker(2).start();
        Call attach = next(offers);
        attach.deliver("1h", "stuck", "long");
        eventually(() -> started.size() == 2);

        attach.push("{\"tasks\":[" + task("next", "1h") + "],\"stop\":[\"stuck\"]}");

        assertSettled("next", "release");
        assertThat(next(offers).credits()).isEqualTo(1);
    }

    @Test
    void runningAndWaitingTasksAreExtended() throws Exception {
        worker(1).start();
        next(offers).deliver("60ms", "running", "waiting");

        eventually(() ->
                Collections.frequency(extended, "running") >= 5 && Collections.frequency(extended, "waiting") >= 5);

        assertThat(next(started).deadline()).isAfter(Instant.EPOCH);
        assertThat(started).isEmpty();
        assertThat(settled).isEmpty();
        outcome("waiting").complete(Outcome.done());
    }

    @Test
    void aHandlerThatHangsIsStoppedAndItsAttemptFails() throws Exception {
        tiffin.worker("kitchen")
                .maxRunTime(Duration.ofMillis(200))
                .handle(COOK, delivery -> outcome("never").get())
                .start();
        next(offers).deliver("60ms", "a");

        assertThat(assertSettled("a", "retry").entry().path("error").asText()).contains("neither returned", "200ms");
    }

    @Test
    void aRefusedWorkerSaysWhyAndKeepsTrying() {
        attachRefusal = Problems.notFound("there is no queue kitchen");
        TaskWorker worker = worker(1).start();
        eventually(() -> worker.status().problem().orElse("").contains("404: there is no queue kitchen"));
        assertThat(worker.status().attached()).isFalse();

        attachRefusal = null;

        eventually(() -> worker.status().attached());
    }

    @Test
    void aResultThatTheNodeCannotReadCostsNoOutcome() throws Exception {
        worker(3).start();
        outcome("unreadable").complete(Outcome.done(new BigDecimal("1e9999")));
        outcome("huge").complete(Outcome.done("x".repeat(5 << 20)));
        outcome("plain").complete(Outcome.done(new BigDecimal("0.10")));

        next(offers).deliver("1h", "unreadable", "huge", "plain");

        assertThat(List.of(next(settled), next(settled), next(settled)))
                .map(answer -> answer.delivery() + " " + answer.outcome() + " "
                        + answer.entry().path("result"))
                .containsExactlyInAnyOrder("unreadable done ", "huge done ", "plain done 0.10");
    }

    @Test
    void aResultThatTheNodeDropsIsLoggedEvenIfItSharedAFrame() throws Exception {
        BlockingQueue<String> warnings = new LinkedBlockingQueue<>();
        AppenderBase<ILoggingEvent> capture = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                warnings.add(event.getFormattedMessage());
            }
        };
        Logger log = (Logger) LoggerFactory.getLogger("dev.tiffin.client.transport.SettleBatcher");
        capture.start();
        log.addAppender(capture);
        try {
            String[] ids = IntStream.range(0, 50).mapToObj(Integer::toString).toArray(String[]::new);
            Stream.of(ids).forEach(id -> outcome(id).complete(Outcome.done(id)));
            tooLargeOnce.add("25");
            worker(ids.length).start();

            next(offers).deliver("1h", ids);

            assertThat(next(warnings)).contains("lost", "the result is too large");
        } finally {
            log.detachAppender(capture);
        }
    }

    @Test
    void aTokenSourceThatGoesDownCostsNoOutcome() throws Exception {
        AtomicReference<String> token = new AtomicReference<>("t");
        try (TiffinConnection renewing = TiffinConnection.builder(node.url())
                .token(() -> requireNonNull(token.get(), "the issuer is down"))
                .build()) {
            renewing.worker("kitchen").handle(COOK, delivery -> Outcome.done()).start();
            Call attach = next(offers);

            token.set(null);
            attach.deliver("1h", "a");

            assertSettled("a", "done");
        }
    }

    @Test
    void aCallbackOnAWorkersThreadIsToldNotToWaitForADrain() throws Exception {
        TaskWorker busy = worker(1).start();
        next(offers).deliver("1h", "a");
        next(started);
        TaskWorker idle = worker(1).start();

        CompletableFuture<Void> closed = busy.drain(Duration.ofMinutes(1)).thenRun(idle::close);
        outcome("a").complete(Outcome.done());

        assertThat(closed).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("use async()");
    }

    @Test
    void anInterruptedThreadsSubmitIsNotSent() {
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> tiffin.tasks().submit(COOK.task("a")))
                    .hasMessageContaining("interrupted")
                    .isInstanceOfSatisfying(
                            TiffinException.class, e -> assertThat(e.outcome()).contains(WriteOutcome.NOT_STORED));
            assertThat(tiffin.status().bufferedBytes()).isZero();
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aTokenSourceThatIsDownAtFirstFailsNeitherTheBuildNorTheWorker() {
        AtomicReference<String> token = new AtomicReference<>();
        try (TiffinConnection late = TiffinConnection.builder(node.url())
                .token(() -> requireNonNull(token.get(), "the issuer is down"))
                .build()) {
            TaskWorker worker = late.worker("kitchen")
                    .handle(COOK, delivery -> Outcome.done())
                    .start();
            eventually(() -> worker.status().problem().orElse("").contains("the issuer is down"));
            token.set("t");
            eventually(() -> worker.status().attached());
        }
    }
}
