package dev.tiffin.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.BlockingTaskHandler;
import dev.tiffin.api.CustomerMetadata;
import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Document;
import dev.tiffin.api.HistoryEntry;
import dev.tiffin.api.HistoryPage;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TaskWorker;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.TrackedTask.State;
import dev.tiffin.api.WaitingTask;
import dev.tiffin.api.WriteOption;
import dev.tiffin.api.Written;
import dev.tiffin.client.BlockingTasks;
import dev.tiffin.client.TiffinConnection;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the in-memory kit and a real node must both do. Each test has its own task name and customer. */
abstract class TiffinContract {
    static final Map<String, String> QUEUES = Map.of("orders", """
            {"track": true, "partitions": 1, "max_attempts": 3, "backoff": {"min": "100ms", "max": "1s"}}""", "untracked", "{\"partitions\": 1}");
    static final Map<String, String> NAMESPACES = Map.of(
            "prefs",
            "{}",
            "brief",
            "{\"ttl\": \"200ms\"}",
            "kept",
            "{\"history\": \"1h\", \"max_cleared\": 0.2}",
            "strict",
            "{\"schema\": {\"properties\": {\"spice\": {\"maximum\": 5}}}}",
            "watched",
            "{\"on_change\": [{\"queue\": \"orders\", \"name\": \"changed\"}]}");
    static final Duration PATIENCE = Duration.ofMinutes(2);

    record Order(String number, BigDecimal total, Instant placedAt) {}

    private final String unique = UUID.randomUUID().toString();
    private final TaskType<String> say = TaskType.of("orders", unique, String.class);
    private final List<String> ran = new CopyOnWriteArrayList<>();
    private final List<TaskWorker> workers = new CopyOnWriteArrayList<>();

    abstract TiffinConnection tiffin();

    abstract Instant now();

    /** Lets time pass until the assertion holds. */
    abstract void eventually(Runnable assertion);

    abstract List<DeadTask> deadLetters(String queue);

    @AfterEach
    void stopWorkers() {
        workers.forEach(TaskWorker::close);
    }

    @Test
    void aTaskReachesItsHandlerThroughJsonAndItsResultComesBack() {
        TaskType<Order> place = TaskType.of("orders", unique, Order.class);
        Order order = new Order("7", new BigDecimal("12345678901234567890.10"), Instant.parse("2030-01-01T00:00:00Z"));
        work(place, delivery -> {
            ran.add(delivery.id() + delivery.key() + delivery.headers() + delivery.attempt());
            assertThat(delivery.payload()).isNotSameAs(order);
            return Outcome.done(delivery.payload());
        });

        String id = tiffin().tasks()
                .submit(place.task(order).withId(unique).withKey("42").withHeader("tenant", "a"));

        assertThat(tiffin().tasks().result("orders", id, Order.class, PATIENCE)).isEqualTo(order);
        assertThat(ran).containsExactly(unique + "Optional[42]{tenant=a}1");
        assertThat(status(id).attempts()).isEqualTo(1);
    }

    @Test
    void bytesTravelAsTheyAreAndAnAsynchronousHandlerAnswersLater() {
        TaskType<byte[]> raw = TaskType.of("orders", unique, byte[].class);
        workers.add(tiffin().worker("orders")
                .handleAsync(
                        raw,
                        delivery -> CompletableFuture.supplyAsync(
                                () -> Outcome.done(new String(delivery.payload(), UTF_8))))
                .start());

        String id = tiffin().tasks().submit(raw.task("not { JSON".getBytes(UTF_8)));

        assertThat(end(id).result(String.class)).contains("not { JSON");
    }

    @Test
    void aPayloadThatDoesNotFitIsDeadAtOnce() {
        work(TaskType.of("orders", unique, Order.class), delivery -> Outcome.done());

        TrackedTask ended = end(tiffin().tasks().submit(say.task("no order")));

        assertThat(ended.state()).isEqualTo(State.DEAD);
        assertThat(ended.attempts()).isEqualTo(1);
        assertThat(ended.error().orElseThrow()).startsWith("the payload is not a " + Order.class.getName());
    }

