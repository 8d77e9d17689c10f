package dev.tiffin.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TaskType;
import dev.tiffin.client.BlockingTasks;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What only the kit can show exactly: the order of starts, and their times. */
class InMemoryFlowControlTest {
    private static final TaskType<String> SAY = TaskType.of("orders", "say", String.class);
    private static final TaskType<String> SLOW = TaskType.of("orders", "slow", String.class);
    private static final TaskType<BigDecimal> PAY = TaskType.of("payments", "pay", BigDecimal.class);
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final InMemoryTiffin kit = new InMemoryTiffin(START).queue("orders");
    private final BlockingTasks tasks = kit.connection().tasks();
    private final List<String> ran = new ArrayList<>();

    InMemoryFlowControlTest() {
        kit.connection()
                .worker("orders")
                .handle(SAY, this::record)
                .handle(SLOW, delivery -> {
                    kit.advance(Duration.ofSeconds(5));
                    return record(delivery);
                })
                .start();
    }

    private Outcome record(Delivery<?> delivery) {
        ran.add(delivery.payload() + "@"
                + Duration.between(START, kit.clock().instant()).toMillis());
        return Outcome.done();
    }

    @Test
    void aHighTaskPassesALongBacklog() {
        for (int thousands = 0; thousands < 3; thousands++) {
            tasks.submitAll(Collections.nCopies(1000, SAY.task("normal")));
        }
        tasks.submit(SAY.task("high").withPriority(Priority.HIGH));

        kit.runDueTasks();

        assertThat(ran).hasSize(3001).startsWith("high@0");
    }

    @Test
    void groupsTakeTurnsByWeightAndTheirRateIsIgnored() {
        kit.queue("orders", "{\"groups\": {\"rate_limit\": 1, \"weights\": {\"large\": 3}}}");
        for (String group : List.of("large", "small")) {
            tasks.submitAll(Collections.nCopies(1000, SAY.task(group).withGroup(group)));
        }

        kit.runDueTasks();

        assertThat(ran).hasSize(2000);
        assertThat(Collections.frequency(ran.subList(0, 400), "small@0")).isBetween(95, 105);
    }

    @Test
    void aCapHoldsBackOnlyItsOwnGroupWhileAHandlerMovesTime() {
        kit.queue("orders", "{\"groups\": {\"concurrency\": 1}}");
        tasks.submit(SLOW.task("slow").withGroup("a"));
        tasks.submit(SAY.task("same").withGroup("a").withDelay(Duration.ofSeconds(1)));
        tasks.submit(SAY.task("other").withGroup("b").withDelay(Duration.ofSeconds(1)));

        kit.runDueTasks();

        assertThat(ran).containsExactly("other@1000", "slow@5000", "same@5000");
    }

    @Test
    void aTaskThatIsCancelledBeforeItsHandlerStartsFreesItsPlaceAtOnce() {
        kit.queue("payments", "{\"track\": true, \"concurrency\": 1}");
        kit.connection().worker("payments").handle(PAY, this::record).start();
        TaskType<String> cancel = TaskType.of("orders", "cancel", String.class);
        kit.connection()
                .worker("orders")
                .handle(
                        cancel,
                        delivery ->
                                Outcome.done(tasks.cancel("payments", "first").id()))
                .start();
        tasks.submit(cancel.task(""));
        tasks.submitAll(List.of(PAY.task(BigDecimal.ONE).withId("first"), PAY.task(BigDecimal.TEN)));

        kit.runDueTasks();

        assertThat(ran).containsExactly("10@0");
    }

    @Test
    void aBurstEndsAfterItsWaitOrItsMaxWait() {
        Debounce debounce = Debounce.of("menu", Duration.ofSeconds(3)).withMaxWait(Duration.ofSeconds(5));
        for (String change : List.of("a", "b", "c", "d")) {
            tasks.submit(SAY.task(change).withDebounce(debounce));
            kit.advance(Duration.ofSeconds(2));
        }
        assertThat(tasks.find(TaskQuery.scheduled("orders")).map(task -> task.payload(SAY)))
                .containsExactly("d");

        kit.advance(Duration.ofMinutes(1));

        assertThat(ran).containsExactly("c@5000", "d@9000");
    }

