package dev.tiffin.task.state;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.state.StateStore;
import dev.tiffin.task.core.Attempt;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.task.core.Step;
import dev.tiffin.task.core.TaskRecord;
import dev.tiffin.task.core.TaskStatus;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import dev.tiffin.wire.Versioned;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The status of tracked tasks, and the claims on de-duplication keys. */
public final class Statuses {
    /** Each has a partition of its own, so that no queue is a hot key. */
    private static final String ONLY = "-";

    /** A cancel must outlast its task's delay, and then its wait in a queue that is paused or has no worker. */
    private static final Duration CANCEL_LIFE = Duration.ofDays(365);

    record Claimant(int format, String id, long token) {}

    private final StateStore store;
    private final Clock clock;
    private final Duration retention;

    public Statuses(StateStore store, Clock clock, Duration retention) {
        this.store = store;
        this.clock = clock;
        this.retention = retention;
    }

    public Future<Optional<TaskStatus>> get(QueueSpec queue, String id) {
        return store.get(partition(queue, id), ONLY).map(item -> item.map(stored -> decode(stored.value())));
    }

    /** Records a submit or a redrive, and returns the task with its turn. */
    public Future<TaskRecord> submitted(QueueSpec queue, TaskRecord task) {
        return change(queue, task.id(), task.dueAt(), before -> TaskStatus.submitted(before.orElse(null), task))
                .map(status -> task.withTurn(status.orElseThrow().turn()));
    }

    /** Returns the status afterwards. It is unchanged if the task had already ended. */
    public Future<Optional<TaskStatus>> cancel(QueueSpec queue, String id) {
        return get(queue, id)
                .compose(known -> known.isEmpty() || known.get().state().isFinal()
                        ? Future.succeededFuture(known)
                        : change(
                                queue,
                                id,
                                Math.max(
                                                clock.millis(),
                                                requireNonNullElse(known.get().dueAt(), Instant.EPOCH)
                                                        .toEpochMilli())
                                        + CANCEL_LIFE.toMillis(),
                                before -> before.map(TaskStatus::cancelled).orElse(null)));
    }

    /** Records that the attempt starts or, if it must not, returns the step that ends its task. */
    public Future<Optional<Step>> start(QueueSpec queue, Attempt attempt) {
        TaskRecord task = attempt.task();
        // A cancelled task must leave its de-duplication key to another.
        Future<Optional<TaskStatus>> known = task.tracked() && task.terms().dedupeKey() != null
                ? get(queue, task.id())
                : Future.succeededFuture(Optional.empty());
        return known.compose(
                        status -> status.filter(stored -> stored.bars(task)).isPresent()
                                ? Future.succeededFuture(Optional.<Step>of(Step.Drop.CANCELLED))
                                : claim(queue, task))
                .compose(refusal -> refusal.isPresent() || !task.tracked()
                        ? Future.succeededFuture(refusal)
                        : follow(queue, task, 0, status -> status.running(attempt.number()))
                                .map(status -> status.filter(stored -> stored.bars(task))
                                        .map(barred -> Step.Drop.CANCELLED)));
    }

    public Future<Void> stepped(QueueSpec queue, TaskRecord task, Step step) {
        long dueAt = step instanceof Step.Requeue requeue
                ? requeue.task().dueAt()
                : step instanceof Step.Wait wait ? wait.until() : 0;
        return follow(queue, task, dueAt, status -> status.after(step)).mapEmpty();
    }

    private Future<Optional<Step>> claim(QueueSpec queue, TaskRecord task) {
        String key = task.terms().dedupeKey();
        if (key == null) {
            return Future.succeededFuture(Optional.empty());
        }
        Claimant self = new Claimant(1, task.id(), task.history().token());
        return store.update(
                        "dedupe/" + queue.id() + "/" + key,
                        ONLY,
                        expiry(0),
                        stored -> stored.isPresent() ? null : Json.bytes(self))
                .map(stored -> Optional.of(
                                Versioned.read("a de-duplication claim", stored.orElseThrow(), Claimant.class))
                        .filter(first -> !first.equals(self))
                        // A repeat under the same id shares the first one's status.
                        .map(first -> new Step.Drop(
                                first.id().equals(task.id()) ? null : TaskStatus.State.CANCELLED,
                                "a duplicate of task " + Problems.quote(first.id()))));
    }

    private Future<Optional<TaskStatus>> follow(
            QueueSpec queue, TaskRecord task, long dueAt, UnaryOperator<TaskStatus> news) {
        return change(
                queue,
                task.id(),
                dueAt,
                before ->
                        before.filter(status -> status.follows(task)).map(news).orElse(null));
    }

    private Future<Optional<TaskStatus>> change(
            QueueSpec queue, String id, long dueAt, Function<Optional<TaskStatus>, @Nullable TaskStatus> change) {
        return store.update(partition(queue, id), ONLY, expiry(dueAt), stored -> {
                    Optional<TaskStatus> before = stored.map(Statuses::decode);
                    TaskStatus after = change.apply(before);
                    return after == null || before.equals(Optional.of(after)) ? null : Json.bytes(after);
                })
                .map(stored -> stored.map(Statuses::decode));
    }

    private Instant expiry(long dueAt) {
        return Instant.ofEpochMilli(Math.max(dueAt, clock.millis())).plus(retention);
    }

    private static String partition(QueueSpec queue, String id) {
        return "task/" + queue.id() + "/" + id;
    }

    private static TaskStatus decode(byte[] stored) {
        return Versioned.read("a task's status", stored, TaskStatus.class);
    }
}
