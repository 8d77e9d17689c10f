package dev.tiffin.documents.history;

import static dev.tiffin.documents.history.HistorySteps.history;
import static dev.tiffin.documents.history.HistorySteps.namespaceWithHistory;
import static dev.tiffin.testing.CustomerCalls.documentPath;
import static dev.tiffin.testing.CustomerCalls.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.documents.DocumentSteps;
import dev.tiffin.testing.CustomerCalls;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.StoreProxy.Call;
import dev.tiffin.testing.StoreProxy.Fault;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestHttpClient.Answer;
import dev.tiffin.testing.TestNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The history of direct writes, where one node reaches the store through a proxy that holds or fails its calls. */
class TwoNodeHistoryIT {
    private static StoreProxy proxy;
    private static TestDeployment fleet;
    private static List<TestNode> nodes;
    private static TestHttpClient direct;
    private static TestHttpClient proxied;
    private static RawTables tables;
    private static String namespace;

    private final String customer = Scratch.unique("c") + "x";
    private final String secret = Scratch.unique("secret") + "x";
    private final String path = documentPath(customer, namespace);

    @BeforeAll
    static void start() {
        proxy = new StoreProxy();
        fleet = TestDeployment.dynamo().with("limits.write_timeout", "10s");
        nodes = List.of(fleet.start(), proxy.inFrontOf(fleet).start());
        direct = nodes.get(0).http();
        proxied = nodes.get(1).http();
        tables = new RawTables(fleet);
        namespace = namespaceWithHistory(direct);
    }

    @AfterEach
    void heal() {
        proxy.heal();
    }

    @AfterAll
    static void stop() {
        tables.close();
        nodes.forEach(TestNode::close);
        proxy.close();
    }

    private boolean isOnItem(Call call, String operation) {
        return call.operation().equals(operation) && call.mentions("-documents") && call.mentions(customer);
    }

    private CompletableFuture<Answer> increment(TestHttpClient http) {
        return http.sendAsync("POST", path + "/increment", "{\"/n\":1}".getBytes(UTF_8));
    }

    private static List<String> countdown(int from) {
        return IntStream.iterate(from, n -> n > 0, n -> n - 1)
                .mapToObj(n -> n + "={\"n\":" + n + "}")
                .toList();
    }

    /** Starts an increment, and returns once its node has read the item but not got the reply. */
    private CompletableFuture<Answer> incrementThatHasRead(
            TestHttpClient http, CompletableFuture<Void> release, Function<Call, Fault> otherCalls) {
        proxy.inject(call ->
                isItemRead(call) && !release.isDone() ? new StoreProxy.HoldReply(release) : otherCalls.apply(call));
        CompletableFuture<Answer> answer = increment(http);
        eventually(() -> assertThat(proxy.answered(this::isItemRead)).isPositive());
        return answer;
    }

    /** Ten increments that share one put, since all arrive before the item is read. */
    private List<CompletableFuture<Answer>> batchedIncrements(Function<Call, Fault> otherCalls) {
        CompletableFuture<Void> release = new CompletableFuture<>();
        CompletableFuture<Answer> first = incrementThatHasRead(proxied, release, otherCalls);
        List<CompletableFuture<Answer>> all = IntStream.range(0, 10)
                .mapToObj(i -> i == 0 ? first : increment(proxied))
                .toList();
        eventually(() ->
                assertThat(proxied.metric("tiffin_metadata_writes_in_flight")).isEqualTo(10));
        release.complete(null);
        return all;
    }

    @Test
    void hotWritesOnBothNodesKeepEveryVersion() {
        DocumentSteps.atOnce(120, i -> increment(i % 2 == 0 ? direct : proxied)).forEach(answer -> answer.expect(200));

        assertThat(history(direct, path)).isEqualTo(countdown(120));
    }

    @Test
    void aPutThatLosesLeavesNoVersionOfItsOwn() {
        direct.put(path, "{\"n\":1}").expect(200);
        CompletableFuture<Void> release = new CompletableFuture<>();
        CompletableFuture<Answer> late = incrementThatHasRead(proxied, release, call -> Fault.NONE);
        direct.put(path, "{\"n\":10}").expect(200);

        release.complete(null);
        late.join().expect(200);

        assertThat(history(direct, path)).containsExactly("3={\"n\":11}", "2={\"n\":10}", "1={\"n\":1}");
    }

    @Test
    void aPutWhoseReplyIsLostKeepsWhatItReplaced() {
        direct.put(path, "{\"n\":1}").expect(200);
        proxy.inject(call -> isItemPut(call) && proxy.count(this::isItemPut) == 1 ? Fault.LOSE_REPLY : Fault.NONE);

        increment(proxied).join().expect(200);

        assertThat(history(direct, path)).isEqualTo(countdown(2));
    }

