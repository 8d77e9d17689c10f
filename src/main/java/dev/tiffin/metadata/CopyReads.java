package dev.tiffin.metadata;

import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Clock;
import java.util.Map;
import java.util.function.Supplier;

/** Reads from the fallback copy alone, for a node that has no store. */
public record CopyReads(Fallback fallback, Supplier<Map<String, Namespace>> live, Clock clock) implements Reads {

    @Override
    public Future<Found> read(String customerId, boolean consistent) {
        if (consistent) {
            return Future.failedFuture(Problems.unavailable(
                    "this node has only the fallback copy, and a consistent read needs the store", null));
        }
        return fallback.read(customerId).map(copy -> Found.inCopy(customerId, copy, live.get(), clock.instant()));
    }
}
