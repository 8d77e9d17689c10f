package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tiffin.wire.Problems;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares what two schemas say of an object's properties. */
final class ObjectRules {
    private final Compatibility proof;
    private final Shape earlier;
    private final Subschema later;
    private final Members members;
    private final Set<String> required;
    private final List<Reason> reasons = new ArrayList<>();

    /** The later schema, and those within it that surely keep a property from its {@code unevaluatedProperties}. */
    private final Set<Subschema> evaluators;

    ObjectRules(Compatibility proof, Shape earlier, Subschema later) {
        this.proof = proof;
        this.earlier = earlier;
        this.later = later;
        this.members = new Members(earlier);
        this.required = members.required();
        this.evaluators = hasLeftovers(later) ? later.always() : Set.of(later);
    }

    /** Whether any property can reach the schema's {@code unevaluatedProperties}. */
    private static boolean hasLeftovers(Subschema schema) {
        return schema.has("unevaluatedProperties")
                && schema.always().stream()
                        .noneMatch(part -> part.has("additionalProperties")
                                || (!part.equals(schema) && part.has("unevaluatedProperties")));
    }

    List<Reason> reasons() {
        later.value("required")
                .valueStream()
                .map(JsonNode::asText)
                .filter(name -> !required.contains(name))
                .forEach(name ->
                        reasons.add(Reason.unmet(earlier, "must be present").under(name)));
        List<Subschema> leftovers = hasLeftovers(later) ? later.all("unevaluatedProperties") : List.of();
        Set<String> names = members.declared();
        names.addAll(later.named("properties").keySet());
        names.forEach(name -> named(name, leftovers));
        unnamed(leftovers.isEmpty() ? later.all("additionalProperties") : leftovers);
        later.all("propertyNames").forEach(this::propertyNames);
        Stream.of("dependentRequired", "dependencies")
                .forEach(keyword -> later.value(keyword).forEachEntry(this::dependentRequired));
        Stream.of("dependentSchemas", "dependencies")
                .forEach(keyword -> later.named(keyword).forEach(this::dependentSchema));
        return reasons;
    }

    private void named(String name, List<Subschema> leftovers) {
        Shape value = members.property(name);
        boolean evaluated =
                evaluators.stream().anyMatch(part -> !part.property(name).isEmpty());
        for (Subschema rule : evaluated ? later.property(name) : leftovers) {
            List<Reason> found = proof.member(name, value, rule);
            boolean wasFree = !found.isEmpty()
                    && value.equals(Shape.ANY)
                    && !members.declared().contains(name);
            if (wasFree && earlier.isPlain()) {
                reasons.add(Reason.took("has rules now", "any value there, as its object is open to other properties")
                        .under(name));
            } else {
                reasons.addAll(found);
            }
        }
    }

    private void unnamed(List<Subschema> rest) {
        later.named("patternProperties").forEach((pattern, rule) -> {
            List<Subschema> matching = earlier.parts().stream()
                    .flatMap(part ->
                            Stream.ofNullable(part.named("patternProperties").get(pattern)))
                    .toList();
            (matching.isEmpty() ? members.others(other -> true) : List.of(Shape.ANY.and(matching)))
                    .forEach(value -> reasons.addAll(proof.member("*", value, rule)));
        });
        for (Subschema rule : rest) {
            members.others(pattern -> evaluators.stream()
                            .noneMatch(part -> part.named("patternProperties").containsKey(pattern)))
                    .forEach(value -> reasons.addAll(proof.member("*", value, rule)));
        }
    }

    private void propertyNames(Subschema rule) {
        boolean holds = members.onlyNames()
                .map(names -> names.stream().allMatch(name -> isAbsent(name) || rule.takes(TextNode.valueOf(name))))
                .orElseGet(() -> proof.member("*", members.names(), rule).isEmpty());
        if (!holds) {
            reasons.add(Reason.unmet(earlier, "must have only names that 'propertyNames' allows"));
        }
    }

    private void dependentRequired(String trigger, JsonNode names) {
        Set<String> implied = Stream.concat(earlier.each("dependentRequired"), earlier.each("dependencies"))
                .flatMap(lists -> lists.path(trigger).valueStream())
                .map(JsonNode::asText)
                .collect(Collectors.toSet());
        names.valueStream()
                .map(JsonNode::asText)
                .filter(name -> !name.equals(trigger) && !required.contains(name) && !implied.contains(name))
                .filter(name -> !isAbsent(trigger))
                .forEach(name -> reasons.add(Reason.unmet(earlier, "must be present with " + Problems.quote(trigger))
                        .under(name)));
    }

    private void dependentSchema(String trigger, Subschema rule) {
        List<Subschema> implied = earlier.parts().stream()
                .flatMap(part -> Stream.of("dependentSchemas", "dependencies")
                        .flatMap(
                                keyword -> Stream.ofNullable(part.named(keyword).get(trigger))))
                .toList();
        if (!isAbsent(trigger) && !proof.proves(earlier.and(implied), rule)) {
            reasons.add(Reason.unproved("must match the schema that depends on " + Problems.quote(trigger)));
        }
    }

    private boolean isAbsent(String name) {
        return members.property(name).kinds().isEmpty();
    }
}
