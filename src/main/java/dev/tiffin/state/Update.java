package dev.tiffin.state;

import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An optimistic read-change-write of one item. */
record Update(
        StateStore store,
        String partition,
        String sort,
        @Nullable Instant expires,
        Function<Optional<byte[]>, byte @Nullable []> change) {

    /** Each lost round is another writer's success, so this many means that many rivals at once. */
    private static final int MAX_ATTEMPTS = 50;

    Future<Optional<byte[]>> attempt(int number) {
        return store.get(partition, sort).compose(stored -> {
            Optional<byte[]> before = stored.map(Item::value);
            byte[] after = change.apply(before);
            if (after == null) {
                return Future.succeededFuture(before);
            }
            long version = stored.map(Item::version).orElse(0L) + 1;
            return store.put(new Item(partition, sort, version, after, expires)).compose(won -> {
                if (won) {
                    return Future.succeededFuture(Optional.of(after));
                }
                return number < MAX_ATTEMPTS
                        ? attempt(number + 1)
                        : Future.failedFuture(
                                Problems.full("too many callers are changing " + Problems.quote(sort) + " at once"));
            });
        });
    }
}
