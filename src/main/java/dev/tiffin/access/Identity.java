package dev.tiffin.access;

import dev.tiffin.api.TiffinException;
import dev.tiffin.wire.Problems;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A caller whose token has been checked.
 *
 * @param name what the audit log calls it
 * @param subject a JWT's subject, which the {@code self} scope reads as a customer's id
 * @param expiresMillis when its token stops being taken
 */
public record Identity(String name, Grants grants, @Nullable String subject, long expiresMillis) {
    static final long NEVER = Long.MAX_VALUE;

    /** Every caller of a node without auth, and the Java code inside any node. */
    public static final Identity TRUSTED = new Identity("anonymous", Grants.of(List.of("admin")), null, NEVER);

    /** The caller of a route that asks for no token. */
    public static final Identity NOBODY = new Identity("anonymous", Grants.of(List.of()), null, NEVER);

    /** Whether it has the scope for every name. */
    public boolean has(Scope scope) {
        return grants.whole().contains(scope);
    }

    public boolean has(Scope scope, String name) {
        return has(scope) || names(scope).contains(name);
    }

    /** The namespaces or queues to which its scope is narrowed. */
    public Set<String> names(Scope scope) {
        return grants.named().getOrDefault(scope, Set.of());
    }

    /** Refuses with a 403. */
    public void require(Scope scope, String name) {
        if (!has(scope, name)) {
            throw lacks(List.of(scope.on(name)));
        }
    }

    /** Whether the {@code self} scope makes it this customer. */
    public boolean isCustomer(String customerId) {
        return has(Scope.SELF) && customerId.equals(subject);
    }

    /** A 403 that names the scopes of which one would do. */
    public TiffinException lacks(List<String> scopes) {
        return new TiffinException(
                403,
                "this needs the scope " + scopes.stream().map(Problems::quote).collect(Collectors.joining(" or "))
                        + ", which " + name + " does not have");
    }
}