    @Test
    void aFailingTaskBacksOffUntilItIsADeadLetter() {
        List<Instant> starts = new CopyOnWriteArrayList<>();
        work(say, delivery -> {
            starts.add(now());
            throw new IllegalStateException("attempt " + delivery.attempt());
        });

        String id = tiffin().tasks().submit(say.task("a"));

        assertThat(end(id).state()).isEqualTo(State.DEAD);
        assertThat(starts).hasSize(3);
        assertThat(Duration.between(starts.get(0), starts.get(1))).isGreaterThanOrEqualTo(Duration.ofMillis(99));
        assertThat(Duration.between(starts.get(1), starts.get(2))).isGreaterThanOrEqualTo(Duration.ofMillis(199));
        eventually(() -> assertThat(deadLetters("orders"))
                .filteredOn(dead -> dead.id().equals(id))
                .singleElement()
                .satisfies(dead -> {
                    assertThat(dead.attempts()).isEqualTo(3);
                    assertThat(dead.error()).startsWith("java.lang.IllegalStateException: attempt 3");
                }));
    }

    @Test
    void aReleaseCostsNoAttemptAndAFailIsFinal() {
        work(say, delivery -> {
            ran.add("attempt " + delivery.attempt());
            return ran.size() < 3 ? Outcome.release(Duration.ofMillis(10)) : Outcome.fail("no such dish");
        });

        TrackedTask ended = end(tiffin().tasks().submit(say.task("a")));

        assertThat(ran).containsExactly("attempt 1", "attempt 1", "attempt 1");
        assertThat(ended.state()).isEqualTo(State.DEAD);
        assertThat(ended.error()).contains("no such dish");
    }

    @Test
    void aRetryHoldsItsKeyAndADelayedTaskTakesItsPlaceWhenItIsDue() {
        work(say, delivery -> {
            ran.add(delivery.payload());
            return delivery.payload().equals("first") && delivery.attempt() == 1
                    ? Outcome.retry("busy")
                    : Outcome.done();
        });
        tiffin().tasks()
                .submitAll(List.of(
                        say.task("first").withKey(unique), say.task("second").withKey(unique)));
        Instant submitted = now();

        end(tiffin().tasks().submit(say.task("delayed").withKey(unique).withDelay(Duration.ofMillis(500))));

        assertThat(ran).containsExactly("first", "first", "second", "delayed");
        assertThat(now()).isAfterOrEqualTo(submitted.plusMillis(500));
    }

    @Test
    void onlyTheFirstTaskWithADeduplicationKeyRuns() {
        recordRuns();
        String first = tiffin().tasks().submit(say.task("first").withDedupeKey(unique));
        end(first);

        TrackedTask second = end(tiffin().tasks().submit(say.task("second").withDedupeKey(unique)));
        tiffin().tasks().submit(say.task("again").withId(first).withDedupeKey(unique));

        assertThat(second.state()).isEqualTo(State.CANCELLED);
        assertThat(second.error()).contains("a duplicate of task '" + first + "'");
        assertThat(status(first).state()).isEqualTo(State.DONE);
        assertThat(ran).containsExactly("first");
    }

    @Test
    void aTaskExpiresWhenItsRetryWouldComeTooLate() {
        work(say, delivery -> Outcome.retry("closed", Duration.ofDays(2)));

        String retried = tiffin().tasks().submit(say.task("a").withExpiresAt(now().plus(Duration.ofDays(1))));
        String late = tiffin().tasks().submit(say.task("b").withExpiresAt(now().minusSeconds(1)));

        assertThat(List.of(end(retried), end(late)))
                .map(task -> task.state() + " after " + task.attempts())
                .containsExactly("EXPIRED after 1", "EXPIRED after 0");
    }

    @Test
    void aScheduledTaskCanBeCancelledAndOneThatHasEndedCannot() {
        recordRuns();
        Instant due = Instant.ofEpochSecond(now().getEpochSecond() + 86_400);
        String scheduled = tiffin().tasks().submit(say.task("tomorrow").withRunAt(due));
        String done = end(tiffin().tasks().submit(say.task("today"))).id();

        TrackedTask waiting = tiffin().tasks().waitFor("orders", scheduled, Duration.ofMillis(50));

        assertThat(waiting.state()).isEqualTo(State.SCHEDULED);
        assertThat(waiting.runAt()).contains(due);
        assertThat(tiffin().tasks().cancel("orders", scheduled).state()).isEqualTo(State.CANCELLED);
        refused(() -> tiffin().tasks().cancel("orders", done), 409, "has already ended as done");
        assertThat(ran).containsExactly("today");
    }

