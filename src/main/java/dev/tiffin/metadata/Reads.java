package dev.tiffin.metadata;

import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Names;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads of all that a customer has. Safe on any thread. */
public interface Reads {
    /** A consistent read comes from the store or fails. Unknown is a failure, never an empty result. */
    Future<Found> read(String customerId, boolean consistent);

    /** The same read, which the metrics count under each namespace that the caller has named. */
    default Future<Found> read(String customerId, boolean consistent, @Nullable Set<String> named) {
        return read(customerId, consistent);
    }

    /** The namespaces that this node knows. */
    Supplier<Map<String, Namespace>> live();

    default boolean knows(String namespace) {
        return live().get().containsKey(namespace);
    }

    default CustomerAccess access() {
        return new CustomerAccess(live());
    }

    /** Reads a request's optional list of namespaces. Null stands for all. */
    static @Nullable Set<String> selection(Field names) {
        if (!names.present()) {
            return null;
        }
        return Set.copyOf(names.list(name -> Names.check("namespace", name.text())));
    }
}
