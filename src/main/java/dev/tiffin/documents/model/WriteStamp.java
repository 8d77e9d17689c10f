package dev.tiffin.documents.model;

import java.time.Instant;
import java.util.Comparator;

/** A write's place in its document's order. A direct write has no job and no row. */
public record WriteStamp(Instant at, String job, long row) implements Comparable<WriteStamp> {
    static final WriteStamp NEVER = new WriteStamp(Instant.MIN, "", 0);

    /** The row of a snapshot's deletes, which follow all its real rows. */
    public static final long ABSENCE = Long.MAX_VALUE;

    private static final Comparator<WriteStamp> ORDER =
            Comparator.comparing(WriteStamp::at).thenComparing(WriteStamp::job).thenComparingLong(WriteStamp::row);

    /** The stamp of a direct write, which follows this one even if the writer's clock is behind. */
    WriteStamp next(Instant now) {
        return new WriteStamp(now.isAfter(at) ? now : at.plusNanos(1000), "", 0);
    }

    boolean isOfAbsence() {
        return row == ABSENCE;
    }

    WriteStamp notBefore(Instant time) {
        return time.isAfter(at) ? new WriteStamp(time, job, row) : this;
    }

    @Override
    public int compareTo(WriteStamp other) {
        return ORDER.compare(this, other);
    }
}
