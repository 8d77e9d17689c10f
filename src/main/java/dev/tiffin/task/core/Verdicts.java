package dev.tiffin.task.core;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.wire.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The rules for what follows an attempt. Each also updates the slot's count of failures and crashes. */
final class Verdicts {
    /** A task that has been in this many crashes in a row runs apart from others like it. */
    static final int APART = 2;

    /** At this many, its worker also gets nothing else for a while. A commit has two bits for the count. */
    static final int ALONE = 3;

    /** An unkeyed task that is released for longer than this makes room for others. */
    private static final long MAX_RELEASE_IN_PLACE_MS = 30_000;

    private final RandomGenerator random;

    Verdicts(RandomGenerator random) {
        this.random = random;
    }

    Step answered(Slot slot, Answer answer, QueueSpec queue, long now) {
        slot.crashes = 0;
        return switch (answer.kind()) {
            case DONE -> new Step.Done(answer.result(), answer.error());
            case RETRY ->
                failed(
                        slot,
                        requireNonNullElse(answer.error(), "the worker asked for a retry"),
                        answer.delay(),
                        queue,
                        now);
            case FAIL -> {
                slot.failures++;
                yield buried(slot, requireNonNullElse(answer.error(), "the worker failed it"));
            }
            case RELEASE, EXTEND, STARTED -> {
                long delay = answer.delay() == null ? 0 : answer.delay().toMillis();
                yield again(slot, now + delay, delay <= MAX_RELEASE_IN_PLACE_MS);
            }
        };
    }

    Step timedOut(Attempt attempt, QueueSpec queue, long now) {
        attempt.slot.crashes = 0;
        String error = "timed out after " + Durations.format(attempt.timeout());
        return attempt.once ? spent(attempt.slot, error) : failed(attempt.slot, error, null, queue, now);
    }

    /** Its worker will never answer. That is a {@code crash} unless the worker had detached. */
    Step lost(Attempt attempt, boolean crash, boolean alone, QueueSpec queue, long now) {
        Slot slot = attempt.slot;
        String error = "its worker went away while it ran";
        if (attempt.once) {
            return spent(slot, error);
        }
        return crash ? crashed(slot, alone, error, queue, now) : new Step.Wait(now, slot.lastError);
    }

    /** For a task that an operator has failed. */
    static Step condemned(Slot slot) {
        slot.failures += slot.state == Slot.State.RUNNING ? 1 : 0;
        String before = slot.lastError == null ? "" : "; its last error: " + slot.lastError;
        return buried(slot, TaskRecord.cut("an operator failed it" + before));
    }

    private Step failed(Slot slot, String error, @Nullable Duration delay, QueueSpec queue, long now) {
        slot.failures++;
        slot.lastError = error;
        if (slot.failures >= queue.maxAttemptsOf(slot.task)) {
            return buried(slot, error);
        }
        long wait = delay != null ? delay.toMillis() : queue.backoff().millisAfter(slot.failures, random.nextDouble());
        return again(slot, now + wait, wait == 0);
    }

    /**
     * A crash is charged to a task only when the evidence points at it: it has crashed before and had the worker to
     * itself, or it ran apart from the other suspects. A charge on the weakest evidence is never its last attempt.
     */
    Step crashed(Slot slot, boolean alone, String error, QueueSpec queue, long now) {
        boolean last = slot.failures + 1 >= queue.maxAttemptsOf(slot.task);
        boolean charged = (slot.crashes > 0 && alone) || slot.crashes >= ALONE || (slot.crashes == APART && !last);
        slot.crashes = Math.min(ALONE, slot.crashes + 1);
        slot.lastError = error;
        slot.failures += charged ? 1 : 0;
        // It stays in place, where the commit remembers its crashes.
        return charged && last ? buried(slot, error) : new Step.Wait(now, error);
    }

    /** For an attempt that was lost after its worker said that it must not run again. */
    private static Step spent(Slot slot, String error) {
        slot.failures++;
        return buried(slot, error + ", and it must not run twice");
    }

    private static Step buried(Slot slot, String error) {
        return new Step.Bury(slot.task.after(slot.failures, error, null));
    }

    /** The step for a task that must not run at all, if it is one. */
    static @Nullable Step barred(Slot slot, QueueSpec queue, long now) {
        if (slot.task.unreadable()) {
            return buried(slot, requireNonNullElse(slot.lastError, "the record is not a task"));
        }
        return queue.purged(slot.task) ? Step.Drop.PURGED : slot.task.expiredAt(now) ? Step.Drop.EXPIRED : null;
    }

    private static Step again(Slot slot, long dueAt, boolean inPlace) {
        if (slot.task.expiredAt(dueAt)) {
            return Step.Drop.EXPIRED;
        }
        return inPlace || slot.task.key() != null
                ? new Step.Wait(dueAt, slot.lastError)
                : new Step.Requeue(slot.task.after(slot.failures, slot.lastError, Instant.ofEpochMilli(dueAt)));
    }
}
