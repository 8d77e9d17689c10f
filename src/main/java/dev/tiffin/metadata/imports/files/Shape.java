package dev.tiffin.metadata.imports.files;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a schema says of the value at one place, as far as reading a cell needs. It pools all the branches of the
 * schema: it only chooses a reading, and validation has the last word. Not safe across threads.
 */
final class Shape {
    private final JsonNode root;
    private final List<JsonNode> parts = new ArrayList<>();
    private final Set<String> types = new HashSet<>();
    private final Set<String> names = new LinkedHashSet<>();
    private final List<JsonNode> choices = new ArrayList<>();
    private final Map<String, Shape> children = new HashMap<>();
    private final String format;

    static Shape of(JsonNode schema) {
        return new Shape(schema, Stream.of(schema));
    }

    private Shape(JsonNode root, Stream<JsonNode> schemas) {
        this.root = root;
        Set<JsonNode> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<JsonNode> rest = schemas.collect(Collectors.toCollection(ArrayDeque::new));
        while (!rest.isEmpty()) {
            JsonNode part = rest.pop();
            if (part.isObject() && seen.add(part)) {
                parts.add(part);
                Stream.of("allOf", "anyOf", "oneOf")
                        .forEach(branches -> part.path(branches).forEach(rest::add));
                Stream.of("then", "else").map(part::path).forEach(rest::add);
                String reference = part.path("$ref").asText();
                if (reference.equals("#") || reference.startsWith("#/")) {
                    rest.add(root.at(reference.substring(1)));
                }
            }
        }
        Set<String> formats = new HashSet<>();
        for (JsonNode part : parts) {
            Set<String> own = learn(part);
            types.addAll(own);
            if (own.contains("string") || part.has("format")) {
                formats.add(part.path("format").asText());
            }
        }
        format = formats.size() == 1 ? formats.iterator().next() : "";
    }

    /** Notes the part's properties and choices, and returns its types. */
    private Set<String> learn(JsonNode part) {
        part.path("properties").fieldNames().forEachRemaining(names::add);
        JsonNode type = part.path("type");
        List<JsonNode> values = part.has("const")
                ? List.of(part.get("const"))
                : part.path("enum").valueStream().toList();
        choices.addAll(values);
        return Stream.concat(
                        (type.isTextual() ? Stream.of(type) : type.valueStream()).map(JsonNode::asText),
                        values.stream().map(Shape::typeOf))
                .collect(Collectors.toSet());
    }

    private static String typeOf(JsonNode value) {
        return value.isIntegralNumber() ? "integer" : value.getNodeType().name().toLowerCase(Locale.ROOT);
    }

    boolean names(String type) {
        return types.contains(type);
    }

    boolean allows(String type) {
        return types.isEmpty() || names(type);
    }

    /** The format of all its strings, or else empty. */
    String format() {
        return format;
    }

    /** The values that an {@code enum} or {@code const} lists. */
    List<JsonNode> choices() {
        return choices;
    }

    Set<String> properties() {
        return names;
    }

    Shape property(String name) {
        if (names.contains(name)) {
            return child("/" + name, part -> part.path("properties").path(name));
        }
        // Which names a pattern takes is the validator's to say, which runs patterns under a deadline.
        return child("others", part -> part.path(part.has("patternProperties") ? "" : "additionalProperties"));
    }

    Shape items() {
        return child("items", part -> part.path(part.has("prefixItems") ? "" : "items"));
    }

    private Shape child(String key, UnaryOperator<JsonNode> step) {
        return parts.isEmpty()
                ? this
                : children.computeIfAbsent(
                        key, absent -> new Shape(root, parts.stream().map(step)));
    }
}
