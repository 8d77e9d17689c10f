package dev.tiffin.imports.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestHttpClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A sender's view of a node, with a namespace of its own. */
public record ImportTestClient(TestHttpClient http, String namespace) {
    public static ImportTestClient of(TestHttpClient http) {
        ImportTestClient importer = new ImportTestClient(http, Scratch.unique("prefs"));
        http.put("/v1/namespaces/" + importer.namespace, """
                {"owner": "growth", "schema": {"type": "object", "additionalProperties": false, "properties": {
                  "n": {"type": "integer"}, "postcode": {"type": "string"}, "spent": {"type": "number"}}}}""").expect(200);
        return importer;
    }

    /** Row {@code n} gives the customer {@code cn} the document {@code {"n": n}}. */
    public static String rows(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(n -> "{\"customer_id\":\"c" + n + "\",\"data\":{\"n\":" + n + "}}\n")
                .collect(Collectors.joining());
    }

    /** {@code query} is empty or starts with an ampersand. */
    public TestHttpClient.Answer post(String query, String ndjson) {
        return http.post("/v1/imports?namespace=" + namespace + query, ndjson, "Content-Type", "application/x-ndjson");
    }

    /** Sends a whole job, and returns its id. */
    public String send(String query, String ndjson) {
        return post(query, ndjson).expect(202).json().get("id").asText();
    }

    public TestHttpClient.Answer finish(String job, int rows) {
        return http.post("/v1/imports/" + job + "/finish", "{\"rows\":" + rows + "}");
    }

    public JsonNode report(String job) {
        return http.get("/v1/imports/" + job).expect(200).json();
    }

    /** Waits for the job's end, and returns its counts that aren't 0, like "rows=3 written=2 stale=1". */
    public String done(String job) {
        return counts(reaches(job, "done"));
    }

    public JsonNode reaches(String job, String state) {
        return await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(50))
                .failFast(() -> !state.equals("held")
                        && report(job).get("state").asText().equals("held"))
                .until(() -> report(job), report -> report.get("state").asText().equals(state));
    }

    /** Undoes the job, and returns its counts, like "restored=2 kept=1". */
    public String undo(String job) {
        http.post("/v1/imports/" + job + "/undo", "").expect(202);
        JsonNode undo = reaches(job, "undone").get("undo");
        return "restored=" + undo.get("restored") + " kept=" + undo.get("kept");
    }

    public void approve(String job) {
        http.post("/v1/imports/" + job + "/approve", "").expect(200);
    }

    public static String row(String customer, String document) {
        return "{\"customer_id\":\"" + customer + "\",\"data\":" + document + "}\n";
    }

    /** Adds settings, such as {@code "ttl": "1h"}, to the namespace. */
    public ImportTestClient with(String settings) {
        String path = "/v1/namespaces/" + namespace;
        http.put(path, http.get(path).body().replaceFirst("}$", "," + settings + "}"))
                .expect(200);
        return this;
    }

    public static String counts(JsonNode report) {
        return report.propertyStream()
                .filter(field -> field.getKey()
                        .matches("rows|written|unchanged|stale|rejected|pending|skipped|first_missing_row"))
                .filter(field -> field.getValue().asLong() != 0)
                .map(field -> field.getKey() + "=" + field.getValue())
                .collect(Collectors.joining(" "));
    }

    public String path(String customer) {
        return "/v1/customers/" + customer + "/metadata/" + namespace;
    }

    /** Null if there is none. */
    public String document(String customer) {
        TestHttpClient.Answer answer = http.get(path(customer) + "?consistent=true");
        return answer.status() == 404 ? null : answer.expect(200).body();
    }

    /** Asserts that each of these {@link #rows} is stored, and was written only once. */
    public void assertStored(int first, int last) {
        for (int from = first; from <= last; from += 500) {
            List<String> ids = IntStream.rangeClosed(from, Math.min(last, from + 499))
                    .mapToObj(n -> "c" + n)
                    .toList();
            String lookup = new String(Json.bytes(Map.of("customer_ids", ids)), UTF_8);
            // A loaded machine can miss a read's deadline, which is no answer about what is stored.
            JsonNode items = await().pollDelay(Duration.ZERO)
                    .atMost(Duration.ofSeconds(60))
                    .until(
                            () -> http.post("/v1/metadata/lookup", lookup)
                                    .json()
                                    .path("items"),
                            found -> found.size() == ids.size()
                                    && found.valueStream()
                                            .allMatch(item ->
                                                    item.path("source").asText().matches("store|cache")));
            for (int i = 0; i < ids.size(); i++) {
                JsonNode stored = items.get(i).path("namespaces").path(namespace);
                assertThat(stored.path("data") + " version " + stored.path("version"))
                        .isEqualTo("{\"n\":" + (from + i) + "} version 1");
            }
        }
    }

    public void settings(String json) {
        http.put("/v1/settings/imports", json).expect(200);
    }
}
