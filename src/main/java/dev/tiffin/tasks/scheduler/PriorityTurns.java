package dev.tiffin.tasks.scheduler;

import dev.tiffin.api.Priority;

/** Decides which priority starts the next task: the highest that waits, apart from a small share for those below it. */
final class PriorityTurns {
    private static final int MAX_HIGH_IN_A_ROW = 19;
    private static final int MAX_AHEAD_OF_LOW = 49;

    /** Starts of high tasks while a lower one waited, since a lower one last started. */
    private int highInARow;

    private int aheadOfLow;

    /** Each argument says whether a task of that priority waits, and one must. */
    Priority next(boolean high, boolean normal, boolean low) {
        if (high && (highInARow < MAX_HIGH_IN_A_ROW || !(normal || low))) {
            return Priority.HIGH;
        }
        return low && (aheadOfLow >= MAX_AHEAD_OF_LOW || !normal) ? Priority.LOW : Priority.NORMAL;
    }

    void started(Priority priority, boolean normalWaits, boolean lowWaits) {
        highInARow = priority != Priority.HIGH
                ? 0
                : Math.min(MAX_HIGH_IN_A_ROW, highInARow + (normalWaits || lowWaits ? 1 : 0));
        aheadOfLow = priority == Priority.LOW ? 0 : Math.min(MAX_AHEAD_OF_LOW, aheadOfLow + (lowWaits ? 1 : 0));
    }
}
