package dev.tiffin.tasks.debounce;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Debounce;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.StoredCodec;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import dev.tiffin.tasks.delay.Burst;
import dev.tiffin.tasks.delay.DebounceStep;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Makes a {@link DebounceStep} durable. A task is dropped only for a later one that is durable itself, so a step that is
 * repeated, or taken by a former owner, can add a run but lose none. Safe on any thread.
 */
public final class DebounceStepWriter {
    private static final StoredCodec<SpilledBursts> CODEC =
            new StoredFormat("a key's debounced tasks", 1).json(SpilledBursts.class);

    /** Past its last task's due time. A superseded task that is later than this in coming back runs. */
    private static final Duration KEPT = Duration.ofDays(7);

    /** So that a key's item stays small. A task that finds no room in it runs when it is due, whatever follows. */
    private static final int MAX_LIVE = 50;

    /** The rest of the task engine. */
    public interface Tasks {
        /** Empty if the queue has been deleted. */
        Future<Optional<QueueSpec>> queue(String id);

        /** In its queue, or among the delayed. */
        Future<Void> store(QueueSpec queue, TaskRecord task);

        Future<Void> endSuperseded(QueueSpec queue, TaskRecord task, String byId);
    }

    private final Tasks tasks;
    private final StateStore store;
    private final SpillHorizons horizons;
    private final long reorderMillis;

    /** {@code reorderMillis} is as for {@link Burst#supersedes}. */
    public DebounceStepWriter(Tasks tasks, StateStore store, Clock clock, long reorderMillis) {
        this.tasks = tasks;
        this.store = store;
        this.horizons = new SpillHorizons(store, clock);
        this.reorderMillis = reorderMillis;
    }

    public long reorderMillis() {
        return reorderMillis;
    }

    /** Whether the step is likely to wait for the store. */
    public boolean usesStore(DebounceStep step) {
        if (step instanceof DebounceStep.Leave leave) {
            return !leave.isDue() || leave.burst().firstAt() < horizons.lastKnown(step.queueId());
        }
        return step instanceof DebounceStep.Return || step.task().tracked();
    }

    /** The tasks of a deleted queue end here. */
    public Future<Void> write(DebounceStep step) {
        return tasks.queue(step.queueId())
                .compose(queue -> queue.isEmpty() ? Future.succeededFuture() : write(queue.get(), step));
    }

    private Future<Void> write(QueueSpec queue, DebounceStep step) {
        if (step instanceof DebounceStep.Supersede superseded) {
            return tasks.endSuperseded(queue, step.task(), superseded.byId());
        }
        if (step instanceof DebounceStep.Leave leave) {
            return leave.isDue()
                    ? horizons.recent(queue.id())
                            .compose(horizon -> leave.burst().firstAt() < horizon
                                    ? joinSpilled(queue, leave)
                                    : release(queue, leave.task(), leave.burst()))
                    : horizons.raise(queue.id(), leave.burst().dueAt()).compose(raised -> joinSpilled(queue, leave));
        }
        // One that this node can't read goes on to the dead letters.
        return step.task().flow().debounce() == null ? tasks.store(queue, step.task()) : runIfLive(queue, step.task());
    }

    private Future<Void> release(QueueSpec queue, TaskRecord task, Burst burst) {
        return tasks.store(queue, task.released(Instant.ofEpochMilli(Math.min(burst.dueAt(), task.dueAt()))));
    }

    /** Settles the burst against its key's spilled tasks, and then stores its task. */
    private Future<Void> joinSpilled(QueueSpec queue, DebounceStep.Leave leave) {
        TaskRecord task = leave.task();
        AtomicReference<Supplier<Future<Void>>> next = new AtomicReference<>();
        Future<?> updated = update(queue, task, leave.burst().dueAt(), spilled -> {
            List<Burst> others = spilled.without(spilled.copiesOf(task)).live();
            Optional<Burst> later = others.stream()
                    .filter(other -> other.supersedes(leave.burst(), reorderMillis))
                    .findAny();
            if (later.isPresent()) {
                next.set(() ->
                        tasks.endSuperseded(queue, task, later.get().last().id()));
                return Future.succeededFuture(spilled);
            }
            List<Burst> superseded = others.stream()
                    .filter(other -> leave.burst().supersedes(other, reorderMillis))
                    .toList();
            List<Burst> replaced = Stream.concat(superseded.stream(), spilled.copiesOf(task).stream())
                    .toList();
            Duration maxWait = debounce(task).maxWait();
            Burst whole = replaced.stream().reduce(leave.burst(), (rest, earlier) -> rest.continuing(earlier, maxWait));
            SpilledBursts rest = spilled.without(replaced);
            boolean spills = whole.dueAt() > leave.readThrough() && rest.live().size() < MAX_LIVE;
            next.set(() -> spills
                    ? tasks.store(queue, task.withDueAt(Instant.ofEpochMilli(whole.dueAt())))
                    : release(queue, task, whole));
            // They end before they are struck off, since nothing else would end them after a crash.
            return Futures.all(
                            superseded,
                            each -> tasks.endSuperseded(queue, each.last().outline(), task.id()))
                    .map(spills ? rest.with(whole) : rest);
        });
        return updated.compose(stored -> requireNonNull(next.get()).get());
    }

    /** It is struck off once it is in its queue, so that a second copy of it doesn't run. */
    private Future<Void> runIfLive(QueueSpec queue, TaskRecord task) {
        return table(queue, task).get(StateTable.ONLY_KEY).compose(spilled -> {
            if (!spilled.orElse(SpilledBursts.NONE).lets(task)) {
                return Future.succeededFuture();
            }
            return tasks.store(queue, task.released(task.options().dueAt()))
                    .compose(stored -> update(
                            queue, task, task.dueAt(), now -> Future.succeededFuture(now.without(now.copiesOf(task)))))
                    .mapEmpty();
        });
    }

    private Future<?> update(
            QueueSpec queue, TaskRecord task, long dueAt, Function<SpilledBursts, Future<SpilledBursts>> change) {
        Instant wanted = Instant.ofEpochMilli(dueAt).plus(KEPT);
        return table(queue, task)
                .updateAsync(
                        StateTable.ONLY_KEY,
                        (next, before) -> ObjectUtils.max(wanted, before.orElse(wanted)),
                        stored -> change.apply(stored.orElse(SpilledBursts.NONE))
                                .map(next -> Optional.of(next).filter(kept -> !kept.equals(SpilledBursts.NONE))));
    }

    private StateTable<SpilledBursts> table(QueueSpec queue, TaskRecord task) {
        return new StateTable<>(
                store, "debounce/" + queue.id() + "/" + debounce(task).key(), CODEC);
    }

    private static Debounce debounce(TaskRecord task) {
        return requireNonNull(task.flow().debounce());
    }
}
