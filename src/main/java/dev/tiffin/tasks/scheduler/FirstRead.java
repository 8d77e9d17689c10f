package dev.tiffin.tasks.scheduler;

import java.util.HashMap;
import java.util.Map;

/**
 * The first read of a node's first partitions to their ends. A queue that reads ahead starts nothing meanwhile, or the
 * tasks at the front would start before it had seen those that should go first.
 */
final class FirstRead {
    private static final long MAX_MS = 2000;

    private final Map<OffsetTracker, Long> ends = new HashMap<>();
    private long startedAt;

    /** Partitions that come later are left out, since waiting for them would stall the others. */
    void add(OffsetTracker tracker, long end, boolean first, long now) {
        if (first) {
            ends.clear();
            startedAt = now;
        }
        if (first || !ends.isEmpty()) {
            ends.put(tracker, end);
        }
    }

    void remove(OffsetTracker tracker) {
        ends.remove(tracker);
    }

    boolean isUnderWay(long now) {
        if (!ends.isEmpty()) {
            boolean late = Math.abs(now - startedAt) >= MAX_MS;
            ends.entrySet()
                    .removeIf(each ->
                            late || each.getKey().draining() || each.getKey().hasRead(each.getValue()));
        }
        return !ends.isEmpty();
    }
}
