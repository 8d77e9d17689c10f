package dev.tiffin.tasks.kafka;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.kafka.KafkaCluster;
import dev.tiffin.platform.kafka.TopicSpec;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Keeps in order the calls that wait for a topic to be created, which would otherwise go on in any. Safe on any thread. */
final class OrderedTopicSender {
    private final Vertx vertx;
    private final KafkaCluster cluster;
    private final TopicSpec topic;
    /** Guarded by this. */
    private final Deque<Consumer<AsyncResult<Void>>> waiting = new ArrayDeque<>();

    OrderedTopicSender(Vertx vertx, KafkaCluster cluster, TopicSpec topic) {
        this.vertx = vertx;
        this.cluster = cluster;
        this.topic = topic;
    }

    /** {@code send} must not block. */
    synchronized <T> Future<T> send(Supplier<Future<T>> send) {
        Future<Void> created = cluster.ensureTopic(topic);
        if (created.succeeded() && waiting.isEmpty()) {
            return send.get();
        }
        Promise<T> sent = Futures.promise(vertx);
        waiting.add(result ->
                (result.succeeded() ? Futures.attempt(send) : Future.<T>failedFuture(result.cause())).onComplete(sent));
        created.onComplete(this::sendWaiting);
        return sent.future();
    }

    private synchronized void sendWaiting(AsyncResult<Void> created) {
        while (!waiting.isEmpty()) {
            waiting.remove().accept(created);
        }
    }
}
