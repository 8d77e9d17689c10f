package perf;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.wire.Json;
import java.util.List;
import java.util.Map;

/** Reads random customers as fast as a server answers, from a core of its own. */
record Wrk(Rig rig, int seconds, int customers, int bodyBytes) {
    Map<String, Double> run(String url, Child server) throws Exception {
        double cpu = server.cpuMicros();
        JsonNode run = Json.parse(rig.start(List.of(
                        "taskset",
                        "-c",
                        "1",
                        "wrk",
                        "-t1",
                        "-c64",
                        "-d" + seconds,
                        "--timeout",
                        "10",
                        "-s",
                        Rig.resource("reads.lua").toString(),
                        url,
                        "--",
                        Integer.toString(customers)))
                .awaitLine("^\\{.*")
                .group());
        cpu = server.cpuMicros() - cpu;
        double requests = run.path("requests").asDouble();
        double micros = run.path("micros").asDouble();
        Benchmark.check(requests > 0 && run.path("errors").asInt() == 0, "%s had errors: %s", url, run);
        Benchmark.check(run.path("bytes").asDouble() / requests > bodyBytes, "%s gave short replies: %s", url, run);
        return Map.of(
                "Requests a second", requests / micros * 1e6,
                "Server CPU a request, microseconds", cpu / requests,
                "Server's core in use, %", 100 * cpu / micros);
    }
}
