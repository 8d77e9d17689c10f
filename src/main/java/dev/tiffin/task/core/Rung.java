package dev.tiffin.task.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.TreeSet;

/** The records of one relayed partition that have been read but not yet passed on. */
public final class Rung<T> {
    private static final int MAX_BATCH = 1000;
    private static final int MAX_BATCH_WEIGHT = 2048;
    private static final int MAX_WEIGHT = 4096;

    /** {@code order} settles a tie between two that leave at one time. */
    public record Entry<T>(long offset, long leavesAt, long order, int weight, T value) {}

    private final boolean sorted;
    private final PriorityQueue<Entry<T>> waiting;
    /** Apart from the others, so that one queue's failure doesn't stop the rung. */
    private final PriorityQueue<Entry<T>> retrying = new PriorityQueue<>(
            Comparator.<Entry<T>>comparingLong(Entry::leavesAt).thenComparingLong(Entry::order));

    private final NavigableSet<Long> unfinished = new TreeSet<>();
    private long frontier = -1;
    private int weight;

    /** A sorted rung releases by time, and so must be read ahead. Any other releases in the order of its offsets. */
    public Rung(boolean sorted) {
        this.sorted = sorted;
        Comparator<Entry<T>> byOffset = Comparator.comparingLong(Entry::offset);
        this.waiting = new PriorityQueue<>(
                sorted
                        ? Comparator.<Entry<T>>comparingLong(Entry::leavesAt)
                                .thenComparingLong(Entry::order)
                                .thenComparing(byOffset)
                        : byOffset);
    }

    public void add(Entry<T> entry) {
        waiting.add(entry);
        unfinished.add(entry.offset());
        frontier = entry.offset() + 1;
        weight += entry.weight();
    }

    /** When the next one leaves. */
    public long nextAt() {
        return Math.min(headAt(waiting), headAt(retrying));
    }

    private long headAt(PriorityQueue<Entry<T>> line) {
        return line.isEmpty() ? Long.MAX_VALUE : line.element().leavesAt();
    }

    /** Takes a batch of those that leave by this time. It ends with {@link #passed} or {@link #failed}. */
    public List<Entry<T>> take(long time) {
        List<Entry<T>> batch = new ArrayList<>();
        int batchWeight = 0;
        while (nextAt() <= time && batch.size() < MAX_BATCH && batchWeight < MAX_BATCH_WEIGHT) {
            Entry<T> next = (headAt(retrying) <= headAt(waiting) ? retrying : waiting).remove();
            batchWeight += next.weight();
            batch.add(next);
        }
        return batch;
    }

    public void passed(List<Entry<T>> batch) {
        for (Entry<T> entry : batch) {
            unfinished.remove(entry.offset());
            weight -= entry.weight();
        }
    }

    /** They wait again, until this time. */
    public void failed(List<Entry<T>> batch, long retryAt) {
        batch.forEach(entry ->
                retrying.add(new Entry<>(entry.offset(), retryAt, entry.order(), entry.weight(), entry.value())));
    }

    public boolean wantsRecords(long time) {
        return weight < MAX_WEIGHT && (sorted || waiting.isEmpty() || headAt(waiting) <= time);
    }

    /** The lowest offset that hasn't been passed on, once anything has been read. */
    public OptionalLong commit() {
        return frontier < 0
                ? OptionalLong.empty()
                : OptionalLong.of(unfinished.isEmpty() ? frontier : unfinished.first());
    }

    /** Whether a commit now would make the next owner pass something on again. */
    public boolean hasGaps() {
        return !unfinished.isEmpty() && frontier - unfinished.first() > unfinished.size();
    }
}
