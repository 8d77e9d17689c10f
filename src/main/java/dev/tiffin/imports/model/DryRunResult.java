package dev.tiffin.imports.model;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one batch would do.
 *
 * @param reason why a real job of just these rows would be held, if it would
 */
public record DryRunResult(
        int rows,
        List<RejectedRow> rejects,
        long unchanged,
        long stale,
        @JsonUnwrapped ImportEffects effects,
        @Nullable String reason) {
    public static DryRunResult of(List<RowResultBlock.RowResult> results) {
        return new DryRunResult(
                results.size(),
                results.stream()
                        .flatMap(result -> Stream.ofNullable(result.reject()))
                        .sorted(Comparator.comparingLong(RejectedRow::row))
                        .toList(),
                count(results, RowResultBlock.RowStatus.UNCHANGED),
                count(results, RowResultBlock.RowStatus.STALE),
                ImportEffects.sum(
                        results.stream().map(RowResultBlock.RowResult::effects).toList()),
                null);
    }

    private static long count(List<RowResultBlock.RowResult> results, RowResultBlock.RowStatus status) {
        return results.stream().filter(result -> result.status() == status).count();
    }

    /** With the documents that a snapshot would delete for being absent. */
    public DryRunResult asWholeJob(long absent, @Nullable String holdReason) {
        return new DryRunResult(
                rows,
                rejects,
                unchanged,
                stale,
                effects.plus(new ImportEffects(0, 0, absent, 0, Map.of())),
                holdReason);
    }
}
