package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.model.FetchedTask;
import java.util.List;

/** Every record of a partition from {@code from} up to {@code to}, read again for the tasks that aren't in memory. */
record CatchUpRead(long from, long to, List<FetchedTask> records, long now) {
    /** Without the records from this offset on. */
    CatchUpRead below(long limit) {
        return to <= limit
                ? this
                : new CatchUpRead(
                        from,
                        limit,
                        records.stream()
                                .filter(record -> record.offset() < limit)
                                .toList(),
                        now);
    }

    /** Whether some of its records have been deleted. */
    boolean hasGap() {
        return records.size() < to - from;
    }
}