    @Test
    void aWriteWhoseReplacedVersionCannotBeKeptIsNotStored() {
        direct.put(path, "{\"n\":1}").expect(200);
        proxy.inject(call -> isHistoryPut(call) ? Fault.ERROR : Fault.NONE);

        Answer refused = increment(proxied).join().expect(503);

        assertThat(refused.json().get("outcome").asText()).isEqualTo("not_stored");
        assertThat(history(direct, path)).isEqualTo(countdown(1));
    }

    @Test
    void aVersionThatWasKeptForARefusedPutIsListedOnce() {
        direct.put(path, "{\"n\":1}").expect(200);
        proxy.inject(call -> isItemPut(call) ? Fault.THROTTLE : Fault.NONE);

        increment(proxied).join().expect(429);

        assertThat(proxy.answered(this::isHistoryPut)).isPositive();
        assertThat(history(direct, path)).isEqualTo(countdown(1));
    }

    @Test
    void briefThrottlingAfterABatchsPutLosesNoVersion() {
        AtomicBoolean throttled = new AtomicBoolean();
        batchedIncrements(call -> isHistoryPut(call) && proxy.count(this::isItemPut) == 1 && !throttled.getAndSet(true)
                        ? Fault.THROTTLE
                        : Fault.NONE)
                .forEach(answer -> answer.join().expect(200));

        assertThat(throttled).isTrue();
        assertThat(history(direct, path)).isEqualTo(countdown(10));
    }

    @Test
    void aStoredBatchIsAcknowledgedThoughTheVersionsWithinItCannotBeKept() {
        direct.put(path, "{\"n\":1}").expect(200);
        batchedIncrements(call -> isHistoryPut(call) && proxy.count(this::isItemPut) == 1 ? Fault.ERROR : Fault.NONE)
                .forEach(answer -> answer.join().expect(200));

        assertThat(history(direct, path)).containsExactly("11={\"n\":11}", "1={\"n\":1}");
    }

    @Test
    void aWriterThatReadBeforeAnErasureTakesBackWhatItKept() {
        direct.put(path, "{\"text\":\"" + secret + "\"}").expect(200);
        CompletableFuture<Void> release = new CompletableFuture<>();
        CompletableFuture<Answer> late = incrementThatHasRead(proxied, release, call -> Fault.NONE);
        direct.delete("/v1/customers/" + customer).expect(200);

        release.complete(null);
        late.join().expect(200);

        assertThat(tables.rowsWith(secret)).isEmpty();
        assertThat(history(direct, path)).containsExactly("3={\"n\":1}");
    }

    @Test
    void aBatchThatWasStoredBeforeAnErasureTakesBackWhatItKeptAfterwards() {
        direct.put(path, "{\"text\":\"" + secret + "\"}").expect(200);
        CompletableFuture<Void> release = new CompletableFuture<>();
        List<CompletableFuture<Answer>> writes =
                batchedIncrements(call -> isItemPut(call) ? new StoreProxy.HoldReply(release) : Fault.NONE);
        eventually(() -> assertThat(proxy.answered(this::isItemPut)).isEqualTo(1));
        direct.delete("/v1/customers/" + customer).expect(200);

        release.complete(null);
        writes.forEach(answer -> answer.join().expect(200));

        assertThat(tables.rowsWith(secret)).isEmpty();
    }

    @Test
    void anotherNodeTakesBackWhatAWriterKeptBeforeItDied() {
        direct.put(path, "{\"text\":\"" + secret + "\"}").expect(200);
        try (TestNode dying = proxy.inFrontOf(fleet).start()) {
            CompletableFuture<Void> release = new CompletableFuture<>();
            CompletableFuture<Answer> late = incrementThatHasRead(
                    dying.http(),
                    release,
                    call -> call.mentions(customer) && !isHistoryPut(call) ? Fault.THROTTLE : Fault.NONE);
            direct.delete("/v1/customers/" + customer).expect(200);
            release.complete(null);
            late.join().expect(429);
            assertThat(tables.rowsWith(secret)).hasSize(1);
            assertThat(history(direct, path)).isEmpty();
        }
        proxy.heal();

        eventually(() -> assertThat(tables.rowsWith(secret)).isEmpty());
    }

    @Test
    void anErasuresCallsDoNotGrowWithTheNamespacesInWhichTheCustomerHasNothing() {
        long before = callsToErase(customer + "a");
        IntStream.range(0, 20).forEach(n -> CustomerCalls.namespace(proxied));

        assertThat(callsToErase(customer + "b")).isEqualTo(before).isLessThan(12);
    }

    private static long callsToErase(String customerId) {
        direct.put(documentPath(customerId, namespace), "1").expect(200);
        proxied.delete("/v1/customers/" + customerId).expect(200);
        return proxy.count(call -> call.mentions(customerId));
    }

    private boolean isItemRead(Call call) {
        return isOnItem(call, "GetItem");
    }

    private boolean isItemPut(Call call) {
        return isOnItem(call, "PutItem");
    }

    private boolean isHistoryPut(Call call) {
        return call.operation().equals("PutItem") && call.mentions("history/" + customer);
    }
}
