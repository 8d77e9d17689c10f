package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;

/** Compares the keywords that hold no schema: bounds, steps, patterns and formats. */
final class ScalarRules {
    private ScalarRules() {}

    static List<Reason> reasons(Extent earlier, Subschema later) {
        Kind kind = earlier.kind();
        Stream<String> others = kind.isNumber()
                ? Stream.of("multipleOf")
                : kind == Kind.STRING ? Stream.of("pattern", "format") : Stream.of();
        return Stream.concat(kind.limits().stream(), others)
                .filter(keyword -> later.has(keyword) && !implied(earlier, keyword, later.value(keyword)))
                .map(keyword -> Reason.unmet(earlier.shape(), Complaints.demand(keyword, later.value(keyword))))
                .toList();
    }

    private static boolean implied(Extent earlier, String keyword, JsonNode rule) {
        return switch (keyword) {
            case "pattern", "format" -> earlier.shape().each(keyword).anyMatch(rule::equals);
            case "multipleOf" ->
                Stream.concat(
                                earlier.shape().each(keyword).map(JsonNode::decimalValue),
                                earlier.kind() == Kind.INTEGER ? Stream.of(BigDecimal.ONE) : Stream.of())
                        .anyMatch(step -> Values.multiple(step, rule.decimalValue()));
            default -> earlier.range().satisfies(keyword, rule.decimalValue());
        };
    }
}
