package dev.tiffin.metadata.fallback;

import dev.tiffin.api.TiffinException;
import dev.tiffin.backend.bucket.Bucket;
import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.DocumentStore;
import dev.tiffin.metadata.Fallback;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.core.Revision;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Writes customers' objects from strong reads of the store. Safe on any thread, and beside other nodes that do the same. */
public final class Copier {
    private final Bucket bucket;
    private final DocumentStore store;
    private final Function<String, Future<Namespace>> namespaces;
    private final Clock clock;
    private final int concurrency;

    /** {@code namespaces} fails with a 404 for one that has been deleted. */
    public Copier(
            Bucket bucket,
            DocumentStore store,
            Function<String, Future<Namespace>> namespaces,
            Clock clock,
            int concurrency) {
        this.bucket = bucket;
        this.store = store;
        this.namespaces = namespaces;
        this.clock = clock;
        this.concurrency = concurrency;
    }

    /**
     * For customers who have changed. It writes even an object that looks right, and an empty one in place of none: that
     * fails the condition of a slower writer, which may hold a document that has since been deleted.
     */
    public Future<Integer> refresh(Collection<String> customerIds) {
        return each(customerIds, customerId -> copy(customerId, true));
    }

    /** Writes the customer's object only if it is wrong. */
    Future<Boolean> repair(String customerId) {
        return copy(customerId, false);
    }

    /** Runs the step once for each distinct key, a few at a time, and counts those that say true. */
    Future<Integer> each(Collection<String> keys, Function<String, Future<Boolean>> step) {
        return Futures.inTurns(keys.stream().distinct().toList(), concurrency, step)
                .map(answers -> Collections.frequency(answers, true));
    }

    private Future<Boolean> copy(String customerId, boolean always) {
        return bucket.rewrite(CopyFormat.key(customerId), stored -> {
            Optional<Instant> written = stored.flatMap(CopyFormat::decode).map(Fallback.Copy::asOf);
            // Later than the stored time even if this clock is behind, so that the new object has a new tag.
            Instant now = clock.instant();
            Instant asOf = written.filter(then -> !then.isBefore(now))
                    .map(then -> then.plusNanos(1000))
                    .orElse(now);
            return store.read(customerId).compose(this::visible).map(documents -> {
                Function<Instant, byte[]> object =
                        at -> CopyFormat.encode(customerId, new Fallback.Copy(documents, at));
                boolean right = !always
                        && (stored.isEmpty()
                                ? documents.isEmpty()
                                : written.map(object)
                                        .filter(bytes -> Arrays.equals(bytes, stored.get()))
                                        .isPresent());
                return right ? Optional.empty() : Optional.of(object.apply(asOf));
            });
        });
    }

    /** Leaves out what has expired or belongs to a deleted namespace. */
    private Future<List<Revision>> visible(List<Revision> documents) {
        return Futures.all(documents.stream().map(this::isVisible).toList())
                .map(shown -> IntStream.range(0, documents.size())
                        .filter(shown::get)
                        .mapToObj(documents::get)
                        .toList());
    }

    private Future<Boolean> isVisible(Revision document) {
        return namespaces
                .apply(document.namespace())
                .map(home -> document.isVisible(Map.of(home.name(), home), clock.instant()))
                .recover(failure -> failure instanceof TiffinException problem && problem.status() == 404
                        ? Future.succeededFuture(false)
                        : Future.failedFuture(failure));
    }

    Bucket bucket() {
        return bucket;
    }

    DocumentStore store() {
        return store;
    }

    Clock clock() {
        return clock;
    }
}
