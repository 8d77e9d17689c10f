package dev.tiffin.platform.auth;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Problems;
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
public record CallerIdentity(
        String name, GrantedScopes grants, @Nullable String subject, long expiresMillis) {
    static final long NEVER_EXPIRES = Long.MAX_VALUE;

    /** Every caller of a node without auth, and the Java code inside any node. */
    public static final CallerIdentity TRUSTED =
            new CallerIdentity("anonymous", GrantedScopes.of(List.of("admin")), null, NEVER_EXPIRES);

    /** The caller of a route that asks for no token. */
    public static final CallerIdentity NOBODY =
            new CallerIdentity("anonymous", GrantedScopes.of(List.of()), null, NEVER_EXPIRES);

    /** What a document's history calls it: a token's name, or a JWT's subject. */
    public String authorName() {
        return subject == null ? name : subject;
    }

    /** Whether it has the scope for every name. */
    public boolean has(AccessScope scope) {
        return grants.unrestricted().contains(scope);
    }

    public boolean has(AccessScope scope, String name) {
        return has(scope) || narrowedTo(scope).contains(name);
    }

    /** The namespaces or queues to which its scope is narrowed. */
    public Set<String> narrowedTo(AccessScope scope) {
        return grants.narrowed().getOrDefault(scope, Set.of());
    }

    /** Refuses with a 403. */
    public void require(AccessScope scope, String name) {
        if (!has(scope, name)) {
            throw missingScope(List.of(scope.on(name)));
        }
    }

    /** Whether the {@code self} scope makes it this customer. */
    public boolean isCustomer(String customerId) {
        return has(AccessScope.SELF) && customerId.equals(subject);
    }

    /** A 403 that names the scopes of which one would do. */
    public TiffinException missingScope(List<String> scopes) {
        return new TiffinException(
                403,
                "this needs the scope " + scopes.stream().map(Problems::quote).collect(Collectors.joining(" or "))
                        + ", which " + name + " does not have");
    }
}
