package dev.tiffin.server;

import static dev.tiffin.tasks.TestQueue.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TaskGuaranteeChecker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds docs/reference/metrics.md to what a node exports, and its labels to their bounds. */
class DocumentedMetricsIT {
    private static final Pattern CODE = Pattern.compile("`([a-z_*]+)`");
    private static final Pattern SERIES = Pattern.compile("(\\w+)(?:\\{(.*)})? \\S+");
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"(?:\\\\.|[^\"\\\\])*+\"");
    private static final Pattern SHARED = Pattern.compile("All (?:of these )?have the labels? ([^.]*)");

    private static TestNode node;
    private static TestHttpClient http;

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite()
                .with("fallback.type", "directory")
                .with("fallback.directory.path", Scratch.folder("copy").toString())
                .with("tasks.drain_timeout", "1s")
                .start();
        http = node.http();
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static void namespace(String name, String more) {
        http.put(
                        "/v1/namespaces/" + name,
                        TestQueue.json(more).put("owner", "growth").toString())
                .expect(200);
    }

    private static String scrape() {
        return http.get("/metrics").expect(200).body();
    }

    /** Each metric or family in the page's tables, with its labels. A histogram has {@code le}. */
    private static Map<String, Set<String>> documented() throws IOException {
        Map<String, Set<String>> page = new TreeMap<>();
        for (String section :
                Files.readString(Path.of("docs/reference/metrics.md")).split("\n## ", -1)) {
            Matcher shared = SHARED.matcher(section);
            List<String> common = shared.find() ? words(CODE, shared.group(1)) : List.of();
            section.lines()
                    .filter(line -> line.matches("\\| `(tiffin|kafka|vertx|jvm|process)_.*"))
                    .forEach(line -> {
                        String[] cells = line.split("\\|", -1);
                        Set<String> labels = new TreeSet<>(common);
                        labels.addAll(words(CODE, cells[2]));
                        if (cells[3].startsWith(" Histogram")) {
                            labels.add("le");
                        }
                        words(CODE, cells[1]).forEach(name -> page.put(name, labels));
                    });
        }
        return page;
    }

    private static Map<String, Set<String>> exported() {
        Map<String, Set<String>> all = new TreeMap<>();
        scrape().lines().map(SERIES::matcher).filter(Matcher::matches).forEach(series -> {
            String name = series.group(1).replaceFirst("_seconds_(bucket|count|sum|max)$", "_seconds");
            all.computeIfAbsent(name, first -> new TreeSet<>()).addAll(words(LABEL, String.valueOf(series.group(2))));
        });
        return all;
    }

    private static List<String> words(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    @Test
    void thePageListsExactlyWhatIsExported() throws IOException {
        TestQueue queue = TestQueue.create(http, "{'partitions':1}");
        namespace(
                "prefs",
                "{'schema':{'pattern':'^(.*a){30}$'},'on_change':[{'queue':'" + queue.name() + "','name':'changed'}]}");
        http.put("/v1/customers/1/metadata/prefs", "{}").expect(200);
        http.put("/v1/customers/1/metadata/prefs", "\"" + "a".repeat(60) + "!\"")
                .expect(422);
        queue.submit("{'name':'cook','id':'first','priority':'low','then':{'queue':'missing','name':'serve'}}");
        Map<String, Set<String>> page = documented();
        List<String> families =
                page.keySet().stream().filter(name -> name.endsWith("*")).toList();
        families.forEach(page::remove);
        // The client of DynamoDB and of webhooks is this Vert.x's.
        node.vertx()
                .createHttpClient()
                .request(new RequestOptions().setAbsoluteURI(http.url() + "/health/live"))
                .compose(request -> request.send())
                .await();

        try (SocketWorker worker = queue.worker()) {
            eventually(() -> {
                Map<String, Set<String>> exported = exported();
                for (String family : families) {
                    assertThat(exported.keySet().removeIf(name -> name.startsWith(family.replace("*", ""))))
                            .as(family)
                            .isTrue();
                }
                assertThat(exported).containsExactlyInAnyOrderEntriesOf(page);
            });
        }
    }

    @Test
    void aQueuesWorkIsCountedByNameAndWorkerAndInKafkasOwnFigures() {
        double sent = http.metric("kafka_producer_record_send_total", "cluster=\"main\"");
        TestQueue queue = TestQueue.create(http, "{'partitions':1,'backoff':{'min':'1ms','max':'1ms'}}");
        queue.submit(
                "{'name':'cook','id':'done'}", "{'name':'burn','id':'fail'}", "{'name':'cook','id':'retry','key':'k'}");
        try (SocketWorker worker = queue.worker(
                7,
                delivery -> delivery.get("attempt").asInt() == 1
                        ? delivery.get("id").asText()
                        : null)) {
            String own = "worker=\"" + worker.address + "\"";
            eventually(() -> {
                for (String outcome : List.of("done", "fail", "retry")) {
                    assertThat(queue.metric("tiffin_worker_attempts_total", own, "outcome=\"" + outcome + "\""))
                            .isEqualTo(1);
                }
                assertThat(queue.metric("tiffin_worker_in_flight", own)).isEqualTo(1);
                assertThat(queue.metric("tiffin_worker_credits", own, "owner=\"kitchen\""))
                        .isEqualTo(7);
                assertThat(queue.metric("tiffin_task_ended_total", "burn", "dead"))
                        .isEqualTo(1);
                assertThat(queue.metric("tiffin_queue_backlog")).isEqualTo(1);
                assertThat(queue.metric("tiffin_queue_oldest_age_seconds")).isPositive();
                assertThat(queue.metric("tiffin_queue_rebalances_total")).isPositive();
            });
            assertThat(scrape())
                    .containsPattern("tiffin_task_ended_total\\{name=\"cook\".*" + queue.name() + ".*dead\"} 0");
            assertThat(http.metric("kafka_producer_record_send_total")).isGreaterThanOrEqualTo(sent + 3);
            assertThat(scrape().lines().filter(line -> line.startsWith("kafka_") && line.endsWith(" 0.0")))
                    .allMatch(line -> line.matches(".*(retry|error|throttle|failed).*"));
            queue.patch("{'paused':true}");
            eventually(() -> assertThat(queue.metric("tiffin_queue_paused")).isEqualTo(1));
        }
        http.delete(queue.path("?force=true"));
        eventually(() -> assertThat(scrape()).doesNotContain(queue.name()));
    }

    @Test
    void aNamespacesSeriesCountItsCallsAndGoWithIt() {
        namespace("passing", "{'schema':{'type':'object'}}");
        http.put("/v1/customers/1/metadata/passing", "{}").expect(200);
        http.put("/v1/customers/1/metadata/passing", "1").expect(422);
        http.get("/v1/customers/1/metadata/passing").expect(200);
        http.get("/v1/customers/1/metadata?namespaces=passing").expect(200);

        String count = "tiffin_namespace_requests_seconds_count";
        assertThat(http.metric(count, "passing", "\"put\"", "\"200\"")).isEqualTo(1);
        assertThat(http.metric(count, "passing", "\"put\"", "\"422\"")).isEqualTo(1);
        assertThat(http.metric(count, "passing", "\"read\"")).isEqualTo(2);
        http.delete("/v1/namespaces/passing");
        eventually(() -> assertThat(scrape()).doesNotContain("passing"));
    }

    @Test
    void whatClientsMakeUpIsNoLabel() {
        TestQueue queue = TestQueue.create(http, "{'partitions':1}");
        http.get("/invented").expect(404);
        http.send("INVENTED", "/v1/queues", null).expect(405);
        http.get("/v1/customers/invented/metadata/invented").expect(404);
        http.put("/v1/customers/invented/metadata/invented", "{}").expect(404);
        http.post("/v1/queues/invented/tasks", "{\"name\":\"invented\"}").expect(404);
        try (SocketWorker socket = new SocketWorker(http, new TaskGuaranteeChecker(), delivery -> null)) {
            socket.call("invented", Json.object());
            assertThat(scrape()).doesNotContainIgnoringCase("invented");
        }
        assertThat(http.metric("tiffin_http_requests_seconds_count", "route=\"(other)\""))
                .isEqualTo(2);
        assertThat(http.metric("tiffin_bridge_calls_seconds_count", "(other)", "404"))
                .isEqualTo(1);

        queue.submit(IntStream.range(0, 1200).mapToObj(i -> TaskGuaranteeChecker.task("name-" + i, i)));
        assertThat(scrape().lines()
                        .filter(line -> line.startsWith("tiffin_task_submitted_total") && line.contains(queue.name())))
                .hasSize(1001);
        assertThat(queue.metric("tiffin_task_submitted_total", "(other)")).isEqualTo(200);
        http.delete(queue.path("?force=true"));
        eventually(() -> assertThat(scrape()).doesNotContain(queue.name()));
    }
}
