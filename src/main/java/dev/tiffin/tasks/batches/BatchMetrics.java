package dev.tiffin.tasks.batches;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;

/** The metrics of all batches together. No label names a batch or a queue. Safe on any thread. */
public final class BatchMetrics {
    /** {@code quietSeconds} is the longest that one of them has gone without a change. */
    record Unfinished(long open, long closed, long quietSeconds) {
        static final Unfinished NONE = new Unfinished(0, 0, 0);

        Unfinished plus(Unfinished other) {
            return new Unfinished(open + other.open, closed + other.closed, Math.max(quietSeconds, other.quietSeconds));
        }
    }

    private final Map<MemberOutcome, Counter> ends = new EnumMap<>(MemberOutcome.class);
    private final Counter done;
    private final Counter abandoned;
    private final Counter timedOut;
    private volatile Unfinished unfinished = Unfinished.NONE;

    public BatchMetrics(MeterRegistry meters) {
        for (MemberOutcome outcome : MemberOutcome.values()) {
            ends.put(outcome, meters.counter("tiffin.batch.member.ends", "outcome", outcome.label()));
        }
        done = finished(meters, "done");
        abandoned = finished(meters, "abandoned");
        timedOut = finished(meters, "timed_out");
        unfinished(meters, "open", () -> unfinished.open());
        unfinished(meters, "closed", () -> unfinished.closed());
        Gauge.builder("tiffin.batches.quiet", () -> unfinished.quietSeconds())
                .baseUnit("seconds")
                .register(meters);
    }

    private static Counter finished(MeterRegistry meters, String outcome) {
        return meters.counter("tiffin.batches.finished", "outcome", outcome);
    }

    private static void unfinished(MeterRegistry meters, String state, Supplier<Number> count) {
        Gauge.builder("tiffin.batches.unfinished", count).tag("state", state).register(meters);
    }

    void ended(MemberEnd end) {
        requireNonNull(ends.get(end.member().outcome())).increment();
    }

    void finished(Batch batch) {
        (batch.phase() == Batch.Phase.DONE ? done : batch.timedOut() ? timedOut : abandoned).increment();
    }

    void setUnfinished(Unfinished latest) {
        unfinished = latest;
    }
}
