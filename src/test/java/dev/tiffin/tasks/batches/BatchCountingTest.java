package dev.tiffin.tasks.batches;

import static dev.tiffin.tasks.batches.MemberOutcome.DEAD;
import static dev.tiffin.tasks.batches.MemberOutcome.DONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.batches.Batch.Phase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The counter, the finisher and the sweeper, on a store in memory. A new counter stands for a node that took over. */
class BatchCountingTest {
    private static final Vertx VERTX = Vertx.vertx();
    private static final Duration RETENTION = Duration.ofDays(7);
    private static final Duration TIMEOUT = Duration.ofDays(1);

    private record Callback(String dedupeKey, String parent) {}

    private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private volatile boolean diesAfterCallback;
    private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
    private final FlakyStateStore state = new FlakyStateStore(clock);
    private final BatchStore store = new BatchStore(state, clock, RETENTION);
    private final List<Callback> callbacks = new CopyOnWriteArrayList<>();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final BatchMetrics metrics = new BatchMetrics(meters);
    private final BatchFinisher finisher = new BatchFinisher(store, this::submit, metrics);
    private final BatchSweeper sweeper = new BatchSweeper(store, finisher, metrics, () -> true);

    @AfterAll
    static void stop() {
        VERTX.close().await();
    }

    private Future<Void> submit(byte[] callback, String dedupeKey, byte[] parent) {
        callbacks.add(new Callback(dedupeKey, new String(parent, UTF_8)));
        return diesAfterCallback ? Future.failedFuture("the node died") : Future.succeededFuture();
    }

    private BatchCounter newNode() {
        return new BatchCounter(VERTX, store, finisher, 64 << 20);
    }

    private void open(String id) {
        Batch.CallbackName then = new Batch.CallbackName("q", "report", "r");
        Instant since = now.minus(RETENTION.dividedBy(2));
        store.create(
                        new Batch.Definition(id, UUID.randomUUID().toString(), then, "", now, now.plus(TIMEOUT), since),
                        new byte[1])
                .await();
    }

    private void close(String id, long tasks) {
        store.change(id, batch -> batch.closed(tasks, now)).await();
    }

    private Batch batch(String id) {
        return store.get(id).await().orElseThrow();
    }

    private MemberEnd end(Object member, MemberOutcome outcome) {
        return new MemberEnd("b", EndedMember.of(member.toString(), outcome), now.toEpochMilli());
    }

    private void sweepAfter(Duration time) {
        now = now.plus(time);
        sweeper.step().await();
    }

    private static String parent(long tasks, MemberCounts counts) {
        return counts.addTo(Json.object().put("batch", "b").put("tasks", tasks)).toString();
    }

