package dev.tiffin.tasks.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored status of a tracked id. An id may be submitted again; the status then follows the latest submit.
 *
 * @param turn how many times the id has been submitted
 * @param cancelledThrough submits up to this turn must not run
 * @param ending its next task is being submitted, so a cancel comes too late
 * @param cancelledAlone this submit was cancelled by its ref, which leaves earlier ones alone
 * @param result stored as JSON, not as text, whose escapes could push it past the size of an item
 */
public record TaskStatus(
        int format,
        State state,
        long turn,
        long cancelledThrough,
        TaskSummary subject,
        int attempts,
        @Nullable Instant dueAt,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable JsonNode result,
        @Nullable String error,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean ending,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean cancelledAlone) {

    public static final int FORMAT = 1;

    /** A cancel must outlast its task's delay, and then its wait in a queue that is paused or has no worker. */
    private static final Duration CANCEL_LIFE = Duration.ofDays(365);

    public TaskStatus(
            int format,
            State state,
            long turn,
            long cancelledThrough,
            TaskSummary subject,
            int attempts,
            @Nullable Instant dueAt,
            @Nullable JsonNode result,
            @Nullable String error) {
        this(format, state, turn, cancelledThrough, subject, attempts, dueAt, result, error, false, false);
    }

    public enum State {
        QUEUED,
        SCHEDULED,
        RUNNING,
        DONE,
        DEAD,
        CANCELLED,
        EXPIRED;

        public boolean isFinal() {
            return this != QUEUED && this != SCHEDULED && this != RUNNING;
        }
    }

    /** Which submit of a task's id holds its de-duplication key. */
    public enum KeyHolder {
        NONE,
        THIS_SUBMIT,
        OTHER_SUBMIT,
        /** The submit that the status is of has had the key, and doesn't keep it from this one. */
        RELEASED
    }

    /** What must be known of the task itself. */
    public record TaskSummary(
            String name,
            long token,
            long submittedAt,
            @Nullable Instant expiresAt,
            @Nullable String dedupeKey,
            @Nullable FlowSummary flow,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean debounced) {

        static TaskSummary of(TaskRecord task) {
            return new TaskSummary(
                    task.name(),
                    task.history().token(),
                    task.history().submittedAt(),
                    task.options().expiresAt(),
                    task.options().dedupeKey(),
                    FlowSummary.of(task.flow()),
                    task.flow().debounce() != null);
        }

        boolean outlasts(TaskSummary other) {
            return other.expiresAt != null && (expiresAt == null || expiresAt.isAfter(other.expiresAt));
        }
    }

    /**
     * The status after a submit or a redrive. A submit that repeats the last one's de-duplication key shares its turn,
     * since only one of them will run, unless the last has ended and doesn't hold the key.
     */
    public static TaskStatus submitted(
            @Nullable TaskStatus before, TaskRecord task, KeyHolder holder, QueueSpec queue, long now) {
        TaskSummary subject = TaskSummary.of(task);
        if (before != null && before.isOf(task) && subject.submittedAt() == before.subject.submittedAt()) {
            return before;
        }
        if (before != null && before.isRepeatedBy(task)) {
            if (holder == KeyHolder.OTHER_SUBMIT) {
                return before;
            }
            if (holder == KeyHolder.NONE && !before.stateAt(queue, now).isFinal()) {
                // The id has not expired while either of them may start.
                return before.attempts == 0 && subject.outlasts(before.subject) ? before.takenOverBy(task) : before;
            }
        }
        return new TaskStatus(
                FORMAT,
                State.QUEUED,
                before == null ? 1 : before.turn + 1,
                before == null ? 0 : before.cancelledThrough,
                subject,
                0,
                task.flow().debounce() == null ? task.options().dueAt() : Instant.ofEpochMilli(task.dueAt()),
                null,
                null);
    }

    /** Whether the task is another submit with the same de-duplication key. */
    public boolean isRepeatedBy(TaskRecord task) {
        return !isOf(task)
                && subject.dedupeKey() != null
                && subject.dedupeKey().equals(task.options().dedupeKey());
    }

    private boolean isOf(TaskRecord task) {
        return task.history().token() == subject.token();
    }

    public boolean cancels(TaskRecord task) {
        return task.history().turn() <= cancelledThrough
                || (cancelledAlone && task.history().turn() == turn && isOf(task));
    }

    /** The status that news of this task should change, if any. Of the submits in one turn, it follows the key's holder. */
    public @Nullable TaskStatus toUpdateFor(TaskRecord task, KeyHolder holder) {
        if (task.history().turn() != turn || cancels(task)) {
            return null;
        }
        return isOf(task) ? this : holder == KeyHolder.THIS_SUBMIT ? takenOverBy(task) : null;
    }

    private TaskStatus takenOverBy(TaskRecord task) {
        return new TaskStatus(
                FORMAT, State.QUEUED, turn, cancelledThrough, TaskSummary.of(task), attempts, dueAt, null, null);
    }

    /** Any other news clears the mark. */
    public TaskStatus markedEnding() {
        return state.isFinal()
                ? this
                : new TaskStatus(
                        FORMAT, state, turn, cancelledThrough, subject, attempts, dueAt, result, error, true, false);
    }

    public TaskStatus cancelled() {
        return state.isFinal() || ending
                ? this
                : new TaskStatus(FORMAT, State.CANCELLED, turn, turn, subject, attempts, dueAt, null, error);
    }

    public TaskStatus withSubmitCancelled() {
        return state.isFinal() || ending
                ? this
                : new TaskStatus(
                        FORMAT,
                        State.CANCELLED,
                        turn,
                        cancelledThrough,
                        subject,
                        attempts,
                        dueAt,
                        null,
                        error,
                        false,
                        true);
    }

    /** An end stands: the news may be from a node that has lost the partition, and will send no more. */
    public TaskStatus running(int attempt) {
        return state.isFinal()
                ? this
                : new TaskStatus(FORMAT, State.RUNNING, turn, cancelledThrough, subject, attempt, null, null, error);
    }

    /** Only a success replaces an end, for the same reason. */
    public TaskStatus after(TaskOutcome outcome) {
        if (outcome instanceof TaskOutcome.Done done) {
            return with(State.DONE, null, done.result() == null ? null : Json.parse(done.result()), done.note());
        } else if (state.isFinal()) {
            return this;
        } else if (outcome instanceof TaskOutcome.RetryInPlace retry) {
            return with(State.QUEUED, Instant.ofEpochMilli(retry.until()), null, retry.error());
        } else if (outcome instanceof TaskOutcome.Requeue requeue) {
            return with(
                    State.QUEUED,
                    requeue.task().options().dueAt(),
                    null,
                    requeue.task().history().lastError());
        } else if (outcome instanceof TaskOutcome.Dead dead) {
            return with(State.DEAD, null, null, dead.task().history().lastError());
        }
        TaskOutcome.Dropped dropped = (TaskOutcome.Dropped) outcome;
        return with(dropped.state(), null, null, error == null ? dropped.why() : error);
    }

    private TaskStatus with(
            State next, @Nullable Instant due, @Nullable JsonNode newResult, @Nullable String newError) {
        return new TaskStatus(FORMAT, next, turn, cancelledThrough, subject, attempts, due, newResult, newError);
    }

    /** It never moves back: an earlier submit of the id may still be waiting, and its cancel is kept only here. */
    public Instant keptUntil(Instant now, Duration retention, Optional<Instant> before) {
        Instant due = dueAt != null && dueAt.isAfter(now) ? dueAt : now;
        Instant wanted = due.plus(cancelledThrough == turn ? retention.plus(CANCEL_LIFE) : retention);
        return before.filter(wanted::isBefore).orElse(wanted);
    }

    /** The state as users see it. Time and purges change it before any dispatcher has come to the task. */
    public State stateAt(QueueSpec queue, long now) {
        if (state.isFinal()) {
            return state;
        }
        if (queue.purged(subject.name(), subject.submittedAt())) {
            return State.CANCELLED;
        }
        if (state == State.RUNNING) {
            return state;
        }
        if (subject.expiresAt() != null && subject.expiresAt().toEpochMilli() <= now) {
            return State.EXPIRED;
        }
        return dueAt != null && dueAt.toEpochMilli() > now ? State.SCHEDULED : State.QUEUED;
    }
}
