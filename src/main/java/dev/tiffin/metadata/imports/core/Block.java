package dev.tiffin.metadata.imports.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of {@value #ROWS} consecutive rows of a job. Blocks lie at fixed row numbers, whatever batches the rows
 * came in, and a row's first verdict stands. So a row counts once, however often it is sent or delivered.
 *
 * @param marks a character for each row: its verdict's, or a dot
 */
public record Block(String marks, List<Reject> rejects) {
    public static final int ROWS = 500;

    private static final char PENDING = '.';

    public static final Block EMPTY = new Block(String.valueOf(PENDING).repeat(ROWS), List.of());

    public enum Mark {
        WRITTEN,
        UNCHANGED,
        STALE,
        REJECTED;

        char letter() {
            return name().charAt(0);
        }
    }

    public record Verdict(long row, Mark mark, @Nullable Reject reject) {
        public static Verdict of(Reject reject) {
            return new Verdict(reject.row(), Mark.REJECTED, reject);
        }
    }

    /** The number, from 0, of the block that holds this row. */
    public static long of(long row) {
        return (row - 1) / ROWS;
    }

    static int place(long row) {
        return (int) ((row - 1) % ROWS);
    }

    public boolean settled(long row) {
        return marks.charAt(place(row)) != PENDING;
    }

    public Block with(List<Verdict> verdicts) {
        char[] letters = marks.toCharArray();
        List<Reject> all = new ArrayList<>(rejects);
        for (Verdict verdict : verdicts) {
            if (!settled(verdict.row())) {
                letters[place(verdict.row())] = verdict.mark().letter();
                if (verdict.reject() != null) {
                    all.add(verdict.reject());
                }
            }
        }
        all.sort(Comparator.comparingLong(Reject::row));
        return new Block(new String(letters), List.copyOf(all));
    }

    public Counts counts() {
        return new Counts(count(Mark.WRITTEN), count(Mark.UNCHANGED), count(Mark.STALE), count(Mark.REJECTED));
    }

    private long count(Mark mark) {
        return marks.chars().filter(letter -> letter == mark.letter()).count();
    }
}
