package dev.tiffin.access;

import dev.tiffin.wire.Names;
import dev.tiffin.wire.Problems;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The scopes of one token.
 *
 * @param whole the scopes that it has for every name
 * @param named the others, each with its namespaces or queues
 */
public record Grants(Set<Scope> whole, Map<Scope, Set<String>> named) {
    public static Grants of(Collection<String> words) {
        Set<Scope> whole = EnumSet.noneOf(Scope.class);
        Map<Scope, Set<String>> named = new EnumMap<>(Scope.class);
        for (String word : words) {
            Scope scope = scopeOf(word).orElseThrow(() -> unknown(word));
            if (scope == Scope.ADMIN) {
                whole.addAll(EnumSet.complementOf(EnumSet.of(Scope.SELF)));
            } else if (word.equals(scope.word())) {
                whole.add(scope);
            } else {
                named.computeIfAbsent(scope, first -> new HashSet<>())
                        .add(word.substring(scope.word().length() + 1));
            }
        }
        return new Grants(whole, named);
    }

    static Optional<Scope> scopeOf(String word) {
        return Stream.of(Scope.values())
                .filter(scope -> word.equals(scope.word())
                        || (scope.narrows()
                                && word.startsWith(scope.word() + ":")
                                && Names.isValid(word.substring(scope.word().length() + 1))))
                .findFirst();
    }

    private static IllegalArgumentException unknown(String word) {
        return new IllegalArgumentException("has the unknown scope " + Problems.quote(word) + "; the scopes are "
                + Stream.of(Scope.values())
                        .map(scope -> scope.word() + (scope.narrows() ? "[:NAME]" : ""))
                        .collect(Collectors.joining(", ")));
    }
}
