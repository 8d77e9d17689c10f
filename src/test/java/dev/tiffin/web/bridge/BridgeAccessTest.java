package dev.tiffin.web.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.task.TestQueue;
import dev.tiffin.testing.Deployment;
import dev.tiffin.testing.Issuer;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.Tokens;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The bridge of a whole node that has auth. */
class BridgeAccessTest {
    private static final Issuer ISSUER = new Issuer("EC");
    private static final String[] ADMIN = Tokens.bearer("admin");
    private static final String WORKER = "tiffin.worker.shared";
    private static TestNode node;

    private final String queue = Scratch.unique("q");

    @BeforeAll
    static void start() {
        node = Deployment.sqlite()
                .with(ISSUER.settings())
                .with("auth.tokens", Tokens.setting("admin", "tasks:work", "ops:read"))
                .start();
        node.http()
                .put(
                        "/v1/namespaces/prefs",
                        "{\"owner\": \"growth\", \"schema\": {}, \"self_access\": \"write\"}",
                        ADMIN)
                .expect(200);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void eachOpenAddressRefusesAMissingTokenAndAWrongScope() throws Exception {
        String body = "{\"queue\": \"mine\", \"namespace\": \"mine\", \"customer_id\": \"42\"}";
        try (RawSocket anonymous = socket();
                RawSocket operator = socket(Tokens.bearer("ops:read"));
                RawSocket admin = socket(ADMIN)) {
            String refusal = admin.call("unheard.of", "{}").get("message").asText();
            String[] open = refusal.replaceFirst(".*these are: ", "").split(", ", -1);
            assertThat(open).hasSizeGreaterThanOrEqualTo(6);
            for (String address : open) {
                assertThat(code(anonymous.call(address, body))).as(address).isEqualTo(401);
                assertThat(code(operator.call(address, body))).as(address).isEqualTo(403);
            }
        }
        assertThatThrownBy(() -> socket(Tokens.bearer("unknown")))
                .cause()
                .isInstanceOfSatisfying(
                        java.net.http.WebSocketHandshakeException.class,
                        refused ->
                                assertThat(refused.getResponse().statusCode()).isEqualTo(401));
    }

    @Test
    void aNarrowedTokenReachesOnlyItsOwnNames() throws Exception {
        try (RawSocket team = socket(ISSUER.bearer("42", "self tasks:submit:mine tasks:work:mine"))) {
            assertThat(code(team.call("tiffin.tasks.submit", "{\"queue\": \"theirs\", \"tasks\": []}")))
                    .isEqualTo(403);
            assertThat(code(attach(team, "theirs"))).isEqualTo(403);
            assertThat(code(team.call("tiffin.metadata.read", "{\"customer_id\": \"43\"}")))
                    .isEqualTo(403);
            assertThat(code(team.call("tiffin.metadata.write", write("43", 1)))).isEqualTo(403);
            assertThat(code(team.call("tiffin.metadata.write", write("42", 1)))).isEqualTo(200);
        }
    }

    @Test
    void noTokenReachesTheNodesOwnEventBus() throws Exception {
        BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
        List<String> inner = List.of("tiffin.inner", WORKER);
        inner.forEach(address -> node.vertx()
                .eventBus()
                .consumer(address, message -> heard.add(message.body()))
                .completion()
                .await());
        try (RawSocket admin = socket(ADMIN)) {
            admin.write("{\"type\": \"register\", \"address\": \"tiffin.inner\"}");
            assertThat(code(admin.next())).isEqualTo(403);
            for (String address : inner) {
                assertThat(code(admin.call(address, "{}"))).isEqualTo(404);
                admin.write("{\"type\": \"publish\", \"address\": \"" + address + "\", \"body\": {}}");
                assertThat(code(admin.next())).isEqualTo(404);
                node.vertx().eventBus().publish(address, "from inside");
                assertThat(heard.poll(1, TimeUnit.MINUTES)).isEqualTo("from inside");
            }
        }
    }

    @Test
    void aWorkerCanNeitherTakeAnothersAddressNorSettleItsTasks() throws Exception {
        create(queue);
        create(queue + "-idle");
        try (RawSocket owner = socket(Tokens.bearer("tasks:work"));
                RawSocket other = socket(Tokens.bearer("tasks:work"))) {
            assertThat(code(attach(owner, queue))).isEqualTo(200);
            assertThat(code(other.call("tiffin.workers.detach", "{\"address\": \"" + WORKER + "\"}")))
                    .isEqualTo(403);
            // The same name on another socket is another address.
            assertThat(code(attach(other, queue + "-idle"))).isEqualTo(200);
            node.http()
                    .post("/v1/queues/" + queue + "/tasks", "{\"name\": \"cook\", \"id\": \"1\"}", ADMIN)
                    .expect(202);
            String delivery = owner.next().at("/body/tasks/0/delivery").asText();

            assertThat(settle(other, delivery, "fail").get("address").asText()).isEqualTo("reply");
            other.write("{\"type\": \"unregister\", \"address\": \"" + WORKER + "\"}");
            assertThat(code(settle(other, delivery, "fail"))).isEqualTo(403);
            assertThat(code(attach(other, queue))).isEqualTo(200);
            assertThat(settle(other, delivery, "fail").get("address").asText()).isEqualTo("reply");

            assertThat(code(settle(owner, delivery, "done"))).isEqualTo(200);
            TestQueue.eventually(() -> assertThat(node.http()
                            .get("/v1/queues/" + queue + "/tasks/1", ADMIN)
                            .body())
                    .contains("\"state\":\"done\"", "\"attempts\":1"));
            assertThat(other.frames).isEmpty();
        }
    }

    @Test
    void framesKeepTheirOrderWhileTheirTokensAreVerified() throws Exception {
        create(queue);
        try (RawSocket socket = socket();
                RawSocket worker = socket(ADMIN)) {
            List<String> frames = IntStream.range(0, 20)
                    .mapToObj(i ->
                            """
                            {"type": "send", "address": "tiffin.tasks.submit", "headers": {"authorization": "%s"},
                             "body": {"queue": "%s", "tasks": [{"name": "cook", "key": "one", "payload": %d}]}}""".formatted(i % 2 == 0 ? ISSUER.bearer("app", "tasks:submit")[1] : ADMIN[1], queue, i))
                    .toList();
            frames.forEach(socket::write);
            attach(worker, queue);
            String done = "{\"address\": \"%s\", \"results\": [{\"delivery\": %s, \"outcome\": \"done\"}]}";
            List<Integer> order = new ArrayList<>();
            while (order.size() < frames.size()) {
                for (JsonNode task : worker.next().at("/body/tasks")) {
                    order.add(task.get("payload").asInt());
                    worker.send("tiffin.workers.settle", done.formatted(WORKER, task.get("delivery")), "reply");
                }
            }
            assertThat(order).isSorted();
        }
    }

    @Test
    void aWorkersSocketEndsWithItsTokenUnlessItShowsANewOne() throws Exception {
        try (RawSocket lapsed = socket();
                RawSocket renewed = socket()) {
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                String token = ISSUER.expiring("cook", "tasks:work", Duration.ofSeconds(2));
                return show(renewed, token) == 403
                        && show(renewed, ISSUER.sign(Issuer.claims("cook", "tasks:work"))) == 403
                        && show(lapsed, token) == 403;
            });
            assertThat(lapsed.closure()).startsWith("4401 a token on this socket has expired");
            assertThat(code(renewed.call("tiffin.workers.detach", "{}"))).isEqualTo(401);
        }
    }

    /** A call that is refused with a 403 once its token is taken. */
    private static int show(RawSocket socket, String token) throws InterruptedException {
        socket.write(
                "{\"type\": \"send\", \"address\": \"tiffin.metadata.read\", \"headers\": {\"authorization\": \"Bearer "
                        + token + "\"}}");
        return code(socket.next());
    }

    private static void create(String name) {
        node.http()
                .put("/v1/queues/" + name, "{\"owner\": \"kitchen\", \"partitions\": 1, \"track\": true}", ADMIN)
                .expect(200);
    }

    private static RawSocket socket(String... header) {
        return new RawSocket(node.node().url(), header);
    }

    private static JsonNode attach(RawSocket socket, String queue) throws InterruptedException {
        socket.write("{\"type\": \"register\", \"address\": \"" + WORKER + "\"}");
        return socket.call(
                "tiffin.workers.attach",
                "{\"queue\": \"%s\", \"address\": \"%s\", \"credits\": 50}".formatted(queue, WORKER));
    }

    private static JsonNode settle(RawSocket socket, String delivery, String outcome) throws InterruptedException {
        return socket.call(
                "tiffin.workers.settle",
                "{\"address\": \"%s\", \"results\": [{\"delivery\": \"%s\", \"outcome\": \"%s\"}]}"
                        .formatted(WORKER, delivery, outcome));
    }

    private static String write(String customer, int data) {
        return "{\"customer_id\": \"%s\", \"namespace\": \"prefs\", \"op\": \"put\", \"data\": %d}"
                .formatted(customer, data);
    }

    private static int code(JsonNode frame) {
        return frame.path("failureCode").asInt(200);
    }
}
