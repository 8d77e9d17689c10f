package dev.tiffin.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.tasks.batches.Batch;
import dev.tiffin.tasks.batches.BatchCallbacks;
import dev.tiffin.tasks.batches.EndedMember;
import dev.tiffin.tasks.batches.MemberOutcome;
import dev.tiffin.tasks.batches.MemberSet;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The batches, which change by the node's rules. They are kept for as long as the kit. Guarded by the kit's lock. */
final class InMemoryBatches {
    private record Kept(Batch batch, NextTask callback, MemberSet ended) {}

    private final Map<String, Kept> byId = new HashMap<>();
    private final BatchCallbacks callbacks;
    private final Clock clock;
    private final BiConsumer<NextTask, byte[]> submitWithParent;

    InMemoryBatches(RequestLimits limits, Clock clock, BiConsumer<NextTask, byte[]> submitWithParent) {
        this.callbacks = new BatchCallbacks(limits);
        this.clock = clock;
        this.submitWithParent = submitWithParent;
    }

    JsonNode open(String id, RequestField body) {
        NextTask callback = callbacks.parse(id, body.get("then"));
        Duration timeout = body.get("timeout").optional(RequestField::duration).orElse(null);
        BatchCallbacks.encode(callback); // For its limit on the size.
        Batch.Definition wanted = Batch.Definition.of(id, callback, timeout, clock.instant(), Duration.ZERO);
        byId.putIfAbsent(id, new Kept(Batch.opened(wanted), callback, new MemberSet()));
        return get(id).requireOpenedAs(wanted).toJson();
    }

    JsonNode close(String id, RequestField tasks) {
        long members = tasks.wholeNumber(0, Batch.MAX_MEMBERS);
        store(id, get(id).closed(members, clock.instant()));
        return status(id);
    }

    JsonNode abandon(String id) {
        store(id, get(id).abandoned("it was given up", clock.instant()));
        return status(id);
    }

    JsonNode status(String id) {
        return get(id).toJson();
    }

    /** Refuses a member that its batch can't take. */
    void admit(TaskRecord task) {
        Optional.ofNullable(task.flow().batch()).ifPresent(id -> get(id).requireTakesMemberDueAt(task.dueAt()));
    }

    void taskEnded(TaskRecord task, TaskOutcome outcome) {
        String id = task.flow().batch();
        if (id != null && !get(id).finished()) {
            MemberSet ended = kept(id).ended;
            MemberOutcome.of(outcome).ifPresent(how -> ended.add(EndedMember.of(task.id(), how)));
            store(id, get(id).counted(new Batch.Tally(ended.counts(), 0, new byte[0]), clock.instant()));
        }
    }

    private void store(String id, Batch changed) {
        Kept before = kept(id);
        if (changed.phase() == Batch.Phase.COMPLETE) {
            submitWithParent.accept(before.callback, changed.asParent());
        }
        byId.put(id, new Kept(changed.calledBack(clock.instant()), before.callback, before.ended));
    }

    private Batch get(String id) {
        return kept(id).batch.at(clock.instant());
    }

    private Kept kept(String id) {
        return Optional.ofNullable(byId.get(id)).orElseThrow(() -> Batch.unknown(id));
    }
}
