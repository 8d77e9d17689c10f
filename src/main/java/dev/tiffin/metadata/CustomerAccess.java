package dev.tiffin.metadata;

import dev.tiffin.access.Identity;
import dev.tiffin.access.Scope;
import dev.tiffin.access.Who;
import dev.tiffin.api.TiffinException;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.core.View;
import dev.tiffin.wire.Problems;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which of a customer's documents a caller may read and write. Safe on any thread. */
public record CustomerAccess(Supplier<Map<String, Namespace>> live) {
    public static final Who READERS = Who.holding(Scope.METADATA_READ, Scope.SELF);
    public static final Who WRITERS = Who.holding(Scope.METADATA_WRITE, Scope.SELF);

    /**
     * The namespaces that a read covers, where null stands for all. It refuses with a 403 a caller that may read nothing
     * of this customer, or that asked by name for a namespace that is closed to it: left out, that would look absent.
     */
    public @Nullable Set<String> covered(Identity caller, String customerId, @Nullable Set<String> asked) {
        if (caller.has(Scope.METADATA_READ)) {
            return asked;
        }
        if (asked != null && !asked.isEmpty()) {
            asked.forEach(namespace -> require(caller, Scope.METADATA_READ, customerId, namespace));
            return asked;
        }
        if (!readsSome(caller, customerId)) {
            throw otherCustomer(caller);
        }
        return asked != null ? asked : readable(caller, customerId);
    }

    public static boolean readsSome(Identity caller, String customerId) {
        return caller.has(Scope.METADATA_READ)
                || caller.isCustomer(customerId)
                || !caller.names(Scope.METADATA_READ).isEmpty();
    }

    /** As much of the view as the caller may read, with an ETag of that alone. */
    public View narrow(Identity caller, View view) {
        return caller.has(Scope.METADATA_READ)
                ? view
                : view.where(namespace -> allows(caller, Scope.METADATA_READ, view.customerId(), namespace));
    }

    /** Refuses with a 403. {@code scope} is the one for reading or for writing. */
    public void require(Identity caller, Scope scope, String customerId, String namespace) {
        if (allows(caller, scope, customerId, namespace)) {
            return;
        }
        if (caller.isCustomer(customerId)) {
            throw new TiffinException(
                    403,
                    "no namespace " + Problems.quote(namespace) + " has a self_access that lets a customer "
                            + (scope == Scope.METADATA_READ ? "read" : "write"));
        }
        throw caller.has(Scope.SELF) ? otherCustomer(caller) : caller.lacks(List.of(scope.word() + ":" + namespace));
    }

    private Set<String> readable(Identity caller, String customerId) {
        if (!caller.isCustomer(customerId)) {
            return caller.names(Scope.METADATA_READ);
        }
        return live.get().keySet().stream()
                .filter(namespace -> allows(caller, Scope.METADATA_READ, customerId, namespace))
                .collect(Collectors.toSet());
    }

    private boolean allows(Identity caller, Scope scope, String customerId, String name) {
        if (caller.has(scope, name)) {
            return true;
        }
        Namespace namespace = caller.isCustomer(customerId) ? live.get().get(name) : null;
        return namespace != null
                && (namespace.selfAccess().equals("write")
                        || (scope == Scope.METADATA_READ
                                && namespace.selfAccess().equals("read")));
    }

    private static TiffinException otherCustomer(Identity caller) {
        return new TiffinException(403, "the scope 'self' of " + caller.name() + " reaches no other customer");
    }
}
