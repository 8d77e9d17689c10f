package dev.tiffin.tasks.batches;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A batch as the store holds it, and the rules by which it changes.
 *
 * @param tasks null until it is closed
 * @param reason why it was abandoned
 */
record Batch(
        Definition definition,
        Phase phase,
        @Nullable Long tasks,
        Tally tally,
        Instant updatedAt,
        @Nullable String reason) {
    /** The set of this many takes about 100 MB while it is counted. */
    static final long MAX_MEMBERS = 5_000_000;

    private static final String TIMED_OUT = "it was not done within its timeout";

    enum Phase {
        COUNTING,
        /** Its counts are final, and its callback may not be stored yet. */
        COMPLETE,
        DONE,
        ABANDONED
    }

    /**
     * What never changes.
     *
     * @param incarnation tells it from an earlier batch with the same id
     * @param request a digest of what it was opened with
     * @param membersSince a task that was first submitted before this belongs to an earlier batch
     */
    record Definition(
            String id,
            String incarnation,
            CallbackName then,
            String request,
            Instant createdAt,
            Instant timesOutAt,
            Instant membersSince) {}

    record CallbackName(String queue, String name, String id) {}

    /**
     * The ended members are those of the first {@code segments} segments, and the {@code recent} ones.
     *
     * @param recent as {@link EndedMember#pack} gives them
     */
    record Tally(MemberCounts counts, int segments, byte[] recent) {}

    static Batch opened(Definition definition) {
        Tally empty = new Tally(MemberCounts.NONE, 0, new byte[0]);
        return new Batch(definition, Phase.COUNTING, null, empty, definition.createdAt(), null);
    }

    static TiffinException unknown(String id) {
        return Problems.notFound("there is no batch " + Problems.quote(id) + "; open one with PUT /v1/batches/{id}");
    }

    /** The queue whose scopes say who may use it. */
    String queue() {
        return definition.then().queue();
    }

    boolean finished() {
        return phase == Phase.DONE || phase == Phase.ABANDONED;
    }

    boolean timedOut() {
        return TIMED_OUT.equals(reason);
    }

    /** Its time-out holds before any node has stored that. */
    Batch at(Instant now) {
        return phase == Phase.COUNTING && !now.isBefore(definition.timesOutAt())
                ? abandoned(TIMED_OUT, definition.timesOutAt())
                : this;
    }

    Batch counted(Tally next, Instant now) {
        if (next.counts().equals(tally.counts())) {
            return this;
        }
        Batch counted = counting(tasks, next, now);
        return counted.phase == Phase.COUNTING && next.counts().total() > MAX_MEMBERS
                ? counted.abandoned("it has more than " + MAX_MEMBERS + " members", now)
                : counted;
    }

    Batch closed(long members, Instant now) {
        if (phase == Phase.ABANDONED) {
            throw conflict("was abandoned: " + reason);
        } else if (tasks != null && tasks != members) {
            throw conflict("was closed with " + tasks + " tasks, and that can't change");
        } else if (tasks == null && members < tally.counts().total()) {
            throw conflict(
                    "has more than " + members + " members: " + tally.counts().total() + " have ended");
        }
        return tasks == null ? counting(members, tally, now) : this;
    }

    private Batch counting(@Nullable Long members, Tally next, Instant now) {
        boolean complete = members != null && next.counts().total() >= members;
        return new Batch(definition, complete ? Phase.COMPLETE : Phase.COUNTING, members, next, now, null);
    }

    Batch abandoned(String why, Instant now) {
        return switch (phase) {
            case COUNTING -> new Batch(definition, Phase.ABANDONED, tasks, tally, now, why);
            case ABANDONED -> this;
            case COMPLETE, DONE -> throw conflict("is done, so its callback can't be stopped");
        };
    }

    Batch calledBack(Instant now) {
        return phase == Phase.COMPLETE ? new Batch(definition, Phase.DONE, tasks, tally, now, null) : this;
    }

    /** Refuses a member that could never be counted. */
    void requireTakesMemberDueAt(long dueAt) {
        if (phase != Phase.COUNTING) {
            throw conflict((reason == null ? "is done" : "was abandoned: " + reason) + "; it takes no more members");
        }
        if (dueAt >= definition.timesOutAt().toEpochMilli()) {
            throw conflict("times out at " + definition.timesOutAt() + ", before this member is due");
        }
    }

    TiffinException conflict(String complaint) {
        return Problems.conflict("batch " + Problems.quote(definition.id()) + " " + complaint);
    }

    BatchStatus.State state() {
        return switch (phase) {
            case COUNTING, COMPLETE -> tasks == null ? BatchStatus.State.OPEN : BatchStatus.State.CLOSED;
            case DONE -> BatchStatus.State.DONE;
            case ABANDONED -> BatchStatus.State.ABANDONED;
        };
    }

    /** As users see it. */
    ObjectNode toJson() {
        ObjectNode json = Json.object()
                .put("id", definition.id())
                .put("state", state().name().toLowerCase(Locale.ROOT))
                .put("tasks", tasks);
        tally.counts().addTo(json).set("then", Json.MAPPER.valueToTree(definition.then()));
        return json.put("created_at", definition.createdAt().toString())
                .put("updated_at", updatedAt.toString())
                .put("times_out_at", definition.timesOutAt().toString())
                .put("reason", reason);
    }

    /** The {@code parent} of its callback. */
    byte[] asParent() {
        return Json.bytes(
                tally.counts().addTo(Json.object().put("batch", definition.id()).put("tasks", tasks)));
    }
}