    @Test
    void aCancelTellsARunningHandlerToStop() {
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        work(say, delivery -> {
            try {
                tiffin().tasks().async().cancel("orders", delivery.id()).get();
                Thread.sleep(delivery.stopRequested() ? 0 : PATIENCE.toMillis());
            } finally {
                stopped.complete(delivery.stopRequested());
            }
            return Outcome.retry("stopped");
        });

        assertThat(end(tiffin().tasks().submit(say.task("a"))).state()).isEqualTo(State.CANCELLED);
        eventually(() -> assertThat(stopped).isCompletedWithValue(true));
    }

    @Test
    void aTaskWaitsForAWorkerThatTakesItsName() {
        work(TaskType.of("orders", unique + "-other", String.class), delivery -> Outcome.done());
        String id = tiffin().tasks().submit(say.task("a"));
        assertThat(tiffin().tasks()
                        .waitFor("orders", id, Duration.ofMillis(100))
                        .state())
                .isEqualTo(State.QUEUED);

        recordRuns();

        assertThat(end(id).state()).isEqualTo(State.DONE);
    }

    @Test
    void aResultPastTheLimitIsDroppedAndItsTaskIsDone() {
        work(say, delivery -> Outcome.done("x".repeat(300_000)));

        TrackedTask ended = end(tiffin().tasks().submit(say.task("a")));

        assertThat(ended.state()).isEqualTo(State.DONE);
        assertThat(ended.resultJson()).isEmpty();
        assertThat(ended.error().orElseThrow()).contains("is 300002 bytes; the limit is 262144");
    }

    @Test
    void badSubmitsAndQuestionsAreRefused() {
        Consumer<String> submitTo = queue ->
                tiffin().tasks().submit(TaskType.of(queue, "a", String.class).task("a"));
        refused(() -> submitTo.accept("missing"), 404, "there is no queue 'missing'");
        refused(() -> submitTo.accept("Orders"), 400, "is not a valid queue name");
        refused(() -> submitTo.accept("tiffin.imports"), 409, "are Tiffin's own");
        refused(() -> tiffin().tasks().submit(say.task("x".repeat(300_000))), 413, "the limit is 262144");
        refused(
                () -> tiffin().tasks()
                        .submitAll(List.of(
                                say.task("a").withId(unique), say.task("b").withKey(""))),
                400,
                "/tasks/1/key");
        refused(
                () -> tiffin().tasks().submitAll(Collections.nCopies(20, say.task("x".repeat(250_000)))),
                413,
                "the call is 500");
        refused(() -> status(unique), 404, "queue orders knows no task");
        refused(() -> tiffin().tasks().status("untracked", "1"), 404, "does not track its tasks");
        assertThatThrownBy(() -> submitTo.accept("missing"))
                .isInstanceOfSatisfying(
                        TiffinException.class,
                        e -> assertThat(e.outcome()).contains(TiffinException.WriteOutcome.NOT_STORED));
    }

    @Test
    void versionsRiseOnlyWithAChangeAndGoOnAfterADelete() {
        List<Written> writes = List.of(
                tiffin().metadata().delete(unique, "prefs"),
                tiffin().metadata().put(unique, "prefs", Map.of("spice", 1)),
                tiffin().metadata().put(unique, "prefs", Map.of("spice", 1)),
                tiffin().metadata().delete(unique, "prefs"),
                tiffin().metadata().put(unique, "prefs", Map.of("spice", 1)));

        assertThat(writes).map(Written::version).containsExactly(0L, 1L, 1L, 2L, 3L);
        assertThat(document("prefs").updatedAt()).isEqualTo(writes.get(4).updatedAt());
    }

    @Test
    void aWriteHeedsItsCondition() {
        refused(() -> tiffin().metadata().put(unique, "prefs", 1, WriteOption.ifExists()), 412, "there is no document");
        tiffin().metadata().put(unique, "prefs", 1, WriteOption.ifAbsent());
        tiffin().metadata().put(unique, "prefs", 2, WriteOption.ifVersion(1));

        refused(() -> tiffin().metadata().put(unique, "prefs", 3, WriteOption.ifVersion(1)), 412, "is at version 2");
        refused(() -> tiffin().metadata().put(unique, "prefs", 3, WriteOption.ifAbsent()), 412, "is at version 2");
        assertThat(document("prefs").json()).isEqualTo("2");
    }

