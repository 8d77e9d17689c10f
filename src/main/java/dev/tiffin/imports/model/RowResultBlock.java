package dev.tiffin.imports.model;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What became of {@value #ROWS} consecutive rows of a job. Blocks lie at fixed row numbers, whatever batches the rows
 * came in, and a row's first result stands. So a row counts once, however often it is sent or delivered.
 *
 * @param marks a character for each row: the first letter of its status, or a dot while it has none
 * @param revision how often results were added
 * @param uncounted what the last revisions added, until the {@link BlockCounts} are known to have it
 */
public record RowResultBlock(String marks, List<RejectedRow> rejects, int revision, List<RowTotals> uncounted) {
    public static final int ROWS = 500;
    private static final char PENDING = '.';
    public static final RowResultBlock EMPTY =
            new RowResultBlock(String.valueOf(PENDING).repeat(ROWS), List.of(), 0, List.of());

    public RowResultBlock {
        // The first release stores none.
        uncounted = requireNonNullElse(uncounted, List.of());
    }

    public enum RowStatus {
        WRITTEN,
        UNCHANGED,
        STALE,
        REJECTED,
        /** Set aside for a guard. It alone gives way to a later result. */
        HELD;

        char letter() {
            return name().charAt(0);
        }
    }

    public record RowResult(
            long row, RowStatus status, @Nullable RejectedRow reject, ImportEffects effects) {
        public static RowResult of(RejectedRow reject) {
            return new RowResult(reject.row(), RowStatus.REJECTED, reject, ImportEffects.NONE);
        }

        public static RowResult of(long row, RowStatus status) {
            return new RowResult(row, status, null, ImportEffects.NONE);
        }
    }

    /** The number, from 0, of the block that holds this row. */
    public static long numberOf(long row) {
        return (row - 1) / ROWS;
    }

    public static long firstRowOf(long block) {
        return block * ROWS + 1;
    }

    static int indexOf(long row) {
        return (int) ((row - 1) % ROWS);
    }

    public boolean hasResult(long row) {
        return marks.charAt(indexOf(row)) != PENDING;
    }

    public boolean is(long row, RowStatus status) {
        return marks.charAt(indexOf(row)) == status.letter();
    }

    /** {@code counted} is a revision that the counts have. */
    public RowResultBlock with(List<RowResult> results, int counted) {
        List<RowResult> added = results.stream()
                .filter(result ->
                        !hasResult(result.row) || (is(result.row, RowStatus.HELD) && result.status != RowStatus.HELD))
                .toList();
        if (added.isEmpty()) {
            return this;
        }
        char[] letters = marks.toCharArray();
        added.forEach(result -> letters[indexOf(result.row)] = result.status.letter());
        List<RejectedRow> all = Stream.concat(
                        rejects.stream(), added.stream().flatMap(result -> Stream.ofNullable(result.reject)))
                .sorted(Comparator.comparingLong(RejectedRow::row))
                .toList();
        List<RowTotals> totals = new ArrayList<>(addedSince(counted));
        totals.add(totalsOf(added));
        return new RowResultBlock(new String(letters), all, revision + 1, totals);
    }

    private static RowTotals totalsOf(List<RowResult> results) {
        List<ImportEffects> done = new ArrayList<>();
        List<ImportEffects> planned = new ArrayList<>();
        results.forEach(result -> (result.status == RowStatus.HELD ? planned : done).add(result.effects));
        return new RowTotals(ImportEffects.sum(done), planned.size(), ImportEffects.sum(planned));
    }

    List<RowTotals> addedSince(int counted) {
        int count = Math.max(0, Math.min(uncounted.size(), revision - counted));
        return uncounted.subList(uncounted.size() - count, uncounted.size());
    }

    public RowCounts counts() {
        return new RowCounts(
                count(RowStatus.WRITTEN),
                count(RowStatus.UNCHANGED),
                count(RowStatus.STALE),
                count(RowStatus.REJECTED));
    }

    private long count(RowStatus status) {
        return marks.chars().filter(letter -> letter == status.letter()).count();
    }
}
