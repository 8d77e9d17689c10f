package dev.tiffin.tasks.finding;

import java.util.Locale;

/** Where a task waits. */
public enum WaitingState {
    /** In its queue's topic. */
    QUEUED,
    /** In a topic that delayed tasks share. */
    SCHEDULED;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
