package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The values of some kinds that pass all of {@code parts} and none of {@code excluded}. Whatever is concluded from a
 * shape holds for all its values; where that is too hard, the conclusion is weaker, never stronger.
 *
 * @param choices the parts' {@code anyOf}, {@code oneOf} and {@code if} that haven't been split into cases
 */
record Shape(Set<Kind> kinds, Set<Subschema> parts, Set<Subschema> excluded, List<Choice> choices) {
    static final Shape ANY = new Shape(EnumSet.allOf(Kind.class), Set.of(), Set.of(), List.of());

    record Choice(Subschema holder, String keyword) {}

    Shape and(Subschema rule) {
        return and(List.of(rule));
    }

    Shape and(Collection<Subschema> rules) {
        Budget.current().spend(1 + parts.size() + choices.size());
        Set<Kind> left = EnumSet.noneOf(Kind.class);
        left.addAll(kinds);
        Set<Subschema> all = new LinkedHashSet<>(parts);
        List<Choice> open = new ArrayList<>(choices);
        List<Subschema> negated = new ArrayList<>();
        for (Subschema rule : rules) {
            for (Subschema part : rule.always()) {
                if (!part.isBlank() && all.add(part)) {
                    left.removeIf(kind -> !kind.isAllowedBy(part.value("type")));
                    negated.addAll(part.all("not"));
                    Stream.of("anyOf", "oneOf", "if")
                            .filter(part::has)
                            .forEach(keyword -> open.add(new Choice(part, keyword)));
                }
            }
        }
        return new Shape(left, all, excluded, open).without(negated);
    }

    Shape without(Collection<Subschema> rules) {
        if (rules.isEmpty()) {
            return this;
        }
        Budget.current().spend(excluded.size() + (long) rules.size());
        Set<Subschema> all = new LinkedHashSet<>(excluded);
        all.addAll(rules);
        return new Shape(kinds, parts, all, choices)
                .only(kind -> rules.stream().noneMatch(rule -> takesEvery(rule, kind)));
    }

    private static boolean takesEvery(Subschema rule, Kind kind) {
        return rule.children.isEmpty()
                && Set.of("type").containsAll(rule.values.keySet())
                && kind.isAllowedBy(rule.value("type"));
    }

    Shape only(Predicate<Kind> wanted) {
        Set<Kind> left =
                kinds.stream().filter(wanted).collect(Collectors.toCollection(() -> EnumSet.noneOf(Kind.class)));
        return new Shape(left, parts, excluded, choices);
    }

    /** Shapes that together hold all of this one's values, by the first of its choices. */
    Iterable<Shape> cases() {
        Choice choice = choices.get(0);
        Shape rest = new Shape(kinds, parts, excluded, choices.subList(1, choices.size()));
        Subschema holder = choice.holder;
        if (choice.keyword.equals("if")) {
            return List.of(
                    rest.and(holder.all("if", "then")),
                    rest.without(holder.all("if")).and(holder.one("else")));
        }
        List<Subschema> branches = holder.all(choice.keyword);
        return IntStream.range(0, branches.size())
                .mapToObj(i -> {
                    List<Subschema> others = new ArrayList<>(choice.keyword.equals("oneOf") ? branches : List.of());
                    others.remove(branches.get(i));
                    return rest.and(branches.get(i)).without(others);
                })
                .toList();
    }

    /** The values that the parts give this keyword. */
    Stream<JsonNode> each(String keyword) {
        Budget.current().spend(parts.size());
        return parts.stream().filter(part -> part.values.containsKey(keyword)).map(part -> part.value(keyword));
    }

    boolean takes(JsonNode value) {
        return parts.stream().allMatch(part -> part.takes(value))
                && excluded.stream().noneMatch(rule -> rule.takes(value));
    }

    /** Whether it has no demand that could imply another in a way that the comparison doesn't follow. */
    boolean isPlain() {
        return excluded.isEmpty()
                && choices.isEmpty()
                && parts.stream()
                        .noneMatch(part -> Stream.of("pattern", "format", "contains", "propertyNames")
                                .anyMatch(part::has));
    }
}
