package dev.tiffin.api;

import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/** The status of a tracked task. Tiffin implements this, and may add methods. */
public interface TrackedTask {

    enum State {
        QUEUED,
        SCHEDULED,
        RUNNING,
        DONE,
        DEAD,
        CANCELLED,
        EXPIRED;

        public boolean ended() {
            return this != QUEUED && this != SCHEDULED && this != RUNNING;
        }
    }

    /** Where a next task goes, and under which id. */
    record Next(String queue, String id) {}

    String id();

    String name();

    State state();

    Priority priority();

    Optional<String> group();

    Optional<String> batch();

    /** The task that follows if this one is done. */
    Optional<Next> then();

    /** The task that follows if this one dies. */
    Optional<Next> onDead();

    /** How many attempts have started. */
    int attempts();

    /** When a scheduled task is due. */
    Optional<Instant> runAt();

    Optional<String> error();

    /** The handler's result as JSON text, with its numbers as they were written. */
    Optional<String> resultJson();

    /** The handler's result, mapped to this type. */
    <R> Optional<R> result(Class<R> type);

    /** As {@link #result}, but throws a {@link TiffinException}: 408 if the task has not ended, and 409 if it has no result. */
    default <R> R requireResult(Class<R> type) {
        String state = state().name().toLowerCase(Locale.ROOT);
        if (!state().ended()) {
            throw new TiffinException(408, "task '" + id() + "' is still " + state);
        }
        String why = error().map(error -> ": " + error).orElse(", with no result");
        return result(type).orElseThrow(() -> new TiffinException(409, "task '" + id() + "' ended as " + state + why));
    }
}
