package dev.tiffin.api;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** A task that a {@link TaskQuery} found. Tiffin implements this, and may add methods. */
public interface WaitingTask {

    String queue();

    String id();

    /** Tells this task from others with its id. */
    String ref();

    String name();

    /** {@code QUEUED} or {@code SCHEDULED}. */
    TrackedTask.State state();

    Optional<String> key();

    Priority priority();

    Optional<String> group();

    Optional<String> batch();

    Map<String, String> headers();

    /** How many attempts have failed. */
    int attempts();

    Optional<String> error();

    /** When it is due, or became due. */
    Instant runAt();

    Instant submittedAt();

    Optional<Instant> expiresAt();

    /** The payload as JSON text. It is empty if the payload is binary. */
    Optional<String> payloadJson();

    /** The payload, as a handler of this type would get it. Throws {@link IllegalArgumentException} if it doesn't fit. */
    <T> T payload(TaskType<T> type);
}
