package dev.tiffin.compat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The changes between two OpenAPI documents that could break a client of the older one. */
final class RouteChanges {
    private final Reference before;
    private final Reference after;
    private final List<String> breaks = new ArrayList<>();

    private RouteChanges(Reference before, Reference after) {
        this.before = before;
        this.after = after;
    }

    static List<String> breaking(JsonNode before, JsonNode after) {
        RouteChanges changes = new RouteChanges(new Reference(before), new Reference(after));
        Map<String, JsonNode> operations = changes.after.operations();
        changes.before.operations().forEach((route, was) -> {
            if (changes.kept(route, operations.containsKey(route))) {
                changes.access(route, was, operations.get(route));
                changes.request(route, was, operations.get(route));
                changes.replies(route, was, operations.get(route));
            }
        });
        return changes.breaks;
    }

    private void access(String route, JsonNode was, JsonNode now) {
        List<JsonNode> ways = now.path("security").valueStream().toList();
        if (!ways.isEmpty()) {
            if (was.path("security").isEmpty()) {
                breaks.add(route + " now needs a token");
            }
            was.path("security").forEach(way -> kept(route + " scope " + way.path("bearer"), ways.contains(way)));
        }
    }

    private void request(String route, JsonNode was, JsonNode now) {
        JsonNode parameters = now.path("parameters");
        was.path("parameters").forEachEntry((name, old) -> {
            if (kept(route + " " + name, parameters.has(name))) {
                schemas(
                        true,
                        route + " " + name,
                        old.path("schema"),
                        parameters.get(name).path("schema"));
            }
        });
        parameters.forEachEntry((name, next) ->
                demand(route + " " + name, was.path("parameters").path(name), next));

        JsonNode oldBody = before.flat(was.path("requestBody"));
        JsonNode newBody = after.flat(now.path("requestBody"));
        demand(route + " body", oldBody, newBody);
        content(true, route + " body", oldBody, newBody);
    }

    private void replies(String route, JsonNode was, JsonNode now) {
        was.path("responses").forEachEntry((status, reply) -> {
            String where = route + " reply " + status;
            JsonNode old = before.flat(reply);
            JsonNode next = after.flat(now.path("responses").path(status));
            if (kept(where, !next.isMissingNode())) {
                old.path("headers")
                        .forEachEntry((name, header) -> kept(
                                where + " header " + name, next.path("headers").has(name)));
                content(false, where, old, next);
            }
        });
    }

    private void content(boolean request, String where, JsonNode was, JsonNode now) {
        was.path("content").forEachEntry((type, old) -> {
            JsonNode next = now.path("content").path(type);
            if (kept(where + " as " + type, !next.isMissingNode())) {
                schemas(request, where, Reference.schema(old), Reference.schema(next));
            }
        });
    }

    private void schemas(boolean request, String where, JsonNode was, JsonNode now) {
        new SchemaChanges(before, after, request, breaks).compare(where, was, now);
    }

    private void demand(String what, JsonNode was, JsonNode now) {
        if (now.path("required").asBoolean() && !was.path("required").asBoolean()) {
            breaks.add(what + " is now required");
        }
    }

    private boolean kept(String what, boolean present) {
        if (!present) {
            breaks.add(what + " is gone");
        }
        return present;
    }
}
