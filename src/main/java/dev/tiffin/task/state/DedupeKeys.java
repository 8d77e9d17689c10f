package dev.tiffin.task.state;

import dev.tiffin.state.StateStore;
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
import java.util.Optional;

/** Gives each de-duplication key to the first task that is about to start with it. */
record DedupeKeys(StateStore store, Clock clock, Duration retention) {
    record Claimant(int format, String id, long token) {}

    /** Returns the step that ends the task, if another has its key. */
    Future<Optional<Step>> claim(QueueSpec queue, TaskRecord task) {
        String key = task.terms().dedupeKey();
        if (key == null) {
            return Future.succeededFuture(Optional.empty());
        }
        Claimant self = new Claimant(1, task.id(), task.history().token());
        return store.update(
                        "dedupe/" + queue.id() + "/" + key,
                        "-",
                        clock.instant().plus(retention),
                        stored -> stored.isPresent() ? null : Json.bytes(self))
                .map(stored -> Optional.of(
                                Versioned.read("a de-duplication claim", stored.orElseThrow(), Claimant.class))
                        .filter(first -> !first.equals(self))
                        // A repeat under the same id shares the first one's status.
                        .map(first -> new Step.Drop(
                                first.id().equals(task.id()) ? null : TaskStatus.State.CANCELLED,
                                "a duplicate of task " + Problems.quote(first.id()))));
    }
}
