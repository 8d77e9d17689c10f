package dev.tiffin.imports.model;

/**
 * What is known of some rows beyond their {@link RowCounts}. Each part only grows.
 *
 * @param held rows that were set aside for a namespace's guard, even if they have been written since
 * @param planned what those would do, when they were set aside
 */
public record RowTotals(ImportEffects done, long held, ImportEffects planned) {
    public static final RowTotals NONE = new RowTotals(ImportEffects.NONE, 0, ImportEffects.NONE);

    public RowTotals plus(RowTotals other) {
        return new RowTotals(done.plus(other.done), held + other.held, planned.plus(other.planned));
    }
}
