package perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Task;
import dev.tiffin.client.TiffinClient;
import dev.tiffin.client.TiffinConnection;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tools.cli.NodeHttpClient;
import dev.tiffin.tools.cli.RequestPath;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A node that is ready, its SQLite file, and the two ways to call it. */
record RunningNode(MeasuredProcess process, String url, Path database, NodeHttpClient http, TiffinClient client) {
    JsonNode send(String method, String path, String json) {
        return http.send(method, new RequestPath(path), Json.parse(json));
    }

    TiffinConnection connect() {
        return TiffinConnection.builder(url).token(NodeLauncher.TOKEN).build();
    }

    JsonNode get(String path) {
        return http.get(new RequestPath(path));
    }

    /** The sum of the series whose lines match. */
    double metric(String regex) throws IOException {
        Pattern series = Pattern.compile(regex);
        try (InputStream metrics = URI.create(url + "/metrics").toURL().openStream()) {
            return new String(metrics.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> series.matcher(line).lookingAt())
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                    .sum();
        }
    }

    /** Runs the load, and adds the share of its reads that came from this source. */
    Map<String, Double> withShare(String source, RunPlan.Trial load) throws Exception {
        String all = "tiffin_metadata_reads_total";
        String some = all + ".*source=\"" + source + "\"";
        double allBefore = metric(all);
        double someBefore = metric(some);
        Map<String, Double> figures = new HashMap<>(load.run());
        double reads = metric(all) - allBefore;
        Benchmark.check(reads > 0, "the node counted no reads in %s", all);
        figures.put(share(source), 100 * (metric(some) - someBefore) / reads);
        return figures;
    }

    /** The same for a load whose reads must all come from there, or nearly. */
    Map<String, Double> onlyFrom(String source, RunPlan.Trial load) throws Exception {
        Map<String, Double> figures = withShare(source, load);
        Benchmark.check(
                figures.getOrDefault(share(source), 0.0) >= 99, "too few came from the %s: %s", source, figures);
        return figures;
    }

    private static String share(String source) {
        return "Answered from the " + source + ", %";
    }

    /** Submits so many tasks, with two batches on their way at a time. */
    void submit(int total, IntFunction<Task<byte[]>> task) {
        int batch = 1000;
        Future<?> previous = Future.succeededFuture();
        for (int first = 0; first < total; first += batch) {
            Future<?> next = client.tasks()
                    .submitAll(IntStream.range(first, Math.min(total, first + batch))
                            .mapToObj(task)
                            .toList());
            previous.await();
            previous = next;
        }
        previous.await();
    }

    /** Waits until the queue's tasks are all finished, and none as a dead letter. */
    void awaitEmpty(String queue) throws Exception {
        String path = "/v1/queues/" + queue;
        Benchmark.until(
                queue + " is empty", () -> get(path).at("/stats/backlog").asLong(-1) == 0);
        Benchmark.check(get(path).at("/stats/dead").asLong(-1) == 0, "%s has dead letters", queue);
    }
}
