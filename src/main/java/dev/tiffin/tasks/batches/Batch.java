package dev.tiffin.tasks.batches;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A batch as the store holds it, and the rules by which it changes.
 *
 * @param tasks null until it is closed
 * @param reason why it was abandoned
 */
public record Batch(
        Definition definition,
        Phase phase,
        @Nullable Long tasks,
        Tally tally,
        Instant updatedAt,
        @Nullable String reason) {
    /** The set of this many takes about 100 MB while it is counted. */
    public static final long MAX_MEMBERS = 5_000_000;

    public static final Duration MAX_TIMEOUT = Duration.ofDays(365);

    private static final Duration MIN_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration DEFAULT_TIMEOUT = Duration.ofDays(30);
    private static final String TIMED_OUT = "it was not done within its timeout";

    public enum Phase {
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
    public record Definition(
            String id,
            String incarnation,
            CallbackName then,
            String request,
            Instant createdAt,
            Instant timesOutAt,
            Instant membersSince) {

        /** Of a batch that is opened now. {@code retention} is how long a finished one is kept. */
        public static Definition of(
                String id, NextTask then, @Nullable Duration given, Instant now, Duration retention) {
            Duration timeout = requireNonNullElse(given, DEFAULT_TIMEOUT);
            RequestField.root(MissingNode.getInstance()).get("timeout").checkRange(timeout, MIN_TIMEOUT, MAX_TIMEOUT);
            return new Definition(
                    id,
                    UUID.randomUUID().toString(),
                    new CallbackName(
                            then.queue(), then.task().name(), then.task().id()),
                    BatchCallbacks.digest(then, timeout),
                    now,
                    now.plus(timeout),
                    // An earlier batch with this id finished a whole retention ago. The other half allows for clocks.
                    now.minus(retention.dividedBy(2)));
        }
    }

    public record CallbackName(String queue, String name, String id) {}

    /**
     * The ended members are those of the first {@code segments} segments, and the {@code recent} ones.
     *
     * @param recent as {@link EndedMember#pack} gives them
     */
    public record Tally(MemberCounts counts, int segments, byte[] recent) {}

    public static Batch opened(Definition definition) {
        Tally empty = new Tally(MemberCounts.NONE, 0, new byte[0]);
        return new Batch(definition, Phase.COUNTING, null, empty, definition.createdAt(), null);
    }

    public static TiffinException unknown(String id) {
        return Problems.notFound("there is no batch " + Problems.quote(id) + "; open one with PUT /v1/batches/{id}");
    }

    /** Refuses an open that is no repeat of the first. */
    public Batch requireOpenedAs(Definition wanted) {
        if (!definition.request().equals(wanted.request())) {
            throw conflict("was opened with another callback or timeout, and those can't change");
        }
        return this;
    }

    /** The queue whose scopes say who may use it. */
    String queue() {
        return definition.then().queue();
    }

    public boolean finished() {
        return phase == Phase.DONE || phase == Phase.ABANDONED;
    }

    boolean timedOut() {
        return TIMED_OUT.equals(reason);
    }

    /** Its time-out holds before any node has stored that. */
    public Batch at(Instant now) {
        return phase == Phase.COUNTING && !now.isBefore(definition.timesOutAt())
                ? abandoned(TIMED_OUT, definition.timesOutAt())
                : this;
    }

    public Batch counted(Tally next, Instant now) {
        if (next.counts().equals(tally.counts())) {
            return this;
        }
        Batch counted = counting(tasks, next, now);
        return counted.phase == Phase.COUNTING && next.counts().total() > MAX_MEMBERS
                ? counted.abandoned("it has more than " + MAX_MEMBERS + " members", now)
                : counted;
    }

    public Batch closed(long members, Instant now) {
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

    public Batch abandoned(String why, Instant now) {
        return switch (phase) {
            case COUNTING -> new Batch(definition, Phase.ABANDONED, tasks, tally, now, why);
            case ABANDONED -> this;
            case COMPLETE, DONE -> throw conflict("is done, so its callback can't be stopped");
        };
    }

    public Batch calledBack(Instant now) {
        return phase == Phase.COMPLETE ? new Batch(definition, Phase.DONE, tasks, tally, now, null) : this;
    }

    /** Refuses a member that could never be counted. */
    public void requireTakesMemberDueAt(long dueAt) {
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
    public ObjectNode toJson() {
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
    public byte[] asParent() {
        return Json.bytes(
                tally.counts().addTo(Json.object().put("batch", definition.id()).put("tasks", tasks)));
    }
}
