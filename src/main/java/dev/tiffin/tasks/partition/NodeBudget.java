package dev.tiffin.tasks.partition;

import dev.tiffin.tasks.scheduler.NodePressure;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** What all of a node's queues compete for: memory, and the one turn to run a suspect in this JVM. Safe on any thread. */
final class NodeBudget {
    /** About what a backlog or an evicted task takes, with its indexes. */
    private static final int STUCK_ENTRY_BYTES = 288;

    private final long maxBytes;
    private final AtomicLong taskBytes = new AtomicLong();
    private final AtomicLong stuckBytes = new AtomicLong();
    private final AtomicLong laneBytes = new AtomicLong();
    private final AtomicBoolean suspectRunning = new AtomicBoolean();

    NodeBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /**
     * Counts a change in what one queue holds: the weight of its tasks, its keys' backlogs and evicted tasks, and its lanes'
     * backlogs. Each of the three has a bound of its own, so that none crowds out another.
     */
    NodePressure add(long kibibytes, long stuckEntries, long laneKibibytes, boolean olderNodes) {
        long stuck = stuckEntries == 0 ? stuckBytes.get() : stuckBytes.addAndGet(stuckEntries * STUCK_ENTRY_BYTES);
        long lanes = laneKibibytes == 0 ? laneBytes.get() : laneBytes.addAndGet(laneKibibytes << 10);
        return new NodePressure(
                taskBytes.addAndGet(kibibytes << 10) >= maxBytes, stuck >= maxBytes, lanes >= maxBytes, olderNodes);
    }

    boolean tryLockSuspect() {
        return suspectRunning.compareAndSet(false, true);
    }

    void unlockSuspect() {
        suspectRunning.set(false);
    }
}
