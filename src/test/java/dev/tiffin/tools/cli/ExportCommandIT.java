package dev.tiffin.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.StoreProxy.Call;
import dev.tiffin.testing.StoreProxy.Fault;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node on dynalite, which it reaches through a proxy that misbehaves. */
class ExportCommandIT {
    private static final String TYPED = """
            {"properties": {"name": {"type": "string"}, "spent": {"type": "number"}, "tags": {"type": "array"}}}""";

    private static StoreProxy proxy;
    private static TestNode node;
    private static TestHttpClient http;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        proxy = new StoreProxy();
        node = proxy.inFrontOf(TestDeployment.dynamo()).start();
        http = node.http();
    }

    @AfterEach
    void heal() {
        proxy.heal();
    }

    @AfterAll
    static void stop() {
        node.close();
        proxy.close();
    }

    @Test
    void ndjsonOfManyPagesImportsBackExactlyWithItsTimes() {
        String large = '"' + "x".repeat(250_000) + '"';
        Map<String, String> documents = Map.of(
                "007",
                "{\"n\":1e3,\"z\":-0,\"path\":\"C:\\\\new\",\"name\":\"Zoë 🍛\",\"none\":null}",
                "null",
                "null",
                "a",
                large,
                "b",
                large,
                "c",
                large,
                "d",
                large,
                "e",
                large,
                "f",
                large);
        String source = namespace("{}", documents);
        String copy = namespace("{}", Map.of());
        String file = folder.resolve("all.ndjson.gz").toString();

        assertThat(run("export", "--namespace", source, "--out", file).err()).startsWith("Exported 8 documents to");
        run("import", file, "--namespace", copy).ok();

        documents.forEach(
                (id, document) -> assertThat(http.get(path(id, copy)).body()).isEqualTo(document));
        assertThat(run("export", "--namespace", copy).ok().lines())
                .containsExactlyInAnyOrderElementsOf(
                        run("export", "--namespace", source).ok().lines().toList());
    }

    @Test
    void csvImportsBackExactly() throws IOException {
        Map<String, String> documents = Map.of(
                "007", "{\"name\":\"=SUM(1,2)\",\"spent\":-19.90,\"tags\":[\"a\\\\b\"]}", "-1", "{\"name\":\"\"}");
        String copy = namespace(TYPED, Map.of());
        Path file = folder.resolve("all.csv");

        run("export", "--namespace", namespace(TYPED, documents), "--out", file.toString())
                .ok();
        run("import", file.toString(), "--namespace", copy).ok();

        assertThat(Files.readAllLines(file))
                .startsWith("customer_id,name,spent,tags,tiffin_row")
                .contains("=\"-1\",\"\",,,");
        documents.forEach(
                (id, document) -> assertThat(http.get(path(id, copy)).body()).isEqualTo(document));
    }

    @Test
    void csvCarriesWhatFlatCellsCannot() throws IOException {
        Map<String, String> documents = Map.of(
                "1",
                "{\"n\":5,\"none\":null}",
                "42.0",
                "{\"n\":\"x\"}",
                "3",
                "[1e3]",
                "4",
                "null",
                "5",
                "{\"customer_id\":\"6\"}");
        String copy = namespace("{}", Map.of());
        String csv = run("export", "--namespace", namespace("{}", documents), "--format", "csv")
                .ok();

        run("import", Files.writeString(folder.resolve("all.csv"), csv).toString(), "--namespace", copy)
                .ok();

        documents.forEach(
                (id, document) -> assertThat(http.get(path(id, copy)).body()).isEqualTo(document));
    }

    @Test
    void parquetFromStandardOutputImportsBackExactlyWithItsTimes() {
        String source = namespace("{}", Map.of("42.0", "{\"n\":1e3,\"name\":\"Zoë 🍛\",\"none\":null}", "007", "null"));
        String copy = namespace("{}", Map.of());
        List<String> command = CommandRun.inOwnJvm(
                List.of("export", "--namespace", source, "--format", "parquet", "--url", http.url()));

        ChildProcess export = ChildProcess.start(Map.of(), command, folder).finish();
        assertThat(export.exitCode()).as(export.err()).isZero();
        run("import", folder.resolve("out").toString(), "--namespace", copy).ok();

        assertThat(run("export", "--namespace", copy).ok().lines())
                .hasSize(2)
                .containsExactlyInAnyOrderElementsOf(
                        run("export", "--namespace", source).ok().lines().toList());
    }

    @Test
    void anErasedCustomerIsNotListedNorBroughtBackByAnEarlierExport() {
        String gone = Scratch.unique("gone");
        String name = namespace("{}", Map.of(gone, "1", "x", "\"C:\\\\new\"", "y", "3", "z", "4"));
        String file = folder.resolve("before.ndjson").toString();
        run("export", "--namespace", name, "--out", file).ok();

        http.delete("/v1/customers/" + gone).expect(200);

        assertThat(run("import", file, "--namespace", name).ok()).contains("0 written, 3 unchanged, 1 stale");
        List<String> listed = new ArrayList<>();
        for (String cursor = ""; cursor != null; ) {
            JsonNode page = http.get("/v1/namespaces/" + name + "/documents?limit=2" + cursor)
                    .expect(200)
                    .json();
            page.get("items").forEach(item -> listed.add(item.get("customer_id").asText() + item.get("version")));
            cursor = page.get("next").isNull()
                    ? null
                    : "&cursor=" + page.get("next").asText();
        }
        assertThat(listed).containsExactlyInAnyOrder("x1", "y1", "z1");
    }

    @Test
    void aThrottledPageIsAskedForAgainAndAnExportThatGivesUpLeavesNoFile() {
        String name = namespace("{}", Map.of("1", "5"));
        long before = scans();
        proxy.inject(call -> isScan(call) ? Fault.THROTTLE : Fault.NONE);
        run("export", "--namespace", name, "--out", folder + "/x.ndjson", "--retry-for", "0s")
                .fails(1, "throttling");
        assertThat(folder).isEmptyDirectory();

        // As many again as one page tried.
        long throttled = 2 * scans() - before;
        proxy.inject(call -> isScan(call) && scans() <= throttled ? Fault.THROTTLE : Fault.NONE);
        CommandRun retried = run("export", "--namespace", name);

        assertThat(Json.parse(retried.ok()).get("data").asInt()).isEqualTo(5);
        assertThat(retried.err()).startsWith("Trying again for up to 5m");
    }

    @Test
    void anUnknownNamespaceIsNamed() {
        run("export", "--namespace", "nowhere").fails(1, "there is no namespace 'nowhere'");
        http.get("/v1/namespaces/nowhere/documents").expect(404);
    }

    private static boolean isScan(Call call) {
        return call.operation().equals("Scan");
    }

    private static long scans() {
        return proxy.count(ExportCommandIT::isScan);
    }

    private static String namespace(String schema, Map<String, String> documents) {
        String name = Scratch.unique("ns");
        http.put("/v1/namespaces/" + name, "{\"owner\":\"test\",\"schema\":" + schema + "}")
                .expect(200);
        documents.forEach((id, document) -> http.put(path(id, name), document).expect(200));
        return name;
    }

    private static String path(String id, String namespace) {
        return "/v1/customers/" + id + "/metadata/" + namespace;
    }

    private static CommandRun run(String... arguments) {
        return CommandRun.of(Stream.concat(Stream.of(arguments), Stream.of("--url", http.url()))
                .toList());
    }
}
