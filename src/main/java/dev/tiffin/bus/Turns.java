package dev.tiffin.bus;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.function.Function;

/** Works through a list a few items at a time. A loop and not a chain of futures, which would grow with the list. */
record Turns<T, R>(List<T> items, int atOnce, Function<T, Future<R>> action, List<R> results, Promise<List<R>> done) {
    void next() {
        while (results.size() < items.size()) {
            List<T> some = items.subList(results.size(), Math.min(items.size(), results.size() + atOnce));
            Future<List<R>> turn =
                    Futures.attempt(() -> Futures.all(some.stream().map(action).toList()));
            if (!turn.succeeded()) {
                turn.onFailure(done::fail).onSuccess(more -> {
                    results.addAll(more);
                    next();
                });
                return;
            }
            results.addAll(turn.result());
        }
        done.complete(results);
    }
}