    @Test
    void aMillionMembersWithRepeatsAndATakeoverCostAFewHundredWrites() {
        open("b");
        close("b", 1_000_000);
        BatchCounter node = newNode();
        for (int from = 0; from < 1_000_000; from += 50_000) {
            assertThat(callbacks).isEmpty();
            node = from == 600_000 ? newNode() : node;
            List<MemberEnd> ends = IntStream.range(Math.max(0, from - 500), from + 50_000)
                    .mapToObj(i -> end(i, i % 1000 == 0 ? DEAD : DONE))
                    .toList();
            node.count("b", ends).await();
        }

        assertThat(callbacks)
                .map(Callback::parent)
                .containsExactly(parent(1_000_000, new MemberCounts(999_000, 1000, 0, 0)));
        assertThat(state.writes()).isLessThan(200);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void countsAreExactWhenTwoNodesRaceAndDieAndTheStoreFails(int seed) {
        Random random = new Random(seed);
        Map<Integer, MemberOutcome> best = new HashMap<>();
        List<List<MemberEnd>> uncounted = new ArrayList<>();
        for (int part = 0; part < 40; part++) {
            List<MemberEnd> ends = new ArrayList<>();
            for (int left = random.nextInt(random.nextBoolean() ? 20 : 200); left >= 0; left--) {
                int member = random.nextInt(1500);
                MemberOutcome outcome = MemberOutcome.ofRank(1 + random.nextInt(4));
                best.merge(member, outcome, (one, other) -> one.rank > other.rank ? one : other);
                ends.add(end(member, outcome));
            }
            uncounted.add(ends);
        }
        open("b");
        close("b", best.size() + 1);
        state.failShare(0.2, seed);
        List<BatchCounter> nodes = new ArrayList<>(List.of(newNode(), newNode()));

        countAll(uncounted, nodes, random);
        assertThat(callbacks).isEmpty();
        countAll(new ArrayList<>(List.of(List.of(end("last", DONE)))), nodes, random);

        state.failShare(0, seed);
        MemberCounts expected = new MemberCounts(
                Collections.frequency(best.values(), DONE) + 1,
                Collections.frequency(best.values(), DEAD),
                Collections.frequency(best.values(), MemberOutcome.CANCELLED),
                Collections.frequency(best.values(), MemberOutcome.EXPIRED));
        assertThat(callbacks.stream().distinct())
                .map(Callback::parent)
                .containsExactly(parent(best.size() + 1, expected));
        assertThat(batch("b").phase()).isEqualTo(Phase.DONE);
    }

    /** As the relays do: what failed, and now and then what succeeded, is counted again. */
    private void countAll(List<List<MemberEnd>> uncounted, List<BatchCounter> nodes, Random random) {
        while (!uncounted.isEmpty()) {
            Map<List<MemberEnd>, Future<?>> calls = new HashMap<>();
            for (int i = 0; i < 3 && !uncounted.isEmpty(); i++) {
                List<MemberEnd> ends = uncounted.remove(random.nextInt(uncounted.size()));
                calls.put(ends, nodes.get(random.nextInt(2)).count("b", ends));
            }
            Future.join(List.copyOf(calls.values())).otherwiseEmpty().await();
            calls.forEach((ends, result) -> {
                if (result.failed() || random.nextInt(10) == 0) {
                    uncounted.add(ends);
                }
            });
            if (random.nextInt(5) == 0) {
                nodes.set(random.nextInt(2), newNode());
            }
        }
    }

    @Test
    void aCallbackThatIsStoredAgainAfterACrashHasTheSameKeyAndCounts() {
        open("b");
        close("b", 1);
        diesAfterCallback = true;
        assertThatThrownBy(() -> newNode().count("b", List.of(end("a", DEAD))).await())
                .hasMessage("the node died");
        assertThat(batch("b").toJson().get("state").asText()).isEqualTo("closed");

        diesAfterCallback = false;
        newNode().count("b", List.of(end("a", DONE))).await();
        newNode().count("b", List.of(end("a", DONE))).await();

        assertThat(callbacks).hasSize(2).containsOnly(callbacks.get(0));
        assertThat(callbacks.get(0).parent()).isEqualTo(parent(1, new MemberCounts(0, 1, 0, 0)));
    }

    @Test
    void theSweeperCallsBackForANodeThatDiedAsItClosedAndLeavesOnlyWhatShowsTheBatch() {
        open("b");
        newNode()
                .count("b", IntStream.range(0, 100).mapToObj(i -> end(i, DONE)).toList())
                .await();
        close("b", 100);
        assertThat(state.kinds()).contains("batch-members", "batch-callback", "batches-unfinished");

        sweepAfter(Duration.ofSeconds(10));

        assertThat(callbacks).hasSize(1);
        assertThat(state.kinds()).containsExactlyInAnyOrder("batch", "batches");
        now = now.plus(RETENTION);
        assertThat(state.kinds()).isEmpty();
    }

    @Test
    void aBatchThatHangsShowsInTheGaugesAndThenTimesOut() {
        open("b");
        open("other");
        close("b", 1);

        sweepAfter(Duration.ofHours(1));
        assertThat(meters.get("tiffin.batches.unfinished").gauges()).allMatch(gauge -> gauge.value() == 1);
        assertThat(meters.get("tiffin.batches.quiet").gauge().value()).isEqualTo(3600);

        sweepAfter(TIMEOUT);
        newNode().count("b", List.of(end("late", DONE))).await();
        assertThat(batch("b").reason()).contains("timeout");
        assertThat(callbacks).isEmpty();
        assertThat(meters.get("tiffin.batches.finished")
                        .tag("outcome", "timed_out")
                        .counter()
                        .count())
                .isEqualTo(2);
        assertThat(meters.get("tiffin.batches.unfinished").gauges()).allMatch(gauge -> gauge.value() == 0);
    }

    @Test
    void aMemberOfAnEarlierBatchWithTheSameIdIsNotCounted() {
        open("b");
        MemberEnd early = end("a", DONE);
        now = now.plus(TIMEOUT).plus(RETENTION);
        open("b");

        newNode().count("b", List.of(early, end("c", DEAD))).await();

        assertThat(batch("b").tally().counts()).isEqualTo(new MemberCounts(0, 1, 0, 0));
    }

    @Test
    void aBatchWithTooManyMembersIsAbandoned() {
        open("b");
        MemberCounts tooMany = new MemberCounts(Batch.MAX_MEMBERS, 1, 0, 0);

        assertThat(batch("b")
                        .counted(new Batch.Tally(tooMany, 0, new byte[0]), now)
                        .reason())
                .isEqualTo("it has more than 5000000 members");
    }
}
