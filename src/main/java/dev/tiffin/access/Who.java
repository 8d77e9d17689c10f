package dev.tiffin.access;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who may use a route or a bridge address: a caller with any one of the scopes, or with {@code admin}.
 *
 * @param parameter what names the namespace or queue that the scope must cover: a parameter of the path, or a field of
 *     a bridge message. With none, the scope must not be narrowed.
 */
public record Who(List<Scope> scopes, @Nullable String parameter) {
    /** Needs no token. */
    public static final Who ANYONE = new Who(List.of(), null);

    public static final Who ADMIN = holding(Scope.ADMIN);
    public static final Who OPERATORS = holding(Scope.OPS_READ);

    private static final String SOME = "*";

    public static Who holding(Scope first, Scope... others) {
        return new Who(Stream.concat(Stream.of(first), Stream.of(others)).toList(), null);
    }

    /** Also takes a scope that is narrowed to the value of this parameter. */
    public Who on(String name) {
        return new Who(scopes, name);
    }

    /** Also takes a scope that is narrowed to any name. The endpoint must then keep to the caller's names. */
    public Who onSome() {
        return on(SOME);
    }

    public boolean needsToken() {
        return !scopes.isEmpty();
    }

    /** Whether a change that these callers make is one of settings, as opposed to one of documents or tasks. */
    public boolean manages() {
        return needsToken()
                && Set.of(Scope.ADMIN, Scope.NAMESPACES_MANAGE, Scope.QUEUES_MANAGE)
                        .containsAll(scopes);
    }

    /** Refuses with a 403. {@code parameters} gives a parameter's value, and is asked only if that matters. */
    public void check(Identity caller, UnaryOperator<String> parameters) {
        if (!needsToken() || scopes.stream().anyMatch(caller::has)) {
            return;
        }
        if (parameter == null
                || scopes.stream().allMatch(scope -> caller.names(scope).isEmpty())) {
            throw caller.lacks(scopes.stream().map(Scope::word).toList());
        }
        if (!parameter.equals(SOME)) {
            require(caller, parameters.apply(parameter));
        }
    }

    /** Whether the caller has one of the scopes for this namespace or queue. */
    public boolean admits(Identity caller, String name) {
        return scopes.stream().anyMatch(scope -> caller.has(scope, name));
    }

    /** Refuses with a 403 unless it {@link #admits} the caller. */
    public void require(Identity caller, String name) {
        if (!admits(caller, name)) {
            throw caller.lacks(scopes.stream().map(scope -> scope.on(name)).toList());
        }
    }

    /** The scopes as the OpenAPI file spells them. */
    public List<String> words() {
        return scopes.stream()
                .map(scope -> parameter == null
                        ? scope.word()
                        : scope.on(parameter.equals(SOME) ? SOME : "{" + parameter + "}"))
                .toList();
    }
}
