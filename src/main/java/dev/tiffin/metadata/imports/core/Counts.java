package dev.tiffin.metadata.imports.core;

import com.fasterxml.jackson.annotation.JsonFormat;

/** How many rows came to each end. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
public record Counts(long written, long unchanged, long stale, long rejected) {
    public static final Counts ZERO = new Counts(0, 0, 0, 0);

    public Counts plus(Counts other) {
        return new Counts(
                written + other.written, unchanged + other.unchanged, stale + other.stale, rejected + other.rejected);
    }

    public long sum() {
        return written + unchanged + stale + rejected;
    }
}
