package dev.tiffin.api;

import io.vertx.core.Future;

/** Handles tasks on an event loop, so it must not block. An exception, a failed future or a null is a retry. */
@FunctionalInterface
public interface TaskHandler<T> {
    Future<Outcome> handle(Delivery<T> delivery) throws Exception;
}
