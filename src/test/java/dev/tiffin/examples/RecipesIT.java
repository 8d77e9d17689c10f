package dev.tiffin.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.TypeScriptPackage;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the programs of docs/how-to/recipes.md on two nodes, with a copy of each worker on each node. */
class RecipesIT {
    private static Path project;
    private static TestNode one;
    private static TestNode other;

    private final Map<String, String> environment = new HashMap<>();
    private final List<ChildProcess> workers = new ArrayList<>();

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        project = folder;
        TypeScriptPackage.installInto(project);
        // A first submit waits for its queue's topic.
        TestDeployment deployment =
                TestDeployment.sqlite().with("limits.write_timeout", "50s").with("tasks.drain_timeout", "1s");
        one = deployment.start();
        other = deployment.start();
    }

    @AfterAll
    static void stop() {
        one.close();
        other.close();
    }

    @AfterEach
    void stopWorkers() {
        workers.forEach(ChildProcess::close);
    }

    @Test
    void aCheckoutIsUndoneWhenAStepDiesAndARepeatedSubmitRunsNothing() throws IOException {
        Recipe recipe = Recipe.titled("A checkout with compensation");
        startWorkers(recipe, "checkout");

        run(recipe.submitter(), one);
        run(recipe.submitter(), other);

        assertPrintsOnly(recipe.output(), "checkout");
        awaitDeadLetters("checkout", "ship: no address");
    }

    @Test
    void aMailingThatIsSentAgainAfterACrashHasOneCallback() throws IOException {
        Recipe recipe = Recipe.titled("A mailing with one callback");
        startWorkers(recipe, "mail");

        run(replaced(recipe.submitter(), "await batch\\.close.*", ""), one);
        run(recipe.submitter(), other);

        assertPrintsOnly(recipe.output(), "mail");
        awaitDeadLetters("mail", "send: not an address");
    }

    @Test
    void aProviderGetsFiveCallsAtOnceAndNoMore() throws IOException {
        Provider provider = new Provider();
        HttpServer server = one.vertx()
                .createHttpServer()
                .requestHandler(provider::receive)
                .listen(0, "127.0.0.1")
                .await();
        environment.put("PROVIDER_URL", "http://127.0.0.1:" + server.actualPort());
        Recipe recipe = Recipe.titled("A capped payment provider");
        startWorkers(recipe, "payments");

        run(recipe.submitter(), one);
        await().atMost(Duration.ofMinutes(2)).during(Duration.ofSeconds(1)).until(() -> provider.mostAtOnce() >= 5);
        provider.startAnswering();

        assertPrintsOnly(
                IntStream.rangeClosed(2, 20)
                        .mapToObj(order -> "paid for order " + order)
                        .toList(),
                "payments");
        assertThat(provider.mostAtOnce()).isEqualTo(5);
        awaitDeadLetters("payments", "charge: declined");
        server.close().await();
    }

    @Test
    void aSmallTenantAndAnUrgentTaskPassALargeBacklog() throws IOException {
        Recipe recipe = Recipe.titled("A fair multi-tenant queue");
        startWorkers(recipe, "photos");

        run(recipe.submitter(), one);

        eventually(() -> assertThat(printed()).containsAll(recipe.output()));
        // In the order of their submits, the two would follow nearly all of the 5,000.
        assertThat(printed()).hasSizeLessThan(2500);
    }

    @Test
    void eachBurstRecomputesOnce() throws IOException {
        Recipe recipe = Recipe.titled("One recompute after a burst");
        startWorkers(recipe, "ratings");

        run(recipe.submitter(), one);

        assertPrintsOnly(recipe.output(), "ratings");
    }

    private void startWorkers(Recipe recipe, String queue) throws IOException {
        String settings = replaced(
                recipe.settings(), "localhost:8080", "--fail " + one.http().url());
        assertSucceeds(ChildProcess.start(Map.of(), List.of("bash", "-ec", settings)));
        for (TestNode node : List.of(one, other)) {
            eventually(() -> node.http().get("/v1/queues/" + queue).expect(200));
            workers.add(launch(recipe.worker(), node));
        }
        eventually(() -> assertThat(get(queue + "/workers").get("items")).hasSize(2));
    }

    /** Once the queue is empty, any further line would have come. */
    private void assertPrintsOnly(List<String> lines, String queue) {
        eventually(() -> assertThat(printed()).containsAll(lines));
        eventually(() -> assertThat(get(queue).at("/stats/backlog").asLong(-1)).isZero());
        assertThat(printed()).containsExactlyInAnyOrderElementsOf(lines);
    }

    private List<String> printed() {
        return workers.stream().flatMap(worker -> worker.out().lines()).toList();
    }

    private void run(String program, TestNode node) throws IOException {
        assertSucceeds(launch(program, node));
    }

    /** On a slow machine, a new queue's first submit can outlast the client's default deadline. */
    private ChildProcess launch(String program, TestNode node) throws IOException {
        Path file = Files.createTempFile(project, "recipe", ".mjs");
        Files.writeString(file, replaced(program, "new Tiffin\\(\\)", "new Tiffin({ deadline: '1m' })"));
        environment.put("TIFFIN_URL", node.http().url());
        return ChildProcess.start(environment, List.of("node", file.toString()));
    }

    private static void assertSucceeds(ChildProcess program) {
        assertThat(program.finish().exitCode())
                .as("%s%s", program.out(), program.err())
                .isZero();
    }

    private static List<String> deadLetters(String queue) {
        return get(queue + "/dead")
                .get("items")
                .valueStream()
                .map(letter ->
                        letter.get("name").asText() + ": " + letter.get("error").asText())
                .toList();
    }

    private static JsonNode get(String path) {
        return other.http().get("/v1/queues/" + path).expect(200).json();
    }

    private static String replaced(String text, String regex, String replacement) {
        assertThat(text).containsPattern(regex);
        return text.replaceAll(regex, replacement);
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(2)).untilAsserted(assertion);
    }

    /** A section of the page. */
    private record Recipe(String section) {
        static Recipe titled(String title) throws IOException {
            String page = Files.readString(Path.of("docs/how-to/recipes.md"));
            return new Recipe(page.split("\n## " + title + "\n", 2)[1].split("\n## ", 2)[0]);
        }

        String settings() {
            return blocks("sh").get(0);
        }

        String worker() {
            return blocks("js").get(0);
        }

        String submitter() {
            return blocks("js").get(1);
        }

        List<String> output() {
            return blocks("text").get(0).lines().toList();
        }

        private List<String> blocks(String language) {
            return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```")
                    .matcher(section)
                    .results()
                    .map(block -> block.group(1))
                    .toList();
        }
    }

    /** Holds its calls until told to answer. It declines order 1, and refuses the first calls for orders 2 and 3. */
    private static final class Provider {
        // Guarded by this.
        private final Map<String, Integer> refusals = new HashMap<>(Map.of("charge-2", 429, "charge-3", 503));
        private final List<HttpServerRequest> held = new ArrayList<>();
        private boolean answering;
        private int mostAtOnce;

        synchronized void receive(HttpServerRequest call) {
            held.add(call);
            mostAtOnce = Math.max(mostAtOnce, held.size());
            if (answering) {
                answerHeld();
            }
        }

        synchronized void startAnswering() {
            answering = true;
            answerHeld();
        }

        synchronized int mostAtOnce() {
            return mostAtOnce;
        }

        private void answerHeld() {
            for (HttpServerRequest call : held) {
                String key = call.getHeader("idempotency-key");
                if (key.equals("charge-1")) {
                    call.response().setStatusCode(402).end("declined");
                } else {
                    call.response()
                            .setStatusCode(refusals.getOrDefault(key, 200))
                            .end();
                    refusals.remove(key);
                }
            }
            held.clear();
        }
    }

    /** A letter is listed only once it has come through Kafka, which may be after the task that it started has run. */
    private void awaitDeadLetters(String queue, String... letters) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(deadLetters(queue)).containsExactly(letters));
    }
}
