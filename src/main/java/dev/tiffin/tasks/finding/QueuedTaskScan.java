package dev.tiffin.tasks.finding;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.tasks.finding.WaitingTaskLog.QueueSpan;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One page's read of a queue's own partitions, one after another. Threads use it one after another. */
final class QueuedTaskScan {
    private final PageCollector page;
    private final Deque<QueueSpan> unread = new ArrayDeque<>();

    // Both are of the first unread span.
    private long position;
    private @Nullable UnfinishedRecords unfinished;

    QueuedTaskScan(PageCollector page) {
        this.page = page;
    }

    Future<SearchProgress> run(List<QueueSpan> spans, SearchCursor cursor) {
        long place = cursor.positions().keySet().stream().findAny().orElse(Long.MIN_VALUE);
        spans.stream()
                .filter(span -> span.place() >= place && start(span, cursor) < span.end())
                .sorted(Comparator.comparingLong(QueueSpan::place))
                .forEach(unread::add);
        position = unread.isEmpty() ? 0 : start(unread.element(), cursor);
        return Futures.repeat(this::readOn)
                .map(stopped -> unread.isEmpty()
                        ? new SearchProgress(cursor, true)
                        : new SearchProgress(cursor.at(Map.of(unread.element().place(), position)), false));
    }

    private static long start(QueueSpan span, SearchCursor cursor) {
        return Math.max(span.first(), cursor.positions().getOrDefault(span.place(), 0L));
    }

    private Future<Boolean> readOn() {
        QueueSpan span = unread.peek();
        if (span == null || !page.mayRead()) {
            return Future.succeededFuture(false);
        }
        Future<UnfinishedRecords> known = unfinished != null
                ? Future.succeededFuture(unfinished)
                : span.checkpoint().map(checkpoint -> new UnfinishedRecords(span, checkpoint));
        return known.compose(records -> {
                    unfinished = records;
                    return scan(span, records);
                })
                .map(next -> {
                    position = next;
                    if (position >= span.end()) {
                        unread.remove();
                        unfinished = null;
                        position = unread.isEmpty() ? 0 : unread.element().first();
                    }
                    return true;
                });
    }

    private Future<Long> scan(QueueSpan span, UnfinishedRecords records) {
        long from = records.firstCandidate(position);
        if (from >= span.end()) {
            return Future.succeededFuture(span.end());
        }
        return span.scan(from, (offset, storedAt, task) -> {
            if (task != null) {
                records.find(offset, task).ifPresent(page::offer);
            }
            return page.hasRoom() && !records.isLongGapAt(offset + 1);
        });
    }
}
