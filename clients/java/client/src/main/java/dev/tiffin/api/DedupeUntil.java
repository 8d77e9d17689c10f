package dev.tiffin.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** How long a task's de-duplication key holds. */
public sealed interface DedupeUntil {
    /** Until the task that holds the key starts. */
    DedupeUntil STARTED = Event.STARTED;

    /** Until the task that holds the key has ended. */
    DedupeUntil ENDED = Event.ENDED;

    /** Until this much time has passed. */
    static DedupeUntil after(Duration time) {
        return new Elapsed(time);
    }

    enum Event implements DedupeUntil {
        STARTED,
        ENDED
    }

    record Elapsed(Duration time) implements DedupeUntil {
        public Elapsed {
            requireNonNull(time, "time");
        }
    }
}
