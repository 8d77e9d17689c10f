package dev.tiffin.deploy;

import static dev.tiffin.tasks.TestQueue.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.DocumentSteps;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the alerts, the dashboard, the autoscalers and the queue module to what a working node exports. */
class ExportedMetricsIT {
    private static final List<String> QUERIES = new ArrayList<>();
    private static final List<String> RECORDED = new ArrayList<>();
    private static TestNode node;
    /** Some gauges are there only while the node reads the queue. */
    private static SocketWorker worker;

    @BeforeAll
    static void work() throws IOException {
        node = TestDeployment.sqlite()
                .with("fallback.type", "directory")
                .with("fallback.directory.path", Scratch.folder("copy").toString())
                .start();
        TestHttpClient http = node.http();
        String queueRules =
                TofuQueueModule.copy().rules("", "url = \"" + http.url() + "\"\nname = \"q\"\nowner = \"o\"");
        for (String file : List.of(Files.readString(AlertRulesIT.RULES), queueRules)) {
            JsonNode rules = DeployTools.YAML.readTree(file);
            QUERIES.addAll(rules.findValuesAsText("expr"));
            RECORDED.addAll(rules.findValuesAsText("record"));
        }
        JsonNode dashboard = Json.parse(Files.readString(Path.of(RenderedChart.FOLDER, "files/dashboard.json")));
        QUERIES.addAll(dashboard.findValuesAsText("expr"));
        dashboard.at("/templating/list").findValuesAsText("query").stream()
                .filter(query -> query.startsWith("label_values"))
                .forEach(
                        query -> QUERIES.add(query.replaceAll("label_values\\((.*), (\\w+)\\)", "count by ($2) ($1)")));
        RenderedChart.render("{}")
                .all("ScaledObject")
                .forEach(scaler -> QUERIES.addAll(scaler.findValuesAsText("query")));

        DocumentSteps.namespace(http, "any");
        String document = DocumentSteps.fresh();
        http.put(document, "{}").expect(200);
        http.get(document).expect(200);
        TestQueue queue = TestQueue.create(http, "{'partitions':1}");
        queue.submit("{'name':'cook','id':'a'}");
        queue.submit("{'name':'cook','id':'b','priority':'low','on_dead':{'queue':'missing','name':'refund'}}");
        worker = queue.worker(100, delivery -> "fail");
    }

    @AfterAll
    static void stop() {
        worker.close();
        node.close();
    }

    private static ScrapedMetrics scrape() {
        return new ScrapedMetrics(node.http().get("/metrics").expect(200).body(), RECORDED);
    }

    @Test
    void everyMetricAndLabelThatIsNamedIsExported() {
        assertThat(QUERIES).hasSizeGreaterThan(60);
        eventually(() -> {
            ScrapedMetrics exported = scrape();
            assertThat(QUERIES.stream()
                            .flatMap(query -> exported.missingFrom(query).stream())
                            .distinct())
                    .isEmpty();
        });
    }

    @Test
    void aWrongNameLabelOrBucketWouldBeNoticed() {
        assertThat(scrape().missingFrom("""
                        sum by (team) (rate(tiffin_http_requests_seconds_bucket{le="0.11", path=~"/.*"}[5m]))
                        / tiffin_requests_total offset 5m > 0.5 or on (job) up{job="a"}"""))
                .containsExactly(
                        "tiffin_http_requests_seconds_bucket{le=\"0.11\"}",
                        "tiffin_http_requests_seconds_bucket{path=~\"/.*\"}",
                        "tiffin_requests_total",
                        "by team");
    }

    @Test
    void prometheusCanParseEveryQuery() throws IOException {
        List<Map<String, String>> rules = IntStream.range(0, QUERIES.size())
                .mapToObj(n -> Map.of("record", "q" + n, "expr", QUERIES.get(n).replace("$__rate_interval", "1m")))
                .toList();
        String file =
                DeployTools.YAML.writeValueAsString(Map.of("groups", List.of(Map.of("name", "all", "rules", rules))));
        assertThat(DeployTools.run(
                        "promtool",
                        "check",
                        "rules",
                        DeployTools.file("all.yaml", file).toString()))
                .contains(QUERIES.size() + " rules found");
    }
}
