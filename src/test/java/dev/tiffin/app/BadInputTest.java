package dev.tiffin.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.testing.Deployment;
import dev.tiffin.testing.Http;
import dev.tiffin.testing.TestNode;
import dev.tiffin.web.Site;
import dev.tiffin.wire.Json;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Puts odd values in each parameter and field that the API's reference lists, so that a new route is covered at once. */
class BadInputTest {
    private static final List<String> TEXTS = List.of(
            " ",
            "-1",
            "0",
            "1.5",
            "9".repeat(30),
            "\u0000",
            "é\uD83C\uDF5B",
            "..",
            "%",
            ",",
            "\"",
            "AA",
            "x".repeat(3000),
            "99999999999999999d",
            "+999999999-12-31T23:59:59Z",
            "0000-01-01T00:00:00Z");
    private static final List<String> VALUES = Stream.concat(
                    Stream.of(
                            "null",
                            "true",
                            "-1",
                            "0",
                            "0.5",
                            "1e-900",
                            "1e900",
                            "2147483648",
                            "\"\"",
                            "\"\\ud800\"",
                            "[]",
                            "[null]",
                            "[[]]",
                            "[{}]",
                            "{}",
                            "{\"\":null}",
                            "{\"a\":{}}"),
                    TEXTS.stream().map(text -> new String(Json.bytes(text), UTF_8)))
            .toList();
    private static final List<String> BROKEN =
            List.of("", "{", "NaN", "{} {}", "{\"a\":1,\"a\":2}", "[".repeat(5000), "\u0000\u0000\u0000{");
    /** The fields that make a body sound, of which each route takes those that it requires. */
    private static final JsonNode SOUND = Json.parse("""
            {"owner": "growth", "schema": {}, "name": "a", "queue": "a", "customer_id": "a", "customer_ids": ["a"], "rows": 1,
             "cron": "0 0 1 1 *", "task": {"name": "a"}, "submit": {"main": 1}, "consume": ["main"], "min": "1s", "max": "2s"}""");

    private static final String HOLE = "\"HOLE\"";

    private final List<String> faults = new ArrayList<>();
    private final Set<Integer> statuses = new HashSet<>();
    private Http http;
    private JsonNode reference;

    @Test
    void noRouteFailsOrHangs() {
        try (TestNode node =
                Deployment.dynamo().with("limits.write_timeout", "30s").start()) {
            http = node.http();
            reference = http.get("/openapi.json").json();
            // Whatever has the name "a" is made first and deleted last, so that the values reach past the look-up.
            List<String> order = List.of("PUT", "PATCH", "POST", "GET", "DELETE");
            node.node().routes().stream()
                    .sorted(Comparator.comparing(
                            (Site.Route route) -> order.indexOf(route.method().name())))
                    .forEach(this::probe);
        }
        assertThat(faults).isEmpty();
        assertThat(statuses).contains(200, 202, 400, 404, 413);
    }

    @Test
    void aPurgeFromBefore1970CancelsNothing() {
        try (TestNode node =
                Deployment.sqlite().with("limits.write_timeout", "30s").start()) {
            http = node.http();
            http.put("/v1/queues/a", "{\"owner\": \"growth\", \"partitions\": 1}")
                    .expect(200);
            http.post("/v1/queues/a/tasks", "{\"name\": \"cook\"}").expect(202);

            http.post("/v1/queues/a/purge", "{\"before\": \"1969-12-31T23:59:59.999Z\"}")
                    .expect(204);

            assertThat(http.get("/v1/queues/a").json().at("/stats/backlog").asInt())
                    .isOne();
        }
    }

    private void probe(Site.Route route) {
        String method = route.method().name();
        JsonNode operation = reference.get("paths").get(route.path()).get(method.toLowerCase(Locale.ROOT));
        JsonNode schema = operation
                .at("/requestBody/content")
                .valueStream()
                .findFirst()
                .map(type -> type.path("schema"))
                .orElse(null);
        String body = schema == null ? null : sound(schema).toString();
        String path = filled(route.path());
        send(method, path, body);

        for (String text : TEXTS) {
            String encoded = URLEncoder.encode(text, UTF_8).replace("+", "%20").replace(".", "%2E");
            Pattern.compile("\\{\\w+}")
                    .matcher(route.path())
                    .results()
                    .forEach(name -> send(method, filled(route.path().replace(name.group(), encoded)), body));
            route.query().forEach(name -> send(method, path + "?" + name + "=" + encoded, body));
            if (text.matches("[!-~]+")) {
                operation
                        .path("parameters")
                        .valueStream()
                        .map(this::resolved)
                        .filter(parameter -> parameter.path("in").asText().equals("header"))
                        .forEach(header ->
                                send(method, path, body, header.get("name").asText(), text));
            }
        }
        if (schema != null) {
            BROKEN.forEach(text -> send(method, path, text));
            holed(schema, 3)
                    .forEach(form -> VALUES.forEach(
                            value -> send(method, path, form.toString().replace(HOLE, value))));
            send(method, path, body);
        }
    }

    private static String filled(String template) {
        return template.replace("{version}", "1").replaceAll("\\{\\w+}", "a");
    }

    private JsonNode resolved(JsonNode node) {
        if (node.has("$ref")) {
            return resolved(reference.at(node.get("$ref").asText().substring(1)));
        }
        JsonNode whole = node.has("oneOf") && !node.has("properties")
                ? resolved(node.get("oneOf").get(0))
                : node;
        for (JsonNode part : node.path("allOf")) {
            whole = Json.merge(whole, resolved(part));
        }
        return whole;
    }

    private ObjectNode sound(JsonNode schema) {
        List<String> required = resolved(schema)
                .path("required")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        return SOUND.<ObjectNode>deepCopy().retain(required);
    }

    /** Bodies that are sound but for a hole, in each place that the schema describes. */
    private List<JsonNode> holed(JsonNode unresolved, int depth) {
        JsonNode schema = resolved(unresolved);
        List<JsonNode> forms = new ArrayList<>(List.of(Json.parse(HOLE)));
        if (depth > 0) {
            schema.path("properties")
                    .forEachEntry((name, field) -> holed(field, depth - 1)
                            .forEach(form -> forms.add(sound(schema).set(name, form))));
            if (schema.has("items")) {
                holed(schema.get("items"), depth - 1)
                        .forEach(form -> forms.add(Json.array().add(form)));
            }
            if (schema.path("additionalProperties").isObject()) {
                holed(schema.get("additionalProperties"), depth - 1)
                        .forEach(form -> Stream.of("main", "/a")
                                .forEach(name -> forms.add(Json.object().set(name, form))));
            }
        }
        return forms;
    }

    private void send(String method, String path, String body, String... headers) {
        Http.Answer answer = http.send(method, path, body == null ? null : body.getBytes(UTF_8), headers);
        statuses.add(answer.status());
        if (answer.status() >= 500
                || (answer.status() >= 400 && answer.detail().matches("|(?s).*(Exception|java\\.).*"))) {
            faults.add("%s %.120s %.160s %.80s: %s%n".formatted(method, path, body, List.of(headers), answer.body()));
        }
    }
}
