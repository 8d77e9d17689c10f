package dev.tiffin.metadata.imports.core;

import dev.tiffin.api.TiffinException;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Limits;
import dev.tiffin.wire.Problems;
import java.time.Duration;
import java.time.Instant;

/** What a row must pass before Kafka takes it. */
public record Admission(Limits limits, Instant now) {
    /** A row from the future would win against every write made until then. This much is clocks that differ. */
    private static final Duration SKEW = Duration.ofMinutes(5);

    /** The row, or a bad one in its place. */
    public Row check(Row row) {
        if (!(row instanceof Row.Change change)) {
            return row;
        }
        try {
            limits.id("customer_id", change.customerId());
            if (change.data() != null) {
                limits.document("the document", change.data());
            }
            if (change.updatedAt() != null) {
                notFuture("updated_at", change.updatedAt(), now);
            }
            return row;
        } catch (TiffinException e) {
            return Row.Bad.of(change.customerId(), e.getMessage());
        }
    }

    /** Returns the time, or fails with a 400. {@code what} starts the message. */
    public static Instant notFuture(String what, Instant time, Instant now) {
        if (time.isAfter(now.plus(SKEW))) {
            throw Problems.malformed(
                    what + " is " + time + ", which is more than " + Durations.format(SKEW) + " in the future");
        }
        return time;
    }
}
