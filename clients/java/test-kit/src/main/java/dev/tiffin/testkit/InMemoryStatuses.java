package dev.tiffin.testkit;

import dev.tiffin.api.DedupeUntil;
import dev.tiffin.tasks.model.DedupeClaim;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.model.TaskStatus.KeyHolder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One queue's statuses and de-duplication keys, which a node keeps in its store. Guarded by the kit's lock. */
final class InMemoryStatuses {
    private record Stored<T>(T value, Instant expires) {}

    private final Clock clock;
    private final Duration retention;
    private final Map<String, Stored<TaskStatus>> byId = new HashMap<>();
    private final Map<String, Stored<DedupeClaim>> claims = new HashMap<>();

    InMemoryStatuses(Clock clock, Duration retention) {
        this.clock = clock;
        this.retention = retention;
    }

    Optional<TaskStatus> get(String id) {
        return unexpired(byId, id);
    }

    /** Returns the task with its turn, if it is tracked, and with what it has seen of its key. */
    TaskRecord recordSubmit(QueueSpec queue, TaskRecord given) {
        TaskRecord task = given.flow().dedupeUntil() instanceof DedupeUntil.Event
                ? given.withFlow(given.flow()
                        .withReleasesSeen(claim(given.options().dedupeKey()).releasesSoFar()))
                : given;
        if (!queue.track() && !task.flow().track()) {
            return task;
        }
        TaskStatus before = get(task.id()).orElse(null);
        TaskStatus status = TaskStatus.submitted(before, task, holder(queue, task, before), queue, clock.millis());
        put(task.id(), status);
        return task.withTurn(status.turn());
    }

    Optional<TaskStatus> cancel(String id) {
        get(id).ifPresent(status -> {
            changeClaim(status.subject().dedupeKey(), claim -> claim.cancelled(id, clock.millis()));
            put(id, status.cancelled());
        });
        return get(id);
    }

    /** Records that the attempt starts or, if it must not, returns what becomes of its task. */
    Optional<TaskOutcome> recordStart(QueueSpec queue, TaskRecord task, int attempt) {
        if (task.tracked()
                && get(task.id()).filter(status -> status.cancels(task)).isPresent()) {
            return Optional.of(TaskOutcome.Dropped.CANCELLED);
        }
        String key = task.options().dedupeKey();
        Optional<TaskOutcome> refusal = claim(key).refusal(task, attempt, queue, clock.millis());
        if (refusal.isEmpty()) {
            changeClaim(key, claim -> claim.startedBy(task, clock.millis()));
            update(queue, task, status -> status.running(attempt));
        }
        return refusal;
    }

    void recordOutcome(QueueSpec queue, TaskRecord task, TaskOutcome outcome) {
        if (outcome.ends() && task.holdsKeyUntilEnded()) {
            changeClaim(task.options().dedupeKey(), claim -> claim.endedBy(task, clock.millis()));
        }
        update(queue, task, status -> status.after(outcome));
    }

    private void update(QueueSpec queue, TaskRecord task, UnaryOperator<TaskStatus> change) {
        if (task.tracked()) {
            get(task.id())
                    .map(status -> status.toUpdateFor(task, holder(queue, task, status)))
                    .ifPresent(status -> put(task.id(), change.apply(status)));
        }
    }

    private KeyHolder holder(QueueSpec queue, TaskRecord task, @Nullable TaskStatus status) {
        return status != null && status.isRepeatedBy(task)
                ? claim(task.options().dedupeKey())
                        .holderFor(task, status.subject().token(), queue)
                : KeyHolder.NONE;
    }

    private DedupeClaim claim(@Nullable String key) {
        return key == null ? DedupeClaim.NONE : unexpired(claims, key).orElse(DedupeClaim.NONE);
    }

    private void changeClaim(@Nullable String key, UnaryOperator<DedupeClaim> change) {
        DedupeClaim next = change.apply(claim(key));
        if (key != null && !next.equals(claim(key))) {
            claims.put(key, new Stored<>(next, clock.instant().plus(retention).plus(next.longestWindow())));
        }
    }

    private void put(String id, TaskStatus status) {
        Optional<Instant> before = Optional.ofNullable(byId.get(id)).map(Stored::expires);
        byId.put(id, new Stored<>(status, status.keptUntil(clock.instant(), retention, before)));
    }

    private <T> Optional<T> unexpired(Map<String, Stored<T>> items, String key) {
        return Optional.ofNullable(items.get(key))
                .filter(item -> item.expires().isAfter(clock.instant()))
                .map(Stored::value);
    }
}