    @Test
    void aPatchMergesAndAnIncrementIsExact() {
        tiffin().metadata().patch(unique, "prefs", Map.of("diet", Map.of("vegan", true)));
        tiffin().metadata().patch(unique, "prefs", Map.of("diet", Map.of("nuts", false)));
        tiffin().metadata().patch(unique, "prefs", Map.of("diet", Collections.singletonMap("vegan", null)));
        tiffin().metadata().increment(unique, "prefs", Map.of("/spent/total", 0.1));
        tiffin().metadata().increment(unique, "prefs", Map.of("/spent/total", new BigDecimal("9007199254740993.20")));

        assertThat(document("prefs").json())
                .isEqualTo("{\"diet\":{\"nuts\":false},\"spent\":{\"total\":9007199254740993.30}}");
        refused(() -> tiffin().metadata().increment(unique, "prefs", Map.of("/diet", 1)), 422, "not a number");
    }

    @Test
    void listsGainAndLoseValuesAndAJsonPatchAppliesWholeOrNotAtAll() {
        assertThat(tiffin().metadata()
                        .remove(unique, "prefs", Map.of("/tags", List.of("a")))
                        .version())
                .isZero();
        tiffin().metadata().add(unique, "prefs", Map.of("/tags", List.of("a", "b", new BigDecimal("1.50"))));
        tiffin().metadata().remove(unique, "prefs", Map.of("/tags", List.of("a")));
        List<Map<String, String>> patch = List.of(
                Map.of("op", "move", "from", "/tags/0", "path", "/first"),
                Map.of("op", "test", "path", "/first", "value", "b"));
        assertThat(tiffin().metadata().jsonPatch(unique, "prefs", patch).version())
                .isEqualTo(3);

        refused(() -> tiffin().metadata().jsonPatch(unique, "prefs", patch), 409, "holds another value");
        assertThat(document("prefs").json()).isEqualTo("{\"tags\":[1.50],\"first\":\"b\"}");
    }

    @Test
    void historyHasEachVersionUntilAnErasure() {
        for (int n = 1; n <= 100; n++) {
            tiffin().metadata().put(unique, "kept", new BigDecimal(n + ".0"));
        }
        Written deleted = tiffin().metadata().delete(unique, "kept");

        HistoryPage first = tiffin().metadata().history(unique, "kept");
        HistoryEntry newest = first.items().get(0);
        assertThat(first.items()).hasSize(100);
        assertThat(List.of(newest.version(), newest.updatedAt(), newest.by(), newest.job(), newest.document()))
                .containsExactly(
                        101L, deleted.updatedAt(), Optional.of("anonymous"), Optional.empty(), Optional.empty());
        HistoryPage last =
                tiffin().metadata().history(unique, "kept", first.next().orElseThrow());
        assertThat(last.items())
                .map(entry -> entry.document().orElseThrow().json())
                .containsExactly("1.0");
        assertThat(last.next()).isEmpty();

        tiffin().metadata().erase(unique);
        assertThat(tiffin().metadata().history(unique, "kept").items()).isEmpty();
        refused(() -> tiffin().metadata().history(unique, "missing"), 404, "there is no namespace 'missing'");
    }

    @Test
    void anIdempotencyKeyAppliesAWriteOnceHoweverManyFollowIt() {
        for (int round = 0; round < 2; round++) {
            for (int key = 1; key <= 12; key++) {
                Written written = tiffin().metadata()
                        .increment(unique, "prefs", Map.of("/orders", 1), WriteOption.idempotencyKey("order-" + key));
                assertThat(written.version()).isEqualTo(key);
            }
        }

        assertThat(document("prefs").json()).isEqualTo("{\"orders\":12}");
        refused(
                () -> tiffin().metadata().put(unique, "prefs", 1, WriteOption.idempotencyKey("order-1")),
                409,
                "already used for a different write");
    }

    @Test
    void aSchemaRefusesADocumentAndAMissingNamespaceAnyWrite() {
        refused(
                () -> tiffin().metadata().put(unique, "strict", Map.of("spice", 6)),
                422,
                "does not match version 1 of the schema of 'strict': /spice");
        refused(() -> tiffin().metadata().put(unique, "missing", 1), 404, "there is no namespace 'missing'");
        refused(() -> tiffin().metadata().read(""), 400, "customer_id");

        assertThat(tiffin().metadata().read(unique, "strict", "missing").namespaces())
                .isEmpty();
    }

    @Test
    void documentsAreLookedUpExpireAndAreErased() {
        tiffin().metadata().put(unique, "strict", 1);
        tiffin().metadata().put(unique, "prefs", 1);
        tiffin().metadata().put(unique, "brief", 1);

        eventually(() -> assertThat(
                        tiffin().metadata().readConsistent(unique).namespaces().keySet())
                .containsExactly("prefs", "strict"));
        List<CustomerMetadata> found = tiffin().metadata().lookup(List.of("nobody", unique), "prefs");
        assertThat(found)
                .map(customer -> customer.customerId() + customer.namespaces().keySet())
                .containsExactly("nobody[]", unique + "[prefs]");

        tiffin().metadata().erase(unique);
        assertThat(tiffin().metadata().read(unique).namespaces()).isEmpty();
    }

