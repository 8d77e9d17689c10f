package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.caps.GroupStart;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The starts that wait to be written to the owner's log, at most one for each group. It belongs to the scheduler's thread. */
public final class UnrecordedStarts {
    /** About 280 KB in a record. */
    private static final int MAX_BATCH = 20_000;

    /** A start, and the attempt that is held back until it is written. */
    public record UnrecordedStart(
            GroupStart start, @Nullable Attempt waiting) {}

    private final Map<Long, UnrecordedStart> byGroup = new LinkedHashMap<>();

    /** A group has one attempt at a time that is not yet delivered, so the one that this replaces no longer waits. */
    void add(GroupStart start, @Nullable Attempt waiting) {
        byGroup.put(start.group(), new UnrecordedStart(start, waiting));
    }

    void clear() {
        byGroup.clear();
    }

    public boolean isEmpty() {
        return byGroup.isEmpty();
    }

    /** The oldest. They stay until they are removed. */
    public List<UnrecordedStart> nextBatch() {
        return byGroup.values().stream().limit(MAX_BATCH).toList();
    }

    /** Returns false if it is gone already. */
    public boolean remove(UnrecordedStart written) {
        return byGroup.remove(written.start().group(), written);
    }
}
