package dev.tiffin.task;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.bus.Gate;
import dev.tiffin.bus.Shedding;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.core.TaskRecord;
import dev.tiffin.task.log.Logs;
import dev.tiffin.task.state.Statuses;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Takes tasks in. A call succeeds only once Kafka has them all. Safe on any thread. */
public final class Submits {
    private static final int STATUSES_AT_ONCE = 64;

    private final Queues queues;
    private final Logs logs;
    private final Statuses statuses;
    private final Admission admission;
    private final Meters meters;
    private final Turnstile turnstile;
    private final Spans spans;

    /** One for each queue, so that a slow cluster or store sheds no other queue's submits. */
    private final LoadingCache<String, Gate> gates;

    public Submits(Engine engine, Duration deadline, Shedding shedding) {
        this.spans = engine.spans();
        this.gates = Caffeine.newBuilder()
                .expireAfterAccess(deadline.multipliedBy(2))
                .build(queue -> shedding.gate(Shedding.SUBMITS, deadline));
        this.queues = engine.queues();
        this.logs = engine.logs();
        this.statuses = engine.statuses();
        this.meters = engine.meters();
        this.admission = new Admission(logs, engine.positions(), engine.clock());
        this.turnstile = new Turnstile(engine.vertx(), deadline);
    }

    /** Returns the ids. What {@code read} throws is a refusal like any other. Calls keep their order. */
    public Future<List<String>> submit(String queue, Supplier<List<TaskRecord>> read) {
        Supplier<Future<List<String>>> call = () -> spans.submit(queue, read.get(), tasks -> store(queue, tasks));
        return (queues.known().containsKey(queue) ? gates.get(queue).pass(call) : Futures.attempt(call))
                .recover(failure -> Future.failedFuture(Problems.ofWrite(failure)));
    }

    /** A yes counts as a refusal. */
    public boolean sheds(String queue) {
        Gate gate = gates.getIfPresent(queue);
        return gate != null && gate.refuses();
    }

    private Future<List<String>> store(String queue, List<TaskRecord> tasks) {
        record Batch(QueueSpec queue, List<TaskRecord> tasks) {}
        int due = (int)
                tasks.stream().filter(task -> task.terms().dueAt() == null).count();
        return turnstile
                .pass(
                        queue,
                        tasks.stream().mapToInt(TaskRecord::weight).sum(),
                        () -> queues.require(queue)
                                .compose(spec -> admission.admit(spec, due))
                                .compose(spec -> track(spec, tasks).map(tracked -> new Batch(spec, tracked))),
                        batch -> logs.store(batch.queue(), batch.tasks())
                                .onSuccess(stored -> meters.of(batch.queue()).submitted(tasks)))
                .map(stored -> tasks.stream().map(TaskRecord::id).toList());
    }

    /** The status comes first, so that any node finds a task that has been acknowledged. */
    private Future<List<TaskRecord>> track(QueueSpec queue, List<TaskRecord> tasks) {
        if (!queue.track()) {
            return Future.succeededFuture(
                    tasks.stream().anyMatch(TaskRecord::tracked)
                            ? tasks.stream().map(task -> task.withTurn(0)).toList()
                            : tasks);
        }
        // Whatever became of a status, no task has been stored.
        return Futures.inTurns(tasks, STATUSES_AT_ONCE, task -> statuses.submitted(queue, task))
                .recover(failure -> Future.failedFuture(
                        new TiffinException(Problems.of(failure).status(), Problems.describe(failure))));
    }
}
