package dev.tiffin.tasks.waiting;

import static dev.tiffin.tasks.TestQueue.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.links.LinkChannel;
import dev.tiffin.platform.links.NodeLink;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.model.TaskStatus.State;
import dev.tiffin.tasks.waiting.TaskWaiters.Snapshot;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The test moves each link's messages and ends each read, so it chooses the order of every race. */
class TaskWaitersTest {
    private static final QueueSpec QUEUE = QueueSpec.withDefaults("q", "0", "kitchen", 10, Duration.ofSeconds(5));
    private static final int MAX_WAITERS = 10_000;

    private final Vertx vertx = Vertx.vertx();

    /** That of every node and caller. */
    private final Context context = vertx.getOrCreateContext();

    private final Map<String, State> store = new ConcurrentHashMap<>();
    private final List<String> reads = new CopyOnWriteArrayList<>();
    private final Queue<Runnable> openReads = new ConcurrentLinkedQueue<>();
    private final List<OneWayLink> links = new ArrayList<>();
    private final TaskWaiters api = node(false);
    private final TaskWaiters worker = node(true);
    private volatile boolean storeIsDown;

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void anEndOnAPeerIsToldAndCostsOneRead() {
        link(api, worker);
        Future<Snapshot> caller = waitOn(api, "a");
        settle();
        assertThat(caller.isComplete()).isFalse();
        reads.clear();

        end(worker, "a");
        settle();
        assertThat(state(caller)).isEqualTo(State.DONE);
        assertThat(reads).containsExactly("a");
    }

    @Test
    void anEndThatComesBeforeThePeerHasBeenAskedIsNotMissed() {
        link(api, worker);
        Future<Snapshot> caller = waitOn(api, "a");
        finishReads();
        end(worker, "a");
        assertThat(caller.isComplete()).isFalse();

        settle();
        assertThat(state(caller)).isEqualTo(State.DONE);
    }

    @Test
    void anEndDuringAReadIsNotMissed() {
        Future<Snapshot> caller = waitOn(worker, "a");
        end(worker, "a");

        settle();
        assertThat(state(caller)).isEqualTo(State.DONE);
    }

    @Test
    void aCancelReachesANodeThatHasNoLinkToItsOwn() {
        TaskWaiters otherApi = node(false);
        link(api, worker);
        link(otherApi, worker);
        Future<Snapshot> caller = waitOn(api, "a");
        settle();

        end(otherApi, "a");
        settle();
        assertThat(state(caller)).isEqualTo(State.DONE);
    }

    @Test
    void aLostLinkHidesNoEnd() {
        link(api, worker);
        Future<Snapshot> toldTooLate = waitOn(api, "a");
        Future<Snapshot> endsMeanwhile = waitOn(api, "b");
        Future<Snapshot> endsLater = waitOn(api, "c");
        settle();

        end(worker, "a");
        links.forEach(link -> link.from.linkListener().closed(link, Future.succeededFuture()));
        links.clear();
        settle();
        assertThat(state(toldTooLate)).isEqualTo(State.DONE);

        end(worker, "b");
        link(api, worker);
        settle();
        assertThat(state(endsMeanwhile)).isEqualTo(State.DONE);

        end(worker, "c");
        settle();
        assertThat(state(endsLater)).isEqualTo(State.DONE);
    }

    @Test
    void aCallerWhoHasRedrivenIsNotGivenTheEarlierEnd() {
        store.put("a", State.DEAD);
        Future<Snapshot> before = waitOn(api, "a");
        store.put("a", State.QUEUED);
        Future<Snapshot> after = waitOn(api, "a");

        settle();
        assertThat(state(before)).isEqualTo(State.DEAD);
        assertThat(after.isComplete()).isFalse();
    }

    @Test
    void endsThatNobodyTellsOfAreFoundAHundredAtATime() {
        List<Future<Snapshot>> callers = waitOn(api, 250, 250);
        settle();
        IntStream.range(0, 250).forEach(i -> store.put("t" + i, State.DONE));

        for (int answered : List.of(100, 200, 250)) {
            api.recheck();
            settle();
            assertThat(callers).filteredOn(Future::succeeded).hasSize(answered);
        }
    }

    @Test
    void manyCallersShareFewReadsAndOneMoreIsRefused() {
        List<Future<Snapshot>> callers = waitOn(worker, MAX_WAITERS, 100);
        assertThat(openReads).hasSizeBetween(1, 64);
        assertThat(Problems.statusOf(waitOn(worker, "a").cause())).isEqualTo(429);
        settle();
        assertThat(reads).hasSizeLessThanOrEqualTo(200);

        IntStream.range(0, 100).forEach(i -> end(worker, "t" + i));
        settle();
        assertThat(callers).allMatch(Future::succeeded);
        assertThat(waitOn(worker, "a").isComplete()).isFalse();
    }

    @Test
    void aFullNodeSharesItsPlacesEvenlyAmongThoseWhoWantThem() {
        List<Future<Snapshot>> shop = waitOn(worker, MAX_WAITERS, 100);
        settle();

        List<Future<Snapshot>> other = IntStream.range(0, MAX_WAITERS)
                .mapToObj(i -> worker.await(
                        "other",
                        () -> Future.succeededFuture(QUEUE),
                        "a",
                        TaskWaiters.MAX_WAIT,
                        Promise.promise().future()))
                .toList();
        settle();

        int half = MAX_WAITERS / 2;
        assertThat(shop.subList(0, half)).allMatch(oldest -> state(oldest) == State.QUEUED);
        assertThat(shop.subList(half, MAX_WAITERS)).noneMatch(Future::isComplete);
        assertThat(other.subList(0, half)).noneMatch(Future::isComplete);
        assertThat(other.subList(half, MAX_WAITERS)).allMatch(late -> Problems.statusOf(late.cause()) == 429);
    }

