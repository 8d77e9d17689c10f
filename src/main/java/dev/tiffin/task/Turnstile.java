package dev.tiffin.task;

import dev.tiffin.bus.Futures;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Lets each queue's submits go in the order in which they came, however long each takes to get ready. Safe on any
 * thread.
 */
final class Turnstile {
    private static final int MAX_WAITING_WEIGHT = 48 << 10;

    private record Turn(Future<?> ready, int weight, Runnable go) {}

    private final Vertx vertx;
    private final Duration deadline;
    /** Changed only under this object's lock. A line is removed only after its last turn has gone. */
    private final Map<String, Deque<Turn>> lines = new ConcurrentHashMap<>();

    private volatile int waitingWeight;

    Turnstile(Vertx vertx, Duration deadline) {
        this.vertx = vertx;
        this.deadline = deadline;
    }

    /** {@code go} must not block, and must have a deadline of its own. */
    <T> Future<Void> pass(String queue, int weight, Supplier<Future<T>> prepare, Function<T, Future<Void>> go) {
        if (waitingWeight > MAX_WAITING_WEIGHT) {
            return Future.failedFuture(Problems.full("too many submits are waiting for the store"));
        }
        Future<T> ready = prepare.get();
        if (ready.isComplete() && !lines.containsKey(queue)) {
            return ready.failed() ? Future.failedFuture(ready.cause()) : go.apply(ready.result());
        }
        Promise<Void> done = Futures.promise(vertx);
        AtomicBoolean taken = new AtomicBoolean();
        long timer = vertx.setTimer(deadline.toMillis(), id -> {
            String detail = "the submit was not acknowledged within " + Durations.format(deadline);
            done.tryFail(taken.getAndSet(true) ? Problems.uncertain(detail, null) : Problems.unavailable(detail, null));
        });
        enter(queue, new Turn(ready, weight, () -> {
            if (!taken.getAndSet(true)) {
                Future<Void> sent = ready.failed()
                        ? Future.failedFuture(ready.cause())
                        : Futures.attempt(() -> go.apply(ready.result()));
                sent.onComplete(done::tryComplete, done::tryFail);
            }
        }));
        ready.onComplete(result -> advance(queue));
        return done.future().andThen(result -> vertx.cancelTimer(timer));
    }

    private synchronized void enter(String queue, Turn turn) {
        lines.computeIfAbsent(queue, name -> new ArrayDeque<>()).add(turn);
        waitingWeight += turn.weight();
    }

    private synchronized void advance(String queue) {
        Deque<Turn> line = lines.get(queue);
        while (line != null && !line.isEmpty() && line.element().ready().isComplete()) {
            Turn turn = line.remove();
            waitingWeight -= turn.weight();
            turn.go().run();
        }
        lines.computeIfPresent(queue, (name, current) -> current.isEmpty() ? null : current);
    }
}