    @Test
    void aDebouncedSubscriberGetsEachCustomersLastChange() {
        kit.namespace("prefs", """
                {"on_change": [{"queue": "orders", "name": "changed", "debounce": {"wait": "1s"}}]}""");
        record Change(int version) {}
        kit.connection()
                .worker("orders")
                .handle(TaskType.of("orders", "changed", Change.class), this::record)
                .start();
        for (int value = 1; value <= 3; value++) {
            kit.connection().metadata().put("42", "prefs", value);
        }
        kit.connection().metadata().put("43", "prefs", 1);

        kit.advance(Duration.ofMinutes(1));

        assertThat(ran).containsExactly("Change[version=3]@1000", "Change[version=1]@1000");
    }

    @Test
    void aDedupeKeyHoldsUntilAStartOrForATime() {
        for (String round : List.of("1", "2", "3")) {
            Task<String> started =
                    SAY.task("started" + round).withDedupeKey("a").withDedupeUntil(DedupeUntil.STARTED);
            Task<String> timed = SAY.task("timed" + round)
                    .withDedupeKey("b")
                    .withDedupeUntil(DedupeUntil.after(Duration.ofSeconds(2)));
            tasks.submitAll(List.of(started, started, timed));
            kit.advance(Duration.ofSeconds(1));
        }

        assertThat(ran).containsExactly("started1@0", "timed1@0", "started2@1000", "started3@2000", "timed3@2000");
    }

    @Test
    void aNextTaskWaitsForItsQueueAndCountsItsDelayFromItsParentsEnd() {
        Task<String> later = SAY.task("later").withDelay(Duration.ofSeconds(1));
        tasks.submit(SLOW.task("slow").withThen(PAY.task(BigDecimal.TEN).withThen(later)));
        kit.runDueTasks();
        kit.connection().worker("payments").handle(PAY, this::record).start();

        kit.queue("payments").advance(Duration.ofMinutes(1));

        assertThat(ran).containsExactly("slow@5000", "10@5000", "later@6000");
        assertThat(kit.submitted(PAY)).map(Task::payload).containsExactly(BigDecimal.TEN);
    }

    @Test
    void aSubmitIsReadBackWithEveryField() {
        tasks.openBatch("b", SAY.task("callback"));
        Task<String> member = SAY.task("member")
                .withPriority(Priority.LOW)
                .withGroup("pune")
                .withBatch("b")
                .withTrack(true)
                .withDedupeKey("k")
                .withDedupeUntil(DedupeUntil.ENDED)
                .withThen(PAY.task(new BigDecimal("19.90")))
                .withOnDead(SAY.task("sorry").withDebounce(Debounce.of("k", Duration.ofSeconds(1))));

        tasks.submit(member);

        assertThat(kit.submitted(SAY, PAY)).containsExactly(member);
        assertThat(kit.submitted(SAY).get(0).then().orElseThrow().payload()).isEqualTo(new BigDecimal("19.90"));
        assertThat(kit.delivery(member).group()).contains("pune");
    }

    @Test
    void aDetachedDeliveryHasTheParentThatItIsGiven() {
        Task<String> task = SAY.task("next");
        TaskParent.Batch batch = new TaskParent.Batch("b", 10, 4, 3, 2, 1);

        assertThat(kit.delivery(task).parent()).isEmpty();
        assertThat(kit.deliveryAfterDone(task, "p", new BigDecimal("19.90"))
                        .parent()
                        .orElseThrow()
                        .result(BigDecimal.class))
                .contains(new BigDecimal("19.90"));
        assertThat(kit.deliveryAfterDeath(task, "p", "no van").parent().flatMap(TaskParent::error))
                .contains("no van");
        assertThat(kit.deliveryAfterBatch(task, batch).parent().flatMap(TaskParent::batch))
                .contains(batch);
    }
}