    @Test
    void aTaskWhoseCallersHaveLeftCostsNothing() {
        link(api, worker);
        Promise<Void> leaves = Promise.promise();
        Future<Snapshot> caller =
                api.await("shop", () -> Future.succeededFuture(QUEUE), "a", TaskWaiters.MAX_WAIT, leaves.future());
        settle();
        leaves.complete();
        settle();
        assertThat(state(caller)).isEqualTo(State.QUEUED);
        reads.clear();

        end(worker, "a");
        api.recheck();
        idle();
        assertThat(links).allMatch(link -> link.unsent.isEmpty());
        assertThat(reads).isEmpty();
    }

    @Test
    void aFailedReadFailsANewCallerButNotOneWhoIsWaiting() {
        Future<Snapshot> waiting = waitOn(api, "a");
        settle();
        storeIsDown = true;
        Future<Snapshot> late = waitOn(api, "a");
        settle();
        assertThatThrownBy(late::await).hasMessage("the store is down");

        storeIsDown = false;
        end(api, "a");
        settle();
        assertThat(state(waiting)).isEqualTo(State.DONE);
    }

    @Test
    void aDrainAnswersAtOnceAndKeepsLaterCallersBriefly() {
        Future<Snapshot> early = waitOn(api, "a");
        settle();
        api.drain();
        idle();
        assertThat(state(early)).isEqualTo(State.QUEUED);

        long start = System.nanoTime();
        Future<Snapshot> late = waitOn(api, "a");
        store.put("a", State.RUNNING);
        eventually(() -> {
            settle();
            assertThat(late.isComplete()).isTrue();
        });
        assertThat(state(late)).isEqualTo(State.RUNNING);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isBetween(Duration.ofMillis(900), TaskWaiters.MAX_WAIT);
    }

    private TaskWaiters node(boolean workerRole) {
        return new TaskWaiters(
                vertx, this::read, MAX_WAITERS, workerRole, Clock.systemUTC(), new SimpleMeterRegistry());
    }

    /** It sees the store as it is when it starts. */
    private Future<Snapshot> read(QueueSpec queue, String id) {
        reads.add(id);
        TaskStatus.TaskSummary subject = new TaskStatus.TaskSummary("cook", 1, 1, null, null, null, false);
        State state = store.getOrDefault(id, State.QUEUED);
        Snapshot found = new Snapshot(queue, new TaskStatus(1, state, 1, 0, subject, 0, null, null, null));
        Promise<Snapshot> read = Promise.promise();
        openReads.add(storeIsDown ? () -> read.fail("the store is down") : () -> read.complete(found));
        return read.future();
    }

    private Future<Snapshot> waitOn(TaskWaiters node, String id) {
        Future<Snapshot> caller = start(node, id);
        idle();
        return caller;
    }

    private List<Future<Snapshot>> waitOn(TaskWaiters node, int callers, int tasks) {
        List<Future<Snapshot>> all = IntStream.range(0, callers)
                .mapToObj(i -> start(node, "t" + i % tasks))
                .toList();
        idle();
        return all;
    }

    private static Future<Snapshot> start(TaskWaiters node, String id) {
        return node.await(
                "shop",
                () -> Future.succeededFuture(QUEUE),
                id,
                TaskWaiters.MAX_WAIT,
                Promise.promise().future());
    }

    private void end(TaskWaiters node, String id) {
        store.put(id, State.DONE);
        node.ended(QUEUE, id);
    }

    private static State state(Future<Snapshot> caller) {
        assertThat(caller.succeeded()).as("answered").isTrue();
        return caller.result().status().state();
    }

    /** Lets the context run what it has been given, and what that gives it. */
    private void idle() {
        for (int hop = 0; hop < 3; hop++) {
            Future.future(done -> context.runOnContext(here -> done.complete())).await();
        }
    }

    private void finishReads() {
        for (idle(); !openReads.isEmpty(); idle()) {
            openReads.remove().run();
        }
    }

    private void settle() {
        do {
            links.forEach(OneWayLink::deliver);
            finishReads();
        } while (links.stream().anyMatch(link -> !link.unsent.isEmpty()));
    }

    private void link(TaskWaiters one, TaskWaiters other) {
        OneWayLink there = new OneWayLink(one);
        OneWayLink back = new OneWayLink(other);
        there.reverse = back;
        back.reverse = there;
        for (OneWayLink link : List.of(there, back)) {
            links.add(link);
            link.from.linkListener().opened(link);
        }
    }

    private static final class OneWayLink implements NodeLink {
        final TaskWaiters from;
        final Queue<Supplier<byte[]>> unsent = new ConcurrentLinkedQueue<>();
        OneWayLink reverse;

        OneWayLink(TaskWaiters from) {
            this.from = from;
        }

        void deliver() {
            while (!unsent.isEmpty()) {
                reverse.from.linkListener().received(reverse, unsent.remove().get());
            }
        }

        @Override
        public void send(LinkChannel channel, Supplier<byte[]> message) {
            unsent.add(message);
        }

        @Override
        public String peerId() {
            return "peer";
        }

        @Override
        public boolean peerHasRole(String role) {
            return true;
        }

        @Override
        public boolean isQuiet() {
            return false;
        }
    }
}
