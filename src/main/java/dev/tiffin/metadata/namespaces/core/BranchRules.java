package dev.tiffin.metadata.namespaces.core;

import java.util.ArrayList;
import java.util.List;

/** Compares {@code anyOf}, {@code oneOf}, {@code not} and {@code if}, for earlier values of one kind. */
record BranchRules(Compatibility proof, Shape earlier, Subschema later) {
    List<Reason> reasons() {
        List<Reason> reasons = new ArrayList<>();
        for (String keyword : List.of("anyOf", "oneOf")) {
            if (later.has(keyword) && !proof.likeness.anyHas(earlier.parts(), later, keyword)) {
                reasons.addAll(branches(keyword));
            }
        }
        if (later.has("not") && !avoids(later.one("not"))) {
            reasons.add(Reason.unproved("must not match the 'not' schema"));
        }
        if (later.has("if") && !proof.likeness.anyHas(earlier.parts(), later, "if", "then", "else")) {
            reasons.addAll(conditional());
        }
        return reasons;
    }

    private List<Reason> branches(String keyword) {
        List<Subschema> reachable =
                later.all(keyword).stream().filter(branch -> !avoids(branch)).toList();
        if (reachable.size() == 1) {
            return proof.reasons(earlier, reachable.get(0));
        }
        if (keyword.equals("oneOf")) {
            return List.of(Reason.unproved("must match exactly one of the 'oneOf' schemas"));
        }
        return reachable.stream().anyMatch(branch -> proof.proves(earlier, branch))
                ? List.of()
                : List.of(Reason.unproved("must match one of the 'anyOf' schemas"));
    }

    private List<Reason> conditional() {
        Subschema condition = later.one("if");
        Shape met = earlier.and(condition);
        Shape unmet = earlier.without(List.of(condition));
        for (Subschema part : earlier.parts()) {
            if (proof.likeness.sameKeyword(part, later, "if")) {
                met = met.and(part.one("then"));
                unmet = unmet.and(part.one("else"));
            }
        }
        List<Reason> reasons = new ArrayList<>();
        if (later.has("then") && !avoids(condition)) {
            reasons.addAll(proof.reasons(met, later.one("then")));
        }
        if (later.has("else") && !proof.proves(earlier, condition)) {
            reasons.addAll(proof.reasons(unmet, later.one("else")));
        }
        return reasons;
    }

    /** Whether surely no earlier value passes the rule. */
    private boolean avoids(Subschema rule) {
        if (Extent.trimmed(earlier.and(rule)).kinds().isEmpty()) {
            return true;
        }
        Shape passing = Shape.ANY.only(earlier.kinds()::contains).and(rule);
        return earlier.excluded().stream().anyMatch(excluded -> proof.proves(passing, excluded));
    }
}
