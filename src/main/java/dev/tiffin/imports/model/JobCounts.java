package dev.tiffin.imports.model;

/** The sums over all the blocks of a job's rows, or of its deletes. */
public record JobCounts(RowCounts rows, RowTotals totals) {
    public static final JobCounts ZERO = new JobCounts(RowCounts.ZERO, RowTotals.NONE);

    public JobCounts plus(JobCounts other) {
        return new JobCounts(rows.plus(other.rows), totals.plus(other.totals));
    }

    /** The rows that have a result or are set aside. It is too high once some of those have been written. */
    public long seen() {
        return rows.sum() + totals.held();
    }
}
