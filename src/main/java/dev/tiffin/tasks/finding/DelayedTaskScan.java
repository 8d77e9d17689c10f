package dev.tiffin.tasks.finding;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.tasks.finding.WaitingTaskLog.DelayedSpan;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One page's read of the delayed tasks. A task may move to the end of any partition between two pages, so the cursor keeps a
 * position in each, and the search is complete only when one page has reached the end of them all. Threads use it one after
 * another.
 */
final class DelayedTaskScan {
    /** By how much a record may have been stored earlier than one before it, through slow writes and clocks that disagree. */
    private static final long DISORDER_MS = 300_000;

    private final PageCollector page;
    private final long dueBefore;
    private final Map<Long, Long> positions = new HashMap<>();
    private final Deque<DelayedSpan> unread = new ArrayDeque<>();

    /** Records were deleted before they were read, so their tasks now lie past the ends that this page knows. */
    private boolean overtaken;

    private boolean restIsDueLater;
    private long expected;

    DelayedTaskScan(PageCollector page, @Nullable Instant dueBefore) {
        this.page = page;
        this.dueBefore = dueBefore == null ? Long.MAX_VALUE : dueBefore.toEpochMilli();
    }

    Future<SearchProgress> run(List<DelayedSpan> spans, SearchCursor cursor) {
        // The longest waits come first: their tasks stay put, so a page that reads them is never wasted.
        Comparator<DelayedSpan> longestFirst =
                Comparator.comparingLong(DelayedSpan::minWaitMillis).reversed();
        for (DelayedSpan span : spans.stream().sorted(longestFirst).toList()) {
            long position = cursor.positions().getOrDefault(span.place(), 0L);
            if (position > span.first()) {
                positions.put(span.place(), position);
            }
            if (position(span) < span.end()) {
                unread.add(span);
            }
        }
        return Futures.repeat(this::readOn)
                .map(stopped -> new SearchProgress(cursor.at(positions), unread.isEmpty() && !overtaken));
    }

    private long position(DelayedSpan span) {
        return positions.getOrDefault(span.place(), span.first());
    }

    private Future<Boolean> readOn() {
        DelayedSpan span = unread.peek();
        if (span == null || !page.mayRead()) {
            return Future.succeededFuture(false);
        }
        expected = position(span);
        restIsDueLater = false;
        return span.scan(expected, (offset, storedAt, task) -> visit(span, offset, storedAt, task))
                .map(next -> {
                    overtaken |= next != expected;
                    positions.put(span.place(), restIsDueLater ? span.end() : next);
                    if (position(span) >= span.end()) {
                        unread.remove();
                    }
                    return true;
                });
    }

    private boolean visit(DelayedSpan span, long offset, long storedAt, @Nullable TaskRecord task) {
        overtaken |= offset != expected;
        expected = offset + 1;
        if (task != null) {
            page.offer(FoundTask.delayed(task, TaskRef.of(task, span.place(), offset)));
        }
        restIsDueLater = span.minWaitMillis() > 0 && storedAt - DISORDER_MS + span.minWaitMillis() >= dueBefore;
        return !restIsDueLater && page.hasRoom();
    }
}
