package dev.tiffin.tasks.status;

import dev.tiffin.platform.json.StoredCodec;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.model.TaskStatus.KeyHolder;
import dev.tiffin.tasks.scheduler.Attempt;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The status of tracked tasks. Safe on any thread. */
public final class TaskStatusStore {
    private static final StoredCodec<TaskStatus> CODEC =
            new StoredFormat("a task's status", TaskStatus.FORMAT).json(TaskStatus.class);

    private final StateStore store;
    private final Clock clock;
    private final Duration retention;
    private final DedupeKeyStore keys;
    private volatile BiConsumer<QueueSpec, String> onEnd = (queue, id) -> {};

    public TaskStatusStore(StateStore store, Clock clock, Duration retention) {
        this.store = store;
        this.clock = clock;
        this.retention = retention;
        this.keys = new DedupeKeyStore(store, clock, retention);
    }

    /** Sets who hears of each id whose status this node has stored as an end. It may hear twice, and must not block. */
    public void onEnd(BiConsumer<QueueSpec, String> listener) {
        onEnd = listener;
    }

    public DedupeKeyStore dedupeKeys() {
        return keys;
    }

    public Future<Optional<TaskStatus>> get(QueueSpec queue, String id) {
        return table(queue, id).get(StateTable.ONLY_KEY);
    }

    /** Records a submit or a redrive, and returns the task with its turn. */
    public Future<TaskRecord> recordSubmit(QueueSpec queue, TaskRecord task) {
        Future<Optional<TaskStatus>> after = update(
                queue,
                task.id(),
                before -> holder(queue, task, before)
                        .map(holder -> TaskStatus.submitted(before.orElse(null), task, holder, queue, clock.millis()))
                        .map(Optional::of));
        return after.map(status -> task.withTurn(status.orElseThrow().turn()));
    }

    /** Returns the status afterwards. It is unchanged if the task had already ended. */
    public Future<Optional<TaskStatus>> cancel(QueueSpec queue, String id) {
        long now = clock.millis();
        return update(queue, id, before -> {
            // The key comes first, so that it is free for whoever sees the end.
            Future<?> freed = before.filter(status -> !status.state().isFinal())
                    .map(status -> status.subject().dedupeKey())
                    .<Future<?>>map(key -> keys.recordCancel(queue, key, id, now))
                    .orElseGet(Future::succeededFuture);
            return freed.map(before.map(TaskStatus::cancelled));
        });
    }

    /** Cancels this submit of its id, and no other. It fails with a 409 if that comes too late. */
    public Future<Void> cancelSubmit(QueueSpec queue, TaskRecord task) {
        Future<?> recorded = update(
                queue,
                task.id(),
                before -> toUpdate(queue, task, before)
                        .map(status -> status.map(own -> {
                            TaskStatus after = own.withSubmitCancelled();
                            TaskStatusView.requireCancelled(task.id(), after);
                            return after;
                        })));
        return recorded.mapEmpty();
    }

    /** Records that the attempt starts or, if it must not, returns the outcome that ends its task. */
    public Future<Optional<TaskOutcome>> recordStart(QueueSpec queue, Attempt attempt) {
        return recordStart(queue, attempt.task(), attempt.number());
    }

    public Future<Optional<TaskOutcome>> recordStart(QueueSpec queue, TaskRecord task, int attempt) {
        if (!task.tracked()) {
            return keys.claim(queue, task, attempt);
        }
        AtomicReference<@Nullable TaskOutcome> refusal = new AtomicReference<>();
        Future<?> recorded = update(queue, task.id(), before -> {
            // The status comes first, since a cancelled task must leave its de-duplication key to another.
            Future<Optional<TaskOutcome>> checked =
                    before.isPresent() && before.get().cancels(task)
                            ? Future.succeededFuture(Optional.of(TaskOutcome.Dropped.CANCELLED))
                            : keys.claim(queue, task, attempt);
            return checked.compose(outcome -> {
                refusal.set(outcome.orElse(null));
                return outcome.isPresent()
                        ? Future.succeededFuture(before)
                        : toUpdate(queue, task, before).map(status -> status.map(own -> own.running(attempt)));
            });
        });
        return recorded.map(done -> Optional.ofNullable(refusal.get()));
    }

    /** Settles the race between a cancel and the task's end. Returns false if the cancel has won, and else refuses later ones. */
    public Future<Boolean> recordEnding(QueueSpec queue, TaskRecord task) {
        AtomicBoolean cancelled = new AtomicBoolean();
        Future<?> recorded = update(queue, task.id(), before -> {
            cancelled.set(before.isPresent() && before.get().cancels(task));
            return toUpdate(queue, task, before).map(status -> status.map(TaskStatus::markedEnding));
        });
        return recorded.map(done -> !cancelled.get());
    }

    public Future<Void> recordOutcome(QueueSpec queue, TaskRecord task, TaskOutcome outcome) {
        Future<?> recorded = update(
                queue,
                task.id(),
                before -> toUpdate(queue, task, before).map(status -> status.map(own -> own.after(outcome))));
        return recorded.mapEmpty();
    }

    /** Empty if the stored status is of another submit, which news of this task must leave alone. */
    private Future<Optional<TaskStatus>> toUpdate(QueueSpec queue, TaskRecord task, Optional<TaskStatus> stored) {
        return holder(queue, task, stored).map(holder -> stored.map(status -> status.toUpdateFor(task, holder)));
    }

    /** It matters, and is read, only if the task repeats the submit that the status is of. */
    private Future<KeyHolder> holder(QueueSpec queue, TaskRecord task, Optional<TaskStatus> status) {
        boolean repeats = status.isPresent() && status.get().isRepeatedBy(task);
        return repeats
                ? keys.holder(queue, task, status.orElseThrow().subject().token())
                : Future.succeededFuture(KeyHolder.NONE);
    }

    private Future<Optional<TaskStatus>> update(
            QueueSpec queue, String id, Function<Optional<TaskStatus>, Future<Optional<TaskStatus>>> change) {
        return table(queue, id)
                .updateAsync(
                        StateTable.ONLY_KEY,
                        (next, before) -> next.keptUntil(clock.instant(), retention, before),
                        change)
                .andThen(stored -> {
                    // Also if nothing changed, since this may repeat a write whose outcome was unknown.
                    if (stored.succeeded()
                            && stored.result()
                                    .filter(status -> status.stateAt(queue, clock.millis())
                                            .isFinal())
                                    .isPresent()) {
                        onEnd.accept(queue, id);
                    }
                });
    }

    /** Each has a partition of its own, so that no queue is a hot key. */
    private StateTable<TaskStatus> table(QueueSpec queue, String id) {
        return new StateTable<>(store, "task/" + queue.id() + "/" + id, CODEC);
    }
}