    @Test
    void aChangeStartsItsSubscribersTask() {
        work(TaskType.of("orders", "changed", JsonNode.class), delivery -> {
            ran.add(delivery.key().orElseThrow() + delivery.payload());
            return Outcome.done();
        });

        tiffin().metadata().put(unique, "watched", 1);
        tiffin().metadata().put(unique, "watched", 1);
        tiffin().metadata().delete(unique, "watched");

        String task =
                unique + "{\"customer_id\":\"" + unique + "\",\"namespace\":\"watched\",\"version\":%d,\"deleted\":%b}";
        eventually(() ->
                assertThat(ran.stream().distinct()).containsExactly(task.formatted(1, false), task.formatted(2, true)));
    }

    @Test
    void aChainPassesOnItsResultOrItsErrorAcrossQueues() {
        TaskType<String> step = TaskType.of("untracked", unique, String.class);
        work(step, delivery -> {
            ran.add(delivery.payload() + delivery.parent().flatMap(parent -> parent.result(BigDecimal.class)));
            return delivery.payload().equals("charge") ? Outcome.done(new BigDecimal("19.90")) : Outcome.fail("no van");
        });
        work(say, delivery -> {
            ran.add(delivery.payload()
                    + delivery.parent().flatMap(TaskParent::error)
                    + delivery.priority()
                    + delivery.group()
                    + delivery.maxAttempts());
            return Outcome.done();
        });
        Task<String> refund = say.task("refund").withPriority(Priority.HIGH).withGroup("pune");
        Task<String> ship = step.task("ship")
                .withDelay(Duration.ofMillis(100))
                .withThen(say.task("thank"))
                .withOnDead(refund);

        String id = tiffin().tasks().submit(step.task("charge").withThen(ship).withOnDead(say.task("apologize")));

        eventually(() -> assertThat(ran)
                .containsExactly(
                        "chargeOptional.empty", "shipOptional[19.90]", "refundOptional[no van]HIGHOptional[pune]3"));
        refused(() -> tiffin().tasks().status("untracked", id), 404, "track");
        String tracked = tiffin().tasks().submit(step.task("charge").withTrack(true));
        assertThat(tiffin().tasks().result("untracked", tracked, BigDecimal.class, PATIENCE))
                .isEqualTo("19.90");
    }

    @Test
    void aBatchCountsEachMemberOnceAndThenCallsBack() {
        BlockingTasks tasks = tiffin().tasks();
        work(say, delivery -> {
            delivery.parent().flatMap(TaskParent::batch).ifPresent(batch -> ran.add(batch.toString()));
            return delivery.payload().equals("fail") ? Outcome.fail("no") : Outcome.done();
        });
        Function<String, Task<String>> member =
                what -> say.task(what).withId(unique + what).withBatch(unique);
        refused(() -> tasks.submit(member.apply("early")), 404, "there is no batch");

        tasks.openBatch(unique, say.task("callback"));
        assertThat(tasks.openBatch(unique, say.task("callback")).state()).isEqualTo(BatchStatus.State.OPEN);
        refused(() -> tasks.openBatch(unique, say.task("another")), 409, "another callback");
        Task<String> resent = member.apply("resent").withDedupeKey(unique);
        tasks.submitAll(List.of(member.apply("twice"), member.apply("twice"), member.apply("fail"), resent, resent));
        tasks.submit(member.apply("cancel").withDelay(Duration.ofDays(1)));
        assertThat(tasks.closeBatch(unique, 4).state()).isEqualTo(BatchStatus.State.CLOSED);
        refused(() -> tasks.closeBatch(unique, 5), 409, "closed with 4");
        eventually(() -> assertThat(tasks.batchStatus(unique).ended()).isEqualTo(3));
        assertThat(ran).isEmpty();
        tasks.cancel("orders", unique + "cancel");

        eventually(() -> assertThat(ran).containsExactly(new TaskParent.Batch(unique, 4, 2, 1, 1, 0).toString()));
        eventually(() -> assertThat(tasks.batchStatus(unique).state()).isEqualTo(BatchStatus.State.DONE));
        refused(() -> tasks.abandonBatch(unique), 409, "is done");
    }

