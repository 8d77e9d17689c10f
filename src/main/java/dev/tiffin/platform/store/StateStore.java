package dev.tiffin.platform.store;

import dev.tiffin.platform.async.Futures;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads are strong, and never show an item that has expired. Calls are safe on any thread and complete on the caller's
 * context, within a deadline. A failure is a {@code TiffinException}: 429, or 503 with the outcome if it is unknown.
 */
public interface StateStore {

    Future<Optional<StateItem>> get(String partition, String sort);

    /** Up to {@code limit} items whose sort keys come after {@code after}. Fewer means that there are no more. */
    Future<List<StateItem>> list(String partition, @Nullable String after, int limit);

    /**
     * Stores the item only if the stored version is one less, an absent or expired item being at version 0. False means
     * that this call stored nothing.
     */
    Future<Boolean> put(StateItem item);

    /** Stores the item whatever is there, unless a newer release wrote that. */
    Future<Void> overwrite(StateItem item);

    Future<Void> delete(String partition, String sort);

    /** Deletes the items whose sort keys start so, also expired ones that the store has yet to remove. */
    Future<Void> deleteAll(String partition, String prefix);

    /** Visits a whole partition a page at a time, waiting for the visitor between pages. */
    default Future<Void> scan(String partition, int pageSize, Function<List<StateItem>, Future<?>> visitor) {
        AtomicReference<String> after = new AtomicReference<>();
        return Futures.repeat(() -> list(partition, after.get(), pageSize).compose(items -> {
            items.forEach(item -> after.set(item.sort()));
            return visitor.apply(items).map(items.size() == pageSize);
        }));
    }
}
