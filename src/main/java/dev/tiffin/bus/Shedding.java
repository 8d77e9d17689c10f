package dev.tiffin.bus;

import dev.tiffin.config.Key;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.stream.Stream;

/** Makes a node's gates. */
public record Shedding(boolean enabled, MeterRegistry meters) {
    public static final Key<Boolean> ENABLED = Key.bool("shedding.enabled", true);

    public static final String READS = "reads";
    public static final String WRITES = "writes";
    public static final String SUBMITS = "submits";

    public Shedding {
        // A rate needs the zero that came before the first refusal.
        Stream.of(READS, WRITES, SUBMITS).forEach(work -> counter(meters, work));
    }

    public Gate gate(String work, Duration deadline) {
        return new Gate(work, deadline, enabled, counter(meters, work));
    }

    private static Counter counter(MeterRegistry meters, String work) {
        return meters.counter("tiffin.shed", "work", work);
    }
}
