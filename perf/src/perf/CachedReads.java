package perf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.wire.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The all-namespaces read of cached customers, beside nginx with a fixed body of the same size. */
final class CachedReads implements Benchmark {
    private static final List<String> NAMESPACES = List.of("prefs", "orders", "loyalty");

    /** With the reply's own fields, three documents with this much text come to 1 KB. */
    private static final String TEXT = "x".repeat(220);

    private static final List<String> SERVER_CORE = List.of("taskset", "-c", "0");
    private static final String READS = "tiffin_metadata_reads_total";

    @Override
    public Comparison run(Rig rig, Plan plan) throws Exception {
        Benchmark.check(Runtime.getRuntime().availableProcessors() >= 2, "the server and wrk need a core each");
        int customers = plan.sized(100_000);
        Served node = rig.serve(SERVER_CORE, 0);
        load(rig, node, customers);
        String body = node.get("/v1/customers/" + id(1) + "/metadata").toString();
        int port = freePort();
        Child nginx = nginx(rig, port, body);
        Wrk wrk = new Wrk(rig, plan.seconds(), customers, body.length());

        return plan.compare(
                "Cached reads of %,d bytes, %,d customers".formatted(body.length(), customers),
                "nginx",
                () -> wrk.run("http://127.0.0.1:" + port, nginx),
                () -> {
                    readAndCheck(node, customers);
                    double all = node.metric(READS);
                    double hits = node.metric(READS + ".*source=\"cache\"");
                    Map<String, Double> figures = new HashMap<>(wrk.run(node.url(), node.process()));
                    all = node.metric(READS) - all;
                    Benchmark.check(all > 0, "the node counted no reads in %s", READS);
                    figures.put(
                            "Answered from the cache, %",
                            100 * (node.metric(READS + ".*source=\"cache\"") - hits) / all);
                    return figures;
                });
    }

    private static String id(int customer) {
        return "c%08d".formatted(customer);
    }

    private static ObjectNode document(String id) {
        return Json.object().put("of", id).put("text", TEXT);
    }

    private static void load(Rig rig, Served node, int customers) throws Exception {
        Path file = rig.folder.resolve("customers.ndjson");
        Iterable<String> rows = () -> IntStream.rangeClosed(1, customers)
                .mapToObj(CachedReads::id)
                .map(id -> Json.object()
                        .put("customer_id", id)
                        .set("data", document(id))
                        .toString())
                .iterator();
        Files.write(file, rows);
        // The pace of imports has no part in what is measured.
        node.send("PUT", "/v1/settings/imports", "{\"rows_per_second\": 100000, \"paused\": false}");
        for (String namespace : NAMESPACES) {
            node.send(
                    "PUT", "/v1/namespaces/" + namespace, "{\"owner\": \"perf\", \"schema\": {\"type\": \"object\"}}");
            rig.start(List.of("./tiffin", "import", file.toString(), "--namespace", namespace, "--url", node.url()))
                    .awaitLine("is done: .* 0 rejected");
        }
    }

    /** Reads every customer, which also fills the cache. */
    private static void readAndCheck(Served node, int customers) {
        for (int first = 1; first <= customers; first += 200) {
            List<String> ids = IntStream.rangeClosed(first, Math.min(first + 199, customers))
                    .mapToObj(CachedReads::id)
                    .toList();
            JsonNode items = node.send(
                            "POST",
                            "/v1/metadata/lookup",
                            Json.object().putPOJO("customer_ids", ids).toString())
                    .path("items");
            for (int i = 0; i < ids.size(); i++) {
                check(ids.get(i), items.path(i));
            }
            check(ids.get(0), node.get("/v1/customers/" + ids.get(0) + "/metadata"));
        }
    }

    private static void check(String id, JsonNode reply) {
        for (String namespace : NAMESPACES) {
            Benchmark.check(
                    reply.path("namespaces").path(namespace).path("data").equals(document(id)),
                    "%s was read as %s",
                    id,
                    reply);
        }
    }

    private static Child nginx(Rig rig, int port, String body) throws Exception {
        Path conf = Files.writeString(
                rig.folder.resolve("nginx.conf"),
                Files.readString(Rig.resource("nginx.conf"))
                        .replace("@PORT@", Integer.toString(port))
                        .replace("@BODY@", body));
        List<String> command = new ArrayList<>(SERVER_CORE);
        command.addAll(List.of("nginx", "-e", "stderr", "-p", rig.folder.toString(), "-c", conf.toString()));
        Child nginx = rig.start(command);
        // It writes this file once it listens.
        for (int waits = 0; !Files.exists(rig.folder.resolve("nginx.pid")); waits++) {
            Benchmark.check(waits < 100, "nginx did not start");
            Thread.sleep(100);
        }
        return nginx;
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
