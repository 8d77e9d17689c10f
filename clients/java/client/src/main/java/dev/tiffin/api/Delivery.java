package dev.tiffin.api;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** One attempt at a task, as its handler sees it. Tiffin implements this, and may add methods. */
public interface Delivery<T> {

    String id();

    TaskType<T> type();

    T payload();

    Optional<String> key();

    Map<String, String> headers();

    default Priority priority() {
        return Priority.NORMAL;
    }

    default Optional<String> group() {
        return Optional.empty();
    }

    /** What started the task, if it is a {@code then}, an {@code on_dead} or a batch's callback. */
    default Optional<TaskParent> parent() {
        return Optional.empty();
    }

    /** Counts from 1. */
    int attempt();

    /** If the attempt with this number fails, the task is a dead letter. It is the largest int if that isn't known. */
    default int maxAttempts() {
        return Integer.MAX_VALUE;
    }

    /** When this attempt times out, unless it is extended. A later answer is ignored. */
    Instant deadline();

    /** Shows that the handler is alive: the deadline becomes now plus the task's time-out. */
    void extend();

    /** Whether the task timed out or was cancelled, so that the handler should give up. */
    boolean stopRequested();
}
