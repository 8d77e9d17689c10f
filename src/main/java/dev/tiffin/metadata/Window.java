package dev.tiffin.metadata;

import dev.tiffin.bus.Futures;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** {@link Futures#inTurns}, as {@link StoreRowWriter} calls it. */
final class Window {
    private Window() {}

    static <T, R> Future<List<R>> map(List<T> items, int atOnce, Function<T, Future<R>> action) {
        return Futures.inTurns(items, atOnce, action);
    }
}
