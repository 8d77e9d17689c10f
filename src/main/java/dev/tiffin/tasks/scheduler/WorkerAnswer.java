package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.model.TaskRecord;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a worker says of an attempt. {@code result} is JSON. */
public record WorkerAnswer(
        WorkerAttempt attempt,
        Kind kind,
        byte @Nullable [] result,
        @Nullable String error,
        @Nullable Duration delay) {

    public enum Kind {
        DONE,
        RETRY,
        FAIL,
        RELEASE,
        EXTEND,

        /** Extends, and says that the task must not run again if this attempt is lost. */
        STARTED;

        private final String label = name().toLowerCase(Locale.ROOT);

        public boolean ends() {
            return this != EXTEND && this != STARTED;
        }

        String label() {
            return label;
        }
    }

    public WorkerAnswer {
        error = error == null ? null : TaskRecord.truncateError(error);
    }

    public static WorkerAnswer of(WorkerAttempt attempt, Kind kind, @Nullable String error) {
        return of(attempt, kind, error, null);
    }

    public static WorkerAnswer of(WorkerAttempt attempt, Kind kind, @Nullable String error, @Nullable Duration delay) {
        return new WorkerAnswer(attempt, kind, null, error, delay);
    }

    /** A result is kept only if the task is tracked or has a {@code then}. {@code result} may throw, and is asked only then. */
    public static WorkerAnswer done(WorkerAttempt attempt, Supplier<byte[]> result) {
        return new WorkerAnswer(attempt, Kind.DONE, attempt.task().keepsResult() ? result.get() : null, null, null);
    }

    /** With no delay, the queue's backoff applies. */
    public static WorkerAnswer retry(WorkerAttempt attempt, String error, @Nullable Duration delay) {
        return of(attempt, Kind.RETRY, error, delay);
    }
}
