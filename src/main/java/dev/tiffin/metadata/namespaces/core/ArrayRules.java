package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Compares what two schemas say of an array's items. */
record ArrayRules(Compatibility proof, Shape earlier, Subschema later) {
    List<Reason> reasons() {
        Members members = new Members(earlier);
        Range size = new Extent(earlier, Kind.ARRAY).range();
        int prefix = (later.has("unevaluatedItems") ? later.always() : Set.of(later))
                .stream().map(part -> part.named("prefixItems").size()).reduce(members.prefix(), Math::max);
        List<Reason> reasons = new ArrayList<>();
        for (int index = 0; index <= prefix && size.exceeds(index); index++) {
            for (Subschema rule : rules(index)) {
                reasons.addAll(
                        proof.member(index == prefix ? "*" : Integer.toString(index), members.item(index), rule));
            }
        }
        if (later.value("uniqueItems").booleanValue()
                && size.exceeds(1)
                && earlier.each("uniqueItems").noneMatch(JsonNode::booleanValue)) {
            reasons.add(Reason.unmet(earlier, Complaints.demand("uniqueItems", later.value("uniqueItems"))));
        }
        if (later.has("contains") && !contains()) {
            reasons.add(Reason.unmet(earlier, "must have the items that 'contains' describes"));
        }
        return reasons;
    }

    /** All that may apply to the item. */
    private List<Subschema> rules(int index) {
        boolean evaluated = !later.has("unevaluatedItems")
                || later.always().stream()
                        .anyMatch(part ->
                                !part.item(index).isEmpty() || (!part.equals(later) && part.has("unevaluatedItems")));
        return evaluated ? later.item(index) : later.all("unevaluatedItems");
    }

    private boolean contains() {
        if (least(later).signum() == 0 && !later.has("maxContains")) {
            return true;
        }
        return earlier.parts().stream()
                .filter(part -> part.has("contains") && least(part).compareTo(least(later)) >= 0)
                .anyMatch(part -> later.has("maxContains")
                        ? part.has("maxContains")
                                && most(part).compareTo(most(later)) <= 0
                                && proof.likeness.sameKeyword(part, later, "contains")
                        : proof.member("*", Shape.ANY.and(part.one("contains")), later.one("contains"))
                                .isEmpty());
    }

    private static BigDecimal least(Subschema schema) {
        return schema.has("minContains") ? schema.value("minContains").decimalValue() : BigDecimal.ONE;
    }

    private static BigDecimal most(Subschema schema) {
        return schema.value("maxContains").decimalValue();
    }
}
