package dev.tiffin.documents.read;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.CustomerView;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.auth.AccessScope;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.json.Problems;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which of a customer's documents a caller may read and write. Safe on any thread. */
public record CustomerAccess(Supplier<Map<String, Namespace>> live) {
    public static final AccessRule READERS = AccessRule.anyOf(AccessScope.METADATA_READ, AccessScope.SELF);
    public static final AccessRule WRITERS = AccessRule.anyOf(AccessScope.METADATA_WRITE, AccessScope.SELF);
    public static final AccessRule ERASERS = AccessRule.anyOf(AccessScope.METADATA_WRITE);

    /** Never {@code self}: history names the staff who wrote, and has values that the customer was never shown. */
    public static final AccessRule HISTORY_READERS =
            AccessRule.anyOf(AccessScope.METADATA_READ).on("namespace");

    /**
     * The namespaces that a read covers, where null stands for all. It refuses with a 403 a caller that may read nothing
     * of this customer, or that asked by name for a namespace that is closed to it: left out, that would look absent.
     */
    public @Nullable Set<String> readableAmong(CallerIdentity caller, String customerId, @Nullable Set<String> asked) {
        if (caller.has(AccessScope.METADATA_READ)) {
            return asked;
        }
        if (asked != null && !asked.isEmpty()) {
            asked.forEach(namespace -> require(caller, AccessScope.METADATA_READ, customerId, namespace));
            return asked;
        }
        if (!readsSome(caller, customerId)) {
            throw otherCustomer(caller);
        }
        return asked != null ? asked : readable(caller, customerId);
    }

    public static boolean readsSome(CallerIdentity caller, String customerId) {
        return caller.has(AccessScope.METADATA_READ)
                || caller.isCustomer(customerId)
                || !caller.narrowedTo(AccessScope.METADATA_READ).isEmpty();
    }

    /** As much of the view as the caller may read, with an ETag of that alone. */
    public CustomerView narrow(CallerIdentity caller, CustomerView view) {
        return caller.has(AccessScope.METADATA_READ)
                ? view
                : view.where(namespace -> allows(caller, AccessScope.METADATA_READ, view.customerId(), namespace));
    }

    /** Refuses with a 403. {@code scope} is the one for reading or for writing. */
    public void require(CallerIdentity caller, AccessScope scope, String customerId, String namespace) {
        if (allows(caller, scope, customerId, namespace)) {
            return;
        }
        if (caller.isCustomer(customerId)) {
            throw new TiffinException(
                    403,
                    "no namespace " + Problems.quote(namespace) + " has a self_access that lets a customer "
                            + (scope == AccessScope.METADATA_READ ? "read" : "write"));
        }
        throw caller.has(AccessScope.SELF)
                ? otherCustomer(caller)
                : caller.missingScope(List.of(scope.word() + ":" + namespace));
    }

    /** For a caller that may write. It refuses with a 403 a write that would also read. */
    public void requireReadIfNeeded(CallerIdentity caller, DocumentWriteRequest write) {
        if (write.edit().needsReadAccess()) {
            require(caller, AccessScope.METADATA_READ, write.customerId(), write.namespace());
        }
    }

    private Set<String> readable(CallerIdentity caller, String customerId) {
        if (!caller.isCustomer(customerId)) {
            return caller.narrowedTo(AccessScope.METADATA_READ);
        }
        return live.get().keySet().stream()
                .filter(namespace -> allows(caller, AccessScope.METADATA_READ, customerId, namespace))
                .collect(Collectors.toSet());
    }

    private boolean allows(CallerIdentity caller, AccessScope scope, String customerId, String name) {
        if (caller.has(scope, name)) {
            return true;
        }
        Namespace namespace = caller.isCustomer(customerId) ? live.get().get(name) : null;
        return namespace != null
                && (namespace.selfAccess().equals("write")
                        || (scope == AccessScope.METADATA_READ
                                && namespace.selfAccess().equals("read")));
    }

    private static TiffinException otherCustomer(CallerIdentity caller) {
        return new TiffinException(403, "the scope 'self' of " + caller.name() + " reaches no other customer");
    }
}
