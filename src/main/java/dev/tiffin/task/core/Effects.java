package dev.tiffin.task.core;

import java.util.Map;

/** What the scheduler needs done. Each call returns at once, and its answer comes later as another event. */
public interface Effects {

    /** Ask the store whether a tracked or de-duplicated task may start; then {@link Scheduler#cleared} or {@code refused}. */
    void check(Attempt attempt);

    /** Commit the ledger; then {@link Scheduler#cleared}. */
    void record(Attempt attempt, Ledger ledger);

    /** Returns true if the step needs nothing stored. Otherwise store it; then {@link Scheduler#stepped}. */
    boolean step(Slot slot, Step step);

    /** Reserve permits for a name or for the whole queue; then {@link Scheduler#granted}. */
    void reserve(String name, double rate);

    /** The attempt is about to reach its worker. Returns the headers that go with it. */
    default Map<String, String> delivering(Attempt attempt) {
        return attempt.task().headers();
    }

    /** An attempt that reached its worker is over. {@code how} is an answer's kind, "timeout", "lost" or "stopped". */
    void ended(Attempt attempt, String how, long startedAt, long now);

    /** The one place on the node for a suspect to run in its JVM. Returns whether it was free, and is now taken. */
    boolean enterQuarantine();

    void leaveQuarantine();
}
