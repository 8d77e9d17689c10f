package dev.tiffin.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A handler's answer to a delivery. */
public final class Outcome {

    public enum Kind {
        DONE,
        RETRY,
        FAIL,
        RELEASE
    }

    private static final Outcome DONE = new Outcome(Kind.DONE, null, null, null);

    private final Kind kind;
    private final @Nullable Object result;
    private final @Nullable String error;
    private final @Nullable Duration delay;

    private Outcome(Kind kind, @Nullable Object result, @Nullable String error, @Nullable Duration delay) {
        if (delay != null && delay.isNegative()) {
            throw new IllegalArgumentException("the delay is negative: " + delay);
        }
        this.kind = kind;
        this.result = result;
        this.error = error;
        this.delay = delay;
    }

    public static Outcome done() {
        return DONE;
    }

    /** Done, with a result that is kept as JSON if the task is tracked or has a {@code then}. */
    public static Outcome done(Object result) {
        return new Outcome(Kind.DONE, requireNonNull(result), null, null);
    }

    /** The attempt failed. The task runs again after the queue's backoff, if it has attempts left. */
    public static Outcome retry(String error) {
        return new Outcome(Kind.RETRY, null, requireNonNull(error), null);
    }

    /** As {@link #retry(String)}, with this delay in place of the backoff. */
    public static Outcome retry(String error, Duration delay) {
        return new Outcome(Kind.RETRY, null, requireNonNull(error), requireNonNull(delay));
    }

    /** The task can never succeed: it becomes a dead letter at once. */
    public static Outcome fail(String error) {
        return new Outcome(Kind.FAIL, null, requireNonNull(error), null);
    }

    /** Hands the task back at no cost in attempts. It is delivered again after the delay. */
    public static Outcome release(Duration delay) {
        return new Outcome(Kind.RELEASE, null, null, requireNonNull(delay));
    }

    public Kind kind() {
        return kind;
    }

    public Optional<Object> result() {
        return Optional.ofNullable(result);
    }

    public Optional<String> error() {
        return Optional.ofNullable(error);
    }

    public Optional<Duration> delay() {
        return Optional.ofNullable(delay);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Outcome that
                && kind == that.kind
                && Objects.deepEquals(result, that.result)
                && Objects.equals(error, that.error)
                && Objects.equals(delay, that.delay);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {kind, result, error, delay});
    }

    @Override
    public String toString() {
        Object detail = error == null ? result : error;
        return kind + (delay == null ? "" : " after " + delay) + (detail == null ? "" : ": " + detail);
    }
}
