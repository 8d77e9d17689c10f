package dev.tiffin.documents.write;

import dev.tiffin.platform.async.Deadline;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/**
 * The import writes that are under way in the fleet. A writer takes its lease before it reads anything. So whoever first
 * stores a fact and then lists the leases knows that every unlisted writer will see that fact. Safe on any thread.
 */
public final class ImportWriteLeases {
    /** A holder starts no put after this. */
    private static final Duration USE = Duration.ofSeconds(30);

    /** The rest is for its last puts, and for clocks that differ. */
    private static final Duration LIFE = USE.multipliedBy(2);

    /** One write of the job, which is named as in a {@link WriteStamp}. */
    public record Lease(String job, Set<String> namespaces) {}

    private final StateTable<Lease> table;
    private final Clock clock;

    public ImportWriteLeases(StateStore state, Clock clock) {
        this.table =
                new StateTable<>(state, "imports.writing", new StoredFormat("an import's write", 1).json(Lease.class));
        this.clock = clock;
    }

    /** If the outcome of the writes is unknown, a put may still land, so the lease is left to expire. */
    <T> Future<T> holding(Lease lease, Function<Deadline, Future<T>> writes) {
        String key = UUID.randomUUID().toString();
        Deadline deadline = Deadline.after(USE);
        return table.overwrite(key, lease, clock.instant().plus(LIFE))
                .compose(taken -> writes.apply(deadline))
                .transform(ended -> {
                    Future<T> result = Future.future(promise -> promise.handle(ended));
                    return ended.failed()
                                    && Problems.of(ended.cause()).outcome().isPresent()
                            ? result
                            : table.delete(key).transform(released -> result);
                });
    }

    public Future<List<Lease>> all() {
        List<Lease> leases = new ArrayList<>();
        return table.forEach(leases::add).map(leases);
    }
}
