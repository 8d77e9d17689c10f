package dev.tiffin.tasks.scheduler;

/** What became of a ready task that was offered. */
enum StartResult {
    STARTED,
    /** It has ended, or waits somewhere else. That costs its group no turn. */
    SET_ASIDE,
    /** No task with its name can start now. */
    NAME_WAITS,
    /** No task of its group may start now. */
    GROUP_WAITS
}
