package dev.tiffin.metadata.imports;

import dev.tiffin.bus.Futures;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Calls to the store for each of many things, a few at a time. */
final class Steps {
    private static final int AT_ONCE = 16;

    private Steps() {}

    /** The results in order, or the first failure. */
    static <T, R> Future<List<R>> map(List<T> things, Function<T, Future<R>> call) {
        List<R> results = new ArrayList<>();
        Future<?> done = Future.succeededFuture();
        for (int i = 0; i < things.size(); i += AT_ONCE) {
            List<T> group = things.subList(i, Math.min(things.size(), i + AT_ONCE));
            done = done.compose(before -> Futures.all(group.stream().map(call).toList()))
                    .map(results::addAll);
        }
        return done.map(results);
    }
}
