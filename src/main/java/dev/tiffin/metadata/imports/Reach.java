package dev.tiffin.metadata.imports;

import dev.tiffin.access.Identity;
import dev.tiffin.access.Scope;
import dev.tiffin.access.Who;
import dev.tiffin.api.TiffinException;
import dev.tiffin.metadata.imports.core.Job;
import dev.tiffin.wire.Problems;
import java.util.Set;

/** The imports that a caller may use: those whose every namespace it has one of {@code who}'s scopes for. */
public record Reach(Identity caller, Who who) {
    public String require(String namespace) {
        who.require(caller, namespace);
        return namespace;
    }

    /** A request of bad rows alone names no namespace. It then counts as the caller's, who can so read its report. */
    public Set<String> requireAll(Set<String> namespaces) {
        namespaces.forEach(this::require);
        return namespaces.isEmpty() && !unbounded() ? caller.names(Scope.METADATA_WRITE) : namespaces;
    }

    boolean covers(Job job) {
        return unbounded()
                || (!job.namespaces().isEmpty()
                        && job.namespaces().stream().allMatch(name -> who.admits(caller, name)));
    }

    Job require(Job job) {
        if (!covers(job)) {
            throw new TiffinException(
                    403,
                    "the import " + Problems.quote(job.ref().id()) + " is for namespaces that " + caller.name()
                            + " may not write");
        }
        return job;
    }

    private boolean unbounded() {
        return who.scopes().stream().anyMatch(caller::has);
    }
}
