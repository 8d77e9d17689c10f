package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tiffin.api.TiffinException.FieldError;
import dev.tiffin.wire.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One schema object as a comparison sees it: only the keywords that assert something, in 2020-12's terms, with
 * references followed. {@link Reading} fills it in. Two are equal only if they are the same object.
 */
final class Subschema {
    static final Subschema ANY = new Subschema(value -> List.of());
    static final Subschema NONE = new Subschema(value -> List.of(new FieldError("", "is not allowed")));

    static {
        NONE.values.put("type", Json.array());
    }

    /** The keywords that hold plain values. */
    final Map<String, JsonNode> values = new HashMap<>();

    /** The keywords that hold schemas: by name, by position, or one under "". */
    final Map<String, Map<String, Subschema>> children = new HashMap<>();

    private final Function<JsonNode, List<FieldError>> check;
    private final Map<String, MeteredPattern> patterns = new HashMap<>();

    Subschema(Function<JsonNode, List<FieldError>> check) {
        this.check = check;
    }

    List<FieldError> faults(JsonNode value) {
        return check.apply(value);
    }

    boolean takes(JsonNode value) {
        return faults(value).isEmpty();
    }

    boolean has(String keyword) {
        return values.containsKey(keyword) || children.containsKey(keyword);
    }

    boolean isBlank() {
        return values.isEmpty() && children.isEmpty();
    }

    JsonNode value(String keyword) {
        return values.getOrDefault(keyword, MissingNode.getInstance());
    }

    Map<String, Subschema> named(String keyword) {
        return children.getOrDefault(keyword, Map.of());
    }

    Subschema one(String keyword) {
        return named(keyword).getOrDefault("", ANY);
    }

    List<Subschema> all(String... keywords) {
        return Stream.of(keywords)
                .flatMap(keyword -> named(keyword).values().stream())
                .toList();
    }

    /** What its own keywords, apart from {@code unevaluatedProperties}, apply to a property. */
    List<Subschema> property(String name) {
        List<Subschema> rules = new ArrayList<>();
        Optional.ofNullable(named("properties").get(name)).ifPresent(rules::add);
        named("patternProperties").forEach((pattern, rule) -> {
            Budget.current().spend(1);
            if (patterns.computeIfAbsent(pattern, MeteredPattern::of).matches(name)) {
                rules.add(rule);
            }
        });
        return rules.isEmpty() ? all("additionalProperties") : rules;
    }

    /** What its own keywords, apart from {@code unevaluatedItems}, apply to an item. */
    List<Subschema> item(int index) {
        Subschema rule = named("prefixItems").get(Integer.toString(index));
        return rule == null ? all("items") : List.of(rule);
    }

    /** Itself, and the schemas that always apply to the same value. */
    Set<Subschema> always() {
        return reach(new LinkedHashSet<>(), "$ref", "allOf");
    }

    /** As {@link #always}, with those that apply to some values only. */
    Set<Subschema> ever() {
        return reach(
                new LinkedHashSet<>(),
                "$ref",
                "allOf",
                "anyOf",
                "oneOf",
                "if",
                "then",
                "else",
                "dependentSchemas",
                "dependencies");
    }

    private Set<Subschema> reach(Set<Subschema> found, String... keywords) {
        Budget.current().spend(1);
        if (found.add(this)) {
            all(keywords).forEach(next -> next.reach(found, keywords));
        }
        return found;
    }
}
