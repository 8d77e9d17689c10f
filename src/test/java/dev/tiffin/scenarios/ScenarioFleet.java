package dev.tiffin.scenarios;

import static dev.tiffin.scenarios.ClientDriver.LONG;
import static dev.tiffin.scenarios.ClientDriver.NAMESPACE;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.server.NodeRole;
import dev.tiffin.testing.JwtIssuer;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.TestPorts;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** The node that the scenarios share, and the means to run a scenario on every client at once. */
final class ScenarioFleet implements AutoCloseable {
    private static final String SERVICE_SCOPES = "tasks:submit tasks:work metadata:read metadata:write ops:read";

    interface Scenario {
        void run(ClientDriver client) throws Exception;
    }

    /** A step that affects every client. Each scenario's thread calls it, and it happens once, when the last does. */
    interface SharedStep {
        void take() throws Exception;
    }

    private final JwtIssuer issuer = new JwtIssuer("RSA");
    private final String[] admin = issuer.bearer("operator", "admin");
    private final TestDeployment deployment = TestDeployment.sqlite()
            .with(issuer.settings())
            // Many queues are made at once, and a first submit waits for its queue's topic.
            .with("limits.write_timeout", "50s")
            .with("tasks.drain_timeout", "2m");
    private final TestDeployment onFixedPort = deployment.with("http.port", Integer.toString(TestPorts.reserve()));
    private final List<DriverProgram> programs = DriverProgram.all();
    private final Vertx vertx = Vertx.vertx();
    private volatile TestNode node = onFixedPort.start();

    ScenarioFleet() throws IOException {
        String schema = "{\"type\":\"object\",\"properties\":{\"age\":{\"type\":\"number\",\"minimum\":0}}}";
        node.http()
                .put("/v1/namespaces/" + NAMESPACE, "{\"owner\":\"growth\",\"schema\":" + schema + "}", admin)
                .expect(200);
    }

    String url() {
        return node.node().url();
    }

    /** Begins a graceful stop. */
    static CompletableFuture<Void> stop(TestNode node) {
        return CompletableFuture.runAsync(node::close, ScenarioFleet::onNewThread);
    }

    CompletableFuture<Void> stopNode() {
        return stop(node);
    }

    void startNode() {
        node = onFixedPort.start();
    }

    /** A second node. It owns no partition, so its workers' tasks all come from the first. */
    TestNode startApiNode() {
        return new TestNode(deployment, EnumSet.of(NodeRole.API), List.of());
    }

    String token(Duration life) {
        return token(SERVICE_SCOPES, life);
    }

    String token(String scopes, Duration life) {
        return issuer.expiring("service", scopes, life);
    }

    /** Asks the node over HTTP, so no client has a part in the answer. */
    JsonNode get(String path) {
        return node.http().get("/v1/" + path, admin).expect(200).json();
    }

    /** The credits of the workers that are attached to the client's queue. */
    int credits(ClientDriver client) {
        return get("queues/" + client.queue() + "/workers").findValues("credits").stream()
                .mapToInt(JsonNode::asInt)
                .sum();
    }

    SharedStep once(Runnable step) {
        CyclicBarrier everyone = new CyclicBarrier(programs.size(), step);
        return () -> everyone.await(2 * LONG.toSeconds(), TimeUnit.SECONDS);
    }

    Stream<DynamicTest> onEveryClient(Scenario scenario) {
        return onEveryClient(Map.of("", scenario));
    }

    /** Starts all the scenarios on all the clients now. Each test waits for one of those runs. */
    Stream<DynamicTest> onEveryClient(Map<String, Scenario> scenarios) {
        List<DynamicTest> tests = new ArrayList<>();
        scenarios.forEach((name, scenario) -> {
            for (DriverProgram program : programs) {
                String title = (program.client() + " " + name).strip();
                CompletableFuture<Void> run =
                        CompletableFuture.runAsync(() -> run(title, scenario, program), ScenarioFleet::onNewThread);
                tests.add(DynamicTest.dynamicTest(title, () -> run.get(5, TimeUnit.MINUTES)));
            }
        });
        return tests.stream();
    }

    private void run(String title, Scenario scenario, DriverProgram program) {
        try (ClientDriver client = new ClientDriver(program, new FaultyBalancer(vertx, url()))) {
            try {
                String settings = "{\"owner\":\"checkout\",\"track\":true,\"partitions\":1}";
                node.http().put("/v1/queues/" + client.queue(), settings, admin).expect(200);
                client.token(token(Duration.ofHours(1)));
                client.connect(LONG);
                scenario.run(client);
                client.end();
            } catch (Exception | AssertionError e) {
                throw new AssertionError(title + ": " + e.getMessage() + "\n" + client.transcript(), e);
            }
        }
    }

    private static void onNewThread(Runnable work) {
        Thread thread = new Thread(work, "scenario");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        vertx.close().await();
        node.close();
    }
}
