package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tries to prove that a later schema takes every document that an earlier one took. It is sound but not complete: no
 * reasons means a proof, while a reason may only mean that none was found.
 */
public final class Compatibility {
    /** A member's values, and a rule that they must pass. */
    private record Goal(Shape earlier, Subschema later) {}

    final Likeness likeness = new Likeness();
    private final Goals<Goal, List<Reason>> goals = new Goals<>(List.of());

    private Compatibility() {}

    /** It may take a while, so it is not for an event loop. */
    public static List<Reason> reasons(CompiledSchema earlier, CompiledSchema later, Budget budget) {
        if (Values.canonical(earlier.source()).equals(Values.canonical(later.source()))) {
            return List.of();
        }
        if (!earlier.isStatic() || !later.isStatic()) {
            return List.of(Reason.unknown("is described with $dynamicRef or a reference to the meta-schema"));
        }
        try {
            return budget.cover(
                    () -> new Compatibility().reasons(Shape.ANY.and(Reading.of(earlier)), Reading.of(later)));
        } catch (Budget.Spent e) {
            return List.of(Reason.unknown("has too many cases to compare"));
        }
    }

    /** For the values of a property or item. Only here may a proof lean on itself, as the value has become smaller. */
    List<Reason> member(String name, Shape earlier, Subschema later) {
        return goals.prove(new Goal(earlier, later), () -> reasons(earlier, later)).stream()
                .map(reason -> reason.under(name))
                .toList();
    }

    boolean proves(Shape earlier, Subschema later) {
        return reasons(earlier, later).isEmpty();
    }

    List<Reason> reasons(Shape earlier, Subschema later) {
        Budget.current().spend(1 + earlier.parts().size());
        if (later.isBlank() || earlier.parts().stream().anyMatch(part -> likeness.same(part, later))) {
            return List.of();
        }
        Shape shape = Extent.trimmed(earlier);
        List<Reason> reasons = direct(shape, later);
        if (reasons.isEmpty() || shape.choices().isEmpty()) {
            return reasons.stream().distinct().limit(Evaluation.MAX_FAULTS).toList();
        }
        for (Shape each : shape.cases()) {
            reasons = reasons(each, later);
            if (!reasons.isEmpty()) {
                break;
            }
        }
        return reasons;
    }

    private List<Reason> direct(Shape earlier, Subschema later) {
        JsonNode types = later.value("type");
        List<Reason> reasons = new ArrayList<>(wrongKinds(earlier, types));
        List<JsonNode> listed = new ArrayList<>();
        Set<Kind> unlisted = EnumSet.noneOf(Kind.class);
        for (Kind kind : earlier.only(kind -> kind.isAllowedBy(types)).kinds()) {
            new Extent(earlier, kind).values().ifPresentOrElse(listed::addAll, () -> unlisted.add(kind));
        }
        Optional<String> list = Stream.of("const", "enum").filter(later::has).findFirst();
        if (list.isPresent() && !unlisted.isEmpty()) {
            reasons.add(Reason.unmet(earlier, Complaints.demand(list.get(), later.value(list.get()))));
            return reasons;
        }
        if (!unlisted.isEmpty()) {
            Shape rest = earlier.only(unlisted::contains);
            later.all("$ref", "allOf").forEach(part -> reasons.addAll(reasons(rest, part)));
            unlisted.forEach(kind -> reasons.addAll(keywords(earlier.only(kind::equals), kind, later)));
        }
        listed.stream()
                .flatMap(value -> refusal(value, later).stream())
                .limit(Evaluation.MAX_FAULTS)
                .forEach(reasons::add);
        return reasons;
    }

    private List<Reason> keywords(Shape earlier, Kind kind, Subschema later) {
        List<Reason> reasons = new ArrayList<>(ScalarRules.reasons(new Extent(earlier, kind), later));
        if (kind == Kind.ARRAY) {
            reasons.addAll(new ArrayRules(this, earlier, later).reasons());
        } else if (kind == Kind.OBJECT) {
            reasons.addAll(new ObjectRules(this, earlier, later).reasons());
        }
        reasons.addAll(new BranchRules(this, earlier, later).reasons());
        return reasons;
    }

    private static List<Reason> wrongKinds(Shape earlier, JsonNode types) {
        Set<Kind> wrong = earlier.only(kind -> !kind.isAllowedBy(types)).kinds();
        if (wrong.isEmpty()) {
            return List.of();
        }
        String demand = types.isArray() && types.isEmpty() ? "is not allowed" : Complaints.demand("type", types);
        if (!earlier.excluded().isEmpty()) {
            return List.of(Reason.unproved(demand));
        }
        String what = earlier.kinds().equals(Shape.ANY.kinds())
                ? "any type of value"
                : wrong.stream().map(Kind::described).collect(Collectors.joining(" or "));
        return List.of(Reason.took(demand, what));
    }

    private static Optional<Reason> refusal(JsonNode value, Subschema later) {
        return later.faults(value).stream()
                .findFirst()
                .map(fault -> Reason.took(
                        fault.pointer().isEmpty() ? fault.detail() : "must match the new schema", Values.show(value)));
    }
}
