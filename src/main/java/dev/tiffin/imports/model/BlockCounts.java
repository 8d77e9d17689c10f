package dev.tiffin.imports.model;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/**
 * Copies of the counts of up to {@value #BLOCKS} blocks, so that a report needn't read the blocks.
 *
 * @param revisions for each block, the revision up to which {@code totals} has it
 */
public record BlockCounts(Map<Long, RowCounts> blocks, Map<Long, Integer> revisions, RowTotals totals) {
    public static final BlockCounts EMPTY = new BlockCounts(Map.of(), Map.of(), RowTotals.NONE);
    private static final int BLOCKS = 128;

    /** Neighbouring blocks are written at the same time, so their counts go to different items. */
    private static final int STRIPES = 16;

    public BlockCounts {
        // The first release stores neither.
        revisions = requireNonNullElse(revisions, Map.of());
        totals = requireNonNullElse(totals, RowTotals.NONE);
    }

    /** The number of the item that holds the counts of this block. */
    public static long numberOf(long block) {
        return block / (BLOCKS * STRIPES) * STRIPES + block % STRIPES;
    }

    public int revisionOf(long block) {
        return revisions.getOrDefault(block, 0);
    }

    /** A block only gains results, so of two copies the larger is the later. */
    public BlockCounts with(long number, RowResultBlock block) {
        Map<Long, RowCounts> counts = new TreeMap<>(blocks);
        counts.merge(number, block.counts(), BinaryOperator.maxBy(Comparator.comparingLong(RowCounts::sum)));
        Map<Long, Integer> counted = new TreeMap<>(revisions);
        counted.merge(number, block.revision(), Math::max);
        return new BlockCounts(
                counts, counted, block.addedSince(revisionOf(number)).stream().reduce(totals, RowTotals::plus));
    }

    public JobCounts sum() {
        return new JobCounts(blocks.values().stream().reduce(RowCounts.ZERO, RowCounts::plus), totals);
    }
}
