package dev.tiffin.tasks;

import static dev.tiffin.tasks.TestQueue.eventually;
import static dev.tiffin.tasks.TestQueue.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.TestBroker;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import dev.tiffin.tools.devbroker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Debounce and {@code dedupe_until} on two nodes. A burst here has long waits and ends with a short one, so that it is one
 * burst however slow the machine is.
 */
class DebounceIT {
    private static EmbeddedBroker east;
    private static TestDeployment deployment;
    private static TestNode one;
    private static TestNode other;

    private final List<JsonNode> delivered = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() {
        east = TestBroker.start(Map.of());
        deployment = TestDeployment.dynamo().with("kafka.clusters.east.bootstrap", east.bootstrap());
        one = deployment.start();
        other = deployment.start();
    }

    @AfterAll
    static void stop() {
        one.close();
        other.close();
        east.close();
    }

    /** The first JSON of the manual's page that has this text. */
    private static ObjectNode example(String text) throws IOException {
        return Pattern.compile("```json\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("docs/reference/debounce.md")))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(text))
                .map(TestQueue::json)
                .findFirst()
                .orElseThrow();
    }

    private static ObjectNode debounced(String id, String key, String wait) {
        return json("{'name':'cook','id':'%s','debounce':{'key':'%s','wait':'%s'}}".formatted(id, key, wait));
    }

    private static void submit(TestQueue queue, TestNode node, JsonNode tasks) {
        node.http().post(queue.path("/tasks"), tasks.toString()).expect(202);
    }

    private static ArrayNode round(String prefix, int keys, String wait) {
        ArrayNode tasks = Json.MAPPER.createArrayNode();
        IntStream.range(0, keys).forEach(i -> tasks.add(debounced(prefix + i, "k" + i, wait)));
        return tasks;
    }

    private static JsonNode awaitEnd(TestQueue queue, String id) {
        return queue.get("/tasks/" + id + "?wait=60s");
    }

    private static void awaitEmpty(TestQueue queue) {
        eventually(() -> assertThat(queue.stats().get("delayed").asLong(-1)).isZero());
        queue.awaitBacklog(0);
    }

    private SocketWorker worker(TestQueue queue) {
        return queue.worker(100, delivery -> delivered.add(delivery) ? "done" : null);
    }

    private List<String> ran() {
        return delivered.stream().map(delivery -> delivery.get("id").asText()).toList();
    }

    @Test
    void eachBurstRunsItsLastTaskOnceWhicheverNodesTookIt() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':2}");
        try (SocketWorker worker = worker(queue)) {
            for (int i = 0; i < 6; i++) {
                submit(queue, i % 2 == 0 ? one : other, round("early" + i + "-", 200, "60s"));
            }
            eventually(() -> assertThat(queue.stats().get("delayed").asLong()).isGreaterThanOrEqualTo(200));
            submit(queue, one, round("last", 200, "200ms"));

            eventually(() -> assertThat(ran()).hasSize(200));
            awaitEmpty(queue);
            assertThat(ran()).hasSize(200).doesNotHaveDuplicates().allMatch(id -> id.startsWith("last"));
        }
    }

