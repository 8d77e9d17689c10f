package dev.tiffin.tasks.model;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Priority;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a task relates to others. A task that has any of it needs version 2 of the envelope.
 *
 * @param group its tenant. Those with none are in one common group.
 * @param dedupeUntil null leaves it to the node's retention
 * @param parent JSON that says what started it, as its worker gets it
 * @param track its submitter asked for its status to be kept, whatever its queue says
 * @param releasesSeen the {@link DedupeClaim#releases} of its key when it was submitted
 */
public record TaskFlow(
        Priority priority,
        @Nullable String group,
        @Nullable DedupeUntil dedupeUntil,
        @Nullable Debounce debounce,
        @Nullable NextTask then,
        @Nullable NextTask onDead,
        @Nullable String batch,
        byte @Nullable [] parent,
        boolean track,
        long releasesSeen) {
    public static final TaskFlow NONE = new TaskFlow(Priority.NORMAL, null, null, null, null, null, null, null, false);

    /** As a submitter gives it. */
    public TaskFlow(
            Priority priority,
            @Nullable String group,
            @Nullable DedupeUntil dedupeUntil,
            @Nullable Debounce debounce,
            @Nullable NextTask then,
            @Nullable NextTask onDead,
            @Nullable String batch,
            byte @Nullable [] parent,
            boolean track) {
        this(priority, group, dedupeUntil, debounce, then, onDead, batch, parent, track, 0);
    }

    /**
     * A task to submit later.
     *
     * @param delay counts from then
     */
    public record NextTask(String queue, @Nullable Duration delay, TaskRecord task) {
        /** The task as it is submitted at {@code now}. Its delay is rounded up, so that it never starts early. */
        public TaskRecord submitted(long now, long token, byte[] parent, Map<String, String> headers) {
            Instant due = delay == null || delay.isZero()
                    ? task.options().dueAt()
                    : Instant.ofEpochMilli(now + 1).plus(delay);
            return new TaskRecord(
                    task.id(),
                    task.name(),
                    task.key(),
                    headers,
                    task.payload(),
                    task.options().dueAt(due != null && due.toEpochMilli() > now ? due : null),
                    new TaskRecord.History(now, token, 0, 0, null),
                    task.flow().withParent(parent));
        }

        /** This task, and those that may follow it at any depth. */
        public Stream<NextTask> withDescendants() {
            return Stream.concat(Stream.of(this), task.flow().descendants());
        }
    }

    /** The tasks under {@code then} and {@code onDead}, at any depth. */
    public Stream<NextTask> descendants() {
        return Stream.concat(Stream.ofNullable(then), Stream.ofNullable(onDead)).flatMap(NextTask::withDescendants);
    }

    public boolean hasNextTask() {
        return then != null || onDead != null;
    }

    public TaskFlow withParent(byte @Nullable [] newParent) {
        return new TaskFlow(
                priority, group, dedupeUntil, debounce, then, onDead, batch, newParent, track, releasesSeen);
    }

    public TaskFlow withReleasesSeen(long seen) {
        return new TaskFlow(priority, group, dedupeUntil, debounce, then, onDead, batch, parent, track, seen);
    }

    TaskFlow withoutDebounce() {
        return new TaskFlow(priority, group, dedupeUntil, null, then, onDead, batch, parent, track, releasesSeen);
    }

    /** Without the parts that may be large. */
    public TaskFlow withoutChain() {
        return new TaskFlow(priority, group, dedupeUntil, debounce, null, null, batch, null, track, releasesSeen);
    }

    /** Whether the task may start before earlier ones, or after later ones. */
    public boolean hasPriorityOrGroup() {
        return priority != Priority.NORMAL || group != null;
    }

    /** Roughly what it takes in memory, beside a few short texts. */
    int bytes() {
        return (parent == null ? 0 : parent.length) + bytes(then) + bytes(onDead);
    }

    private static int bytes(@Nullable NextTask next) {
        return next == null ? 0 : next.task().weight() << 10;
    }
}
