package dev.tiffin.metadata.core;

import java.time.Instant;
import java.util.Comparator;

/** A write's place in its document's order. A direct write has no job and no row. */
public record Stamp(Instant at, String job, long row) implements Comparable<Stamp> {
    static final Stamp NEVER = new Stamp(Instant.MIN, "", 0);

    private static final Comparator<Stamp> ORDER =
            Comparator.comparing(Stamp::at).thenComparing(Stamp::job).thenComparingLong(Stamp::row);

    /** The stamp of a direct write, which follows this one even if the writer's clock is behind. */
    Stamp next(Instant now) {
        return new Stamp(now.isAfter(at) ? now : at.plusNanos(1000), "", 0);
    }

    @Override
    public int compareTo(Stamp other) {
        return ORDER.compare(this, other);
    }
}