    @Test
    void aTaskIsScheduledUntilAnotherSupersedesIt() throws IOException {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1,'track':true}");
        try (SocketWorker worker = worker(queue)) {
            submit(queue, one, debounced("first", "menu-7", "1d"));
            assertThat(queue.state("first")).isEqualTo("scheduled");
            submit(queue, other, debounced("second", "menu-7", "1d"));
            assertThat(awaitEnd(queue, "first").get("error").asText()).isEqualTo("superseded by task 'second'");

            Instant submitted = Instant.now();
            submit(queue, one, example("menu-7").put("id", "last"));

            assertThat(awaitEnd(queue, "last").get("state").asText()).isEqualTo("done");
            assertThat(Instant.now()).isAfter(submitted.plusSeconds(2));
            assertThat(queue.state("second")).isEqualTo("cancelled");
            assertThat(ran()).containsExactly("last");
            assertThat(queue.metric("tiffin_task_superseded_total")
                            + queue.on(other.http()).metric("tiffin_task_superseded_total"))
                    .isEqualTo(2);
        }
    }

    @Test
    void burstsGoOnInTheClusterThatTheirQueueMovesTo() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1,'track':true}");
        try (SocketWorker worker = worker(queue)) {
            submit(queue, one, debounced("before", "k", "1d"));
            submit(queue, one, debounced("alone", "another key", "6s"));
            queue.patch("{'clusters':{'submit':{'main':0,'east':1},'consume':['main','east']}}");
            queue.awaitState("alone", "done");

            submit(queue, other, debounced("after", "k", "1s"));

            queue.awaitState("after", "done");
            assertThat(queue.get("/tasks/before").get("error").asText()).isEqualTo("superseded by task 'after'");
            assertThat(ran()).containsExactly("alone", "after");
        }
    }

    @Test
    void aRedriveIsNotDebounced() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1,'track':true}");
        try (SocketWorker worker = queue.holdingWorker()) {
            submit(queue, other, debounced("last", "k", "1ms"));
            worker.settle(worker.next(), "fail");
            queue.awaitDead(1);
            submit(queue, one, debounced("next", "k", "1d"));

            assertThat(queue.countOf("/dead/redrive", "{'all':true}")).isOne();

            assertThat(worker.next().get("id").asText()).isEqualTo("last");
            assertThat(queue.state("next")).isEqualTo("scheduled");
        }
    }

    @Test
    void burstsOutliveTheNodesThatHeldThem() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':2}");
        submit(queue, one, round("early", 50, "60s"));
        other.close();
        other = deployment.start();
        submit(queue, other, round("last", 50, "200ms"));
        try (SocketWorker worker = worker(queue)) {
            eventually(() -> assertThat(
                            ran().stream().filter(id -> id.startsWith("last")).distinct())
                    .hasSize(50));
            awaitEmpty(queue);
        }
    }

    @Test
    void aBurstOfChangesStartsOneTaskForEachCustomer() throws IOException {
        TestQueue queue = TestQueue.create(one.http(), "search", "{'partitions':1}", new TaskGuaranteeChecker());
        ObjectNode namespace = example("on_change");
        ObjectNode debounce = (ObjectNode) namespace.at("/on_change/0/debounce");
        String shortWait = debounce.get("wait").asText();
        debounce.put("wait", "1m");
        assertThat(one.http()
                        .put("/v1/namespaces/prefs", namespace.toString())
                        .expect(200)
                        .json()
                        .get("on_change"))
                .isEqualTo(namespace.get("on_change"));
        try (SocketWorker worker = worker(queue)) {
            IntStream.range(0, 5).forEach(this::writeBothCustomers);
            eventually(() -> assertThat(queue.metric("tiffin_task_submitted_total")
                            + queue.on(other.http()).metric("tiffin_task_submitted_total"))
                    .isGreaterThanOrEqualTo(10));
            debounce.put("wait", shortWait);
            one.http().put("/v1/namespaces/prefs", namespace.toString()).expect(200);
            writeBothCustomers(5);

            eventually(() -> assertThat(delivered).hasSize(2));
            awaitEmpty(queue);
            assertThat(delivered.stream()
                            .map(delivery -> delivery.get("key").asText() + "@" + delivery.at("/payload/version")))
                    .containsExactlyInAnyOrder("ann@6", "bob@6");
        }
    }

    private void writeBothCustomers(int number) {
        for (String customer : List.of("ann", "bob")) {
            (number % 2 == 0 ? one : other)
                    .http()
                    .put("/v1/customers/" + customer + "/metadata/prefs", "{\"n\":" + number + "}")
                    .expect(200);
        }
    }

    @Test
    void anUntrackedHolderKeepsItsKeyUntilItIsDead() throws IOException {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':2}");
        ObjectNode task = example("dedupe_until");
        try (SocketWorker worker = queue.holdingWorker()) {
            // A partition that moved later would take the held task back.
            TwoNodeTasksIT.awaitOwners(queue, 2);
            submit(queue, one, task.deepCopy().put("id", "holder"));
            JsonNode holder = worker.next();
            submit(queue, other, task.deepCopy().put("id", "during").put("track", true));
            assertThat(awaitEnd(queue, "during").get("error").asText()).isEqualTo("a duplicate of task 'holder'");

            worker.settle(holder, "fail");
            queue.awaitDead(1);
            submit(queue, other, task.deepCopy().put("id", "after"));

            assertThat(worker.next().get("id").asText()).isEqualTo("after");
        }
    }

    @Test
    void aTaskThatComesAfterTheHolderStartedRunsBesideIt() {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1,'track':true}");
        ObjectNode task = json("{'name':'cook','dedupe_key':'k','dedupe_until':'started'}");
        submit(queue, one, task.deepCopy().put("id", "a"));
        submit(queue, other, task.deepCopy().put("id", "b"));
        try (SocketWorker worker = queue.holdingWorker()) {
            String holder = worker.next().get("id").asText();
            submit(queue, other, task.deepCopy().put("id", "after"));

            assertThat(worker.next().get("id").asText()).isEqualTo("after");
            assertThat(awaitEnd(queue, holder.equals("a") ? "b" : "a")
                            .get("state")
                            .asText())
                    .isEqualTo("cancelled");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'delay':'1s'                    | beside delay or run_at
            'run_at':'2100-01-01T00:00:00Z' | beside delay or run_at
            'dedupe_key':'d'                | beside dedupe_key
            """)
    void aFieldThatDoesNotCombineWithDebounceIsRefused(String field, String why) {
        TestQueue queue = TestQueue.create(one.http(), "{'partitions':1}");
        String task = "{'name':'cook','debounce':{'key':'k','wait':'1s'}," + field + "}";

        assertThat(queue.post("/tasks", task).expect(400).body()).contains(why);
        assertThat(queue.post("/tasks", "{'name':'cook','then':" + task + "}")
                        .expect(400)
                        .body())
                .contains(why);
    }

    @Test
    void aScheduleOrASubscriptionWithABadDebounceIsRefused() {
        ObjectNode schedule = json("{'cron':'* * * * *','queue':'any'}");
        schedule.set("task", json("{'name':'cook','debounce':{'key':'k','wait':'1s'}}"));
        ObjectNode namespace = json(
                "{'owner':'o','schema':true,'on_change':[{'queue':'q','name':'n','debounce':{'wait':'2s','max_wait':'1s'}}]}");

        assertThat(one.http()
                        .put("/v1/schedules/tick", schedule.toString())
                        .expect(400)
                        .body())
                .contains("debounce", "in a schedule");
        assertThat(one.http()
                        .put("/v1/namespaces/bad", namespace.toString())
                        .expect(400)
                        .body())
                .contains("/on_change/0/debounce/max_wait", "is below the wait of 2s");
    }
}
