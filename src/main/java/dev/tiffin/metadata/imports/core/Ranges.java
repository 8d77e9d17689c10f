package dev.tiffin.metadata.imports.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A set of row numbers, as sorted runs that neither touch nor overlap. */
public record Ranges(List<Run> runs) {
    public static final Ranges NONE = new Ranges(List.of());

    /** Both ends are included. */
    public record Run(long first, long last) {}

    public Ranges with(long first, int count) {
        if (count == 0) {
            return this;
        }
        Run joined = new Run(first, first + count - 1);
        List<Run> merged = new ArrayList<>();
        for (Run run : runs) {
            if (run.last + 1 < joined.first || joined.last + 1 < run.first) {
                merged.add(run);
            } else {
                joined = new Run(Math.min(run.first, joined.first), Math.max(run.last, joined.last));
            }
        }
        merged.add(joined);
        merged.sort(Comparator.comparingLong(Run::first));
        return new Ranges(List.copyOf(merged));
    }

    long count() {
        return runs.stream().mapToLong(run -> run.last - run.first + 1).sum();
    }

    long highest() {
        return runs.isEmpty() ? 0 : runs.get(runs.size() - 1).last;
    }

    long firstMissing() {
        return runs.isEmpty() || runs.get(0).first > 1 ? 1 : runs.get(0).last + 1;
    }
}
