package dev.tiffin.metadata.imports.core;

import java.util.Map;
import java.util.TreeMap;

/** Copies of the counts of up to {@value #BLOCKS} blocks, so that a report needn't read the blocks. */
public record Tally(Map<Long, Counts> blocks) {
    public static final Tally EMPTY = new Tally(Map.of());

    private static final int BLOCKS = 128;

    /** Neighbouring blocks are written at the same time, so they are dealt to different tallies. */
    private static final int STRIPES = 16;

    /** The number of the tally that holds this block. */
    public static long of(long block) {
        return block / (BLOCKS * STRIPES) * STRIPES + block % STRIPES;
    }

    /** A block only gains verdicts, so of two copies the larger is the later. */
    public Tally with(long block, Counts counts) {
        if (counts.sum() <= blocks.getOrDefault(block, Counts.ZERO).sum()) {
            return this;
        }
        Map<Long, Counts> more = new TreeMap<>(blocks);
        more.put(block, counts);
        return new Tally(more);
    }

    public Counts sum() {
        return blocks.values().stream().reduce(Counts.ZERO, Counts::plus);
    }
}