    @Test
    void aBatchIsAbandonedOnRequestOrAtItsTimeOut() {
        BlockingTasks tasks = tiffin().tasks();
        tasks.openBatch(unique, say.task("callback"));
        tasks.openBatch(unique + "-brief", say.task("callback"), Duration.ofSeconds(1));

        assertThat(tasks.abandonBatch(unique).state()).isEqualTo(BatchStatus.State.ABANDONED);
        refused(() -> tasks.submit(say.task("late").withBatch(unique)), 409, "abandoned");
        eventually(
                () -> assertThat(tasks.batchStatus(unique + "-brief").reason()).contains("timeout"));
    }

    @Test
    void aBurstRunsOnlyItsLastTask() {
        recordRuns();
        String first =
                tiffin().tasks().submit(say.task("first").withDebounce(Debounce.of(unique, Duration.ofHours(1))));
        String last =
                tiffin().tasks().submit(say.task("last").withDebounce(Debounce.of(unique, Duration.ofMillis(100))));

        assertThat(end(last).state()).isEqualTo(State.DONE);
        assertThat(end(first).error()).contains("superseded by task '" + last + "'");
        assertThat(ran).containsExactly("last");
    }

    @Test
    void aKeyThatHoldsUntilItsTaskEndsIsThenFree() {
        Function<String, Task<String>> task =
                what -> say.task(what).withKey(unique).withDedupeKey(unique).withDedupeUntil(DedupeUntil.ENDED);
        List<String> ids = tiffin().tasks().submitAll(List.of(task.apply("first"), task.apply("duplicate")));
        recordRuns();

        assertThat(ids).map(id -> end(id).state()).containsExactly(State.DONE, State.CANCELLED);
        end(tiffin().tasks().submit(task.apply("afterwards")));
        assertThat(ran).containsExactly("first", "afterwards");
    }

    @Test
    void untrackedTasksAreFoundThenCancelledOrRunNow() {
        BlockingTasks tasks = tiffin().tasks();
        TaskType<String> step = TaskType.of("untracked", unique, String.class);
        for (String what : List.of("run", "cancel", "stay")) {
            tasks.submit(step.task(what).withId(unique).withKey(what).withDelay(Duration.ofDays(1)));
        }
        String queued = tasks.submit(step.task("withdrawn"));
        TaskQuery scheduled = TaskQuery.scheduled("untracked").name(unique);

        assertThat(tasks.find(scheduled.limit(2)).map(task -> task.payload(step)))
                .containsExactlyInAnyOrder("run", "cancel", "stay");
        assertThat(tasks.find(scheduled.dueBefore(now().plusSeconds(3600)))).isEmpty();
        assertThat(tasks.find(TaskQuery.queued("untracked").name(unique)).map(WaitingTask::id))
                .containsExactly(queued);

        assertThat(tasks.cancel("untracked", queued).state()).isEqualTo(State.CANCELLED);
        tasks.find(scheduled.key("cancel")).forEach(tasks::cancel);
        tasks.find(scheduled.key("run")).forEach(tasks::runNow);
        work(step, delivery -> {
            ran.add(delivery.payload());
            return Outcome.done();
        });

        eventually(() -> assertThat(ran).containsExactly("run"));
        eventually(() -> assertThat(tasks.find(scheduled).map(task -> task.payload(step)))
                .containsExactly("stay"));
        refused(() -> tasks.runNow("untracked", "nothing"), 404, "no waiting task");
    }

    private <T> void work(TaskType<T> type, BlockingTaskHandler<T> handler) {
        workers.add(tiffin().worker(type.queue()).handle(type, handler).start());
    }

    private void recordRuns() {
        work(say, delivery -> {
            ran.add(delivery.payload());
            return Outcome.done();
        });
    }

    private TrackedTask status(String id) {
        return tiffin().tasks().status("orders", id);
    }

    private TrackedTask end(String id) {
        TrackedTask task = tiffin().tasks().waitFor("orders", id, PATIENCE);
        assertThat(task.state().ended()).as("%s has ended", task).isTrue();
        return task;
    }

    private Document document(String namespace) {
        return tiffin().metadata().readConsistent(unique).namespaces().get(namespace);
    }

    private static void refused(ThrowingCallable call, int status, String why) {
        assertThatThrownBy(call)
                .hasMessageContaining(why)
                .isInstanceOfSatisfying(
                        TiffinException.class, e -> assertThat(e.status()).isEqualTo(status));
    }
}
