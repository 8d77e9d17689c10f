package dev.tiffin.metadata;

import dev.tiffin.metadata.core.Revision;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The copy of customers' documents that reads fall back on. Safe on any thread. */
public interface Fallback {
    /** What {@link DocumentStore#read} gave for a customer at {@code asOf}. */
    record Copy(List<Revision> documents, Instant asOf) {}

    /**
     * Completes on the caller's context, within a deadline. Empty means that there surely is no copy of this customer;
     * whatever leaves that unknown is a failure.
     */
    Future<Optional<Copy>> read(String customerId);
}
