package dev.tiffin.api;

import io.vertx.core.Vertx;

/** What a {@link HandlerModule} gets: a place for its handlers, and the clients of the node that runs them. */
public interface Handlers {

    /** Runs tasks of this type on the node's event loops, as many at once as the queue's {@code max_in_flight}. */
    <T> Handlers handle(TaskType<T> type, TaskHandler<T> handler);

    /** Runs tasks of this type on up to {@code threads} threads, which no other handler shares. */
    <T> Handlers handleBlocking(TaskType<T> type, int threads, BlockingTaskHandler<T> handler);

    TaskClient tasks();

    MetadataClient metadata();

    Vertx vertx();
}
