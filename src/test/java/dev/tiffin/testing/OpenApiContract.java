package dev.tiffin.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tiffin.platform.http.OperationsRoutes;
import dev.tiffin.platform.json.Json;
import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks that the OpenAPI document describes a reply, and its request too if the node took it. Safe on any thread. */
public final class OpenApiContract {
    public static final OpenApiContract CURRENT = new OpenApiContract(OperationsRoutes.openApi());

    /** What a {@code default} reply stands for. An operation must list any other status. */
    private static final Set<Integer> GENERAL_REFUSALS =
            Set.of(400, 401, 403, 404, 405, 408, 413, 414, 415, 429, 431, 500, 503);

    private static final Set<String> TRANSPORT_HEADERS =
            Set.of("connection", "content-length", "content-type", "date", "transfer-encoding");

    /** Tests of memory send many larger bodies at once, and those have no shape that a small one lacks. */
    private static final int MAX_CHECKED_BYTES = 256 << 10;

    private static final JsonNode NO_ROUTE = Json.parse("""
            {"responses": {"default": {"$ref": "#/components/responses/Problem"}}}""");

    /** {@code body} is the request's, or null. */
    public record Exchange(String method, URI uri, byte[] body, TestHttpClient.Answer answer) {}

    private final OpenApiReference reference;
    private final OpenApiSchemas schemas;
    private final Map<String, JsonNode> operations;
    private final Map<String, Pattern> patterns = new HashMap<>();

    private OpenApiContract(JsonNode document) {
        reference = new OpenApiReference(document);
        schemas = new OpenApiSchemas(reference);
        operations = reference.operations();
        operations
                .keySet()
                .forEach(route -> patterns.put(route, Pattern.compile(route.replaceAll("\\{\\w+}", "[^/]+") + "/?")));
    }

    public OpenApiReference reference() {
        return reference;
    }

    public OpenApiSchemas schemas() {
        return schemas;
    }

    /** The exchange's key in {@link OpenApiReference#operations}. */
    public Optional<String> route(Exchange exchange) {
        String asked = exchange.method().toLowerCase(Locale.ROOT) + " "
                + exchange.uri().getRawPath();
        return operations.keySet().stream()
                .filter(route -> patterns.get(route).matcher(asked).matches())
                .findFirst();
    }

    public void check(Exchange exchange) {
        List<String> faults = faults(exchange);
        if (!faults.isEmpty()) {
            throw new AssertionError("The OpenAPI document doesn't describe %s %s and its %d: %s"
                    .formatted(
                            exchange.method(), exchange.uri(), exchange.answer().status(), faults));
        }
    }

    List<String> faults(Exchange exchange) {
        Optional<String> route = route(exchange);
        JsonNode operation = route.map(operations::get).orElse(NO_ROUTE);
        int status = exchange.answer().status();
        JsonNode replies = operation.get("responses");
        JsonNode listed = replies.path(Integer.toString(status));
        JsonNode reply = reference.resolve(
                listed.isMissingNode() && GENERAL_REFUSALS.contains(status) ? replies.path("default") : listed);
        if (reply.isMissingNode()) {
            return List.of(route.isPresent() ? "the status is not listed" : "the route is not listed");
        }
        List<String> faults = new ArrayList<>();
        checkHeaders(reply.path("headers"), exchange.answer(), faults);
        if (!exchange.method().equals("HEAD")) {
            checkReplyBody(reply.path("content"), exchange.answer(), faults);
        }
        if (status < 400) {
            checkParameters(route.orElseThrow(), exchange.uri(), faults);
            checkRequestBody(operation, exchange, faults);
        }
        return faults;
    }

    private void checkHeaders(JsonNode described, TestHttpClient.Answer answer, List<String> faults) {
        List<String> known = new ArrayList<>(TRANSPORT_HEADERS);
        described.forEachEntry((name, given) -> {
            known.add(name.toLowerCase(Locale.ROOT));
            checkText("the header " + name, reference.resolve(given), answer.header(name), faults);
        });
        answer.headers().map().keySet().stream()
                .filter(name -> !known.contains(name.toLowerCase(Locale.ROOT)))
                .forEach(name -> faults.add("the header " + name + " is not listed"));
    }

    private void checkReplyBody(JsonNode content, TestHttpClient.Answer answer, List<String> faults) {
        if (content.isMissingNode() && answer.body().isEmpty()) {
            return;
        }
        String type = String.valueOf(answer.header("Content-Type")).replaceFirst(";.*", "");
        if (!content.has(type)) {
            faults.add("the content type " + type + " is not listed");
        } else if (type.endsWith("json") && answer.body().length() <= MAX_CHECKED_BYTES) {
            faults.addAll(schemas.faults("the reply", content.get(type).required("schema"), answer.json()));
        }
    }

    private void checkParameters(String route, URI uri, List<String> faults) {
        Map<String, String> given = new HashMap<>();
        String[] template = route.split("/", -1);
        String[] segments = uri.getRawPath().split("/", -1);
        for (int i = 1; i < template.length; i++) {
            if (template[i].startsWith("{")) {
                given.put("path " + template[i].replaceAll("[{}]", ""), decode(segments[i].replace("+", "%2B")));
            }
        }
        Stream.ofNullable(uri.getRawQuery())
                .flatMap(query -> Stream.of(query.split("&")))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> given.put("query " + decode(pair[0]), pair.length > 1 ? decode(pair[1]) : ""));
        operations
                .get(route)
                .get("parameters")
                .forEachEntry(
                        (name, parameter) -> checkText("the parameter " + name, parameter, given.remove(name), faults));
        given.keySet().forEach(name -> faults.add("the parameter " + name + " is not listed"));
    }

    private void checkRequestBody(JsonNode operation, Exchange exchange, List<String> faults) {
        JsonNode content = reference.resolve(operation.path("requestBody")).path("content");
        // An import takes any rows, and reports the bad ones later.
        boolean isImport = operation.get("operationId").asText().equals("importRows");
        if (content.isMissingNode() || isImport) {
            return;
        }
        if (exchange.body().length <= MAX_CHECKED_BYTES) {
            JsonNode body = Json.parse(exchange.body());
            JsonNode meant = exchange.method().equals("PATCH") ? body : withoutNullFields(body);
            faults.addAll(schemas.faults(
                    "the request", content.required("application/json").required("schema"), meant));
        }
    }

    /** A header or a parameter, whose text stands for a number or a boolean where its schema has that type. */
    private void checkText(String what, JsonNode described, String text, List<String> faults) {
        if (text != null) {
            JsonNode schema = described.required("schema");
            boolean literal = reference.resolve(schema).path("type").asText().matches("integer|number|boolean")
                    && text.matches("true|false|[0-9]+(\\.[0-9]+)?");
            // A node takes the plus of a time's offset though it is not escaped, and so arrives as a space.
            boolean time = reference.resolve(schema).path("format").asText().equals("date-time");
            JsonNode value = literal
                    ? Json.parse(text.replaceFirst("^0+(?=[0-9])", ""))
                    : TextNode.valueOf(time ? text.replace(' ', '+') : text);
            faults.addAll(schemas.faults(what, schema, value));
        } else if (described.path("required").asBoolean()) {
            faults.add(what + " is missing");
        }
    }

    /** The document says once, for all requests, that a null field counts as left out. */
    private static JsonNode withoutNullFields(JsonNode value) {
        if (value instanceof ObjectNode fields) {
            fields.removeNulls();
        }
        value.forEach(OpenApiContract::withoutNullFields);
        return value;
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, UTF_8);
    }
}
