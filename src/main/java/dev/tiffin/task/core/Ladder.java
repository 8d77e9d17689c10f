package dev.tiffin.task.core;

/**
 * Where a delayed task waits. Every task on one rung waits equally long, so each rung is a plain queue whose head is due
 * first. A task takes the highest rung that doesn't overshoot, and steps down until rung 0, the only one that is sorted
 * in memory, releases it on time.
 */
public final class Ladder {
    /** Rung 0, then waits of 1 s, 4 s, 16 s and so on up to 12 days. A longer delay takes the top rung again. */
    public static final int RUNGS = 12;

    /** A task aims to reach rung 0 this early, so that the time that each step takes doesn't make it late. */
    static final long MARGIN_MS = 500;

    private Ladder() {}

    public static long waitOn(int rung) {
        return rung == 0 ? 0 : 1000L << (2 * (rung - 1));
    }

    public static int rungFor(long dueAt, long now) {
        int rung = RUNGS - 1;
        while (rung > 0 && waitOn(rung) > dueAt - now - MARGIN_MS) {
            rung--;
        }
        return rung;
    }

    /** When a task that stepped onto a rung at {@code since} leaves it. */
    public static long leavesAt(int rung, long since, long dueAt) {
        return rung == 0 ? dueAt : Math.min(since + waitOn(rung), dueAt - MARGIN_MS);
    }
}
