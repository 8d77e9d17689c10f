package perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.app.cli.Caller;
import dev.tiffin.app.cli.Target;
import dev.tiffin.client.TiffinClient;
import dev.tiffin.wire.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Instant;
import java.util.regex.Pattern;

/** A node that is ready, and the two ways to call it. */
record Served(Child process, String url, Caller http, TiffinClient client) {
    JsonNode send(String method, String path, String json) {
        return http.send(method, new Target(path), Json.parse(json));
    }

    JsonNode get(String path) {
        return http.get(new Target(path));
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

    /** Waits until the queue's tasks are all finished, and none as a dead letter. */
    void awaitEmpty(String queue) throws InterruptedException {
        Instant end = Instant.now().plusSeconds(60);
        JsonNode stats = get("/v1/queues/" + queue).path("stats");
        while (stats.path("backlog").asLong(-1) != 0 && Instant.now().isBefore(end)) {
            Thread.sleep(200);
            stats = get("/v1/queues/" + queue).path("stats");
        }
        Benchmark.check(
                stats.path("backlog").asLong(-1) == 0 && stats.path("dead").asLong(-1) == 0,
                "%s is left with %s",
                queue,
                stats);
    }
}
