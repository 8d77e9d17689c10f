package dev.tiffin.metadata.namespaces;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.metadata.namespaces.core.Budget;
import dev.tiffin.metadata.namespaces.core.Values;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;

/** How much work a schema may cause. Each budget belongs to the thread that asks for it. */
final class Budgets {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private Budgets() {}

    /** For a first try on an event loop. Work that outlasts it starts again in a lane, so it decides no verdict. */
    static Budget brief() {
        long deadline = System.nanoTime() + Duration.ofMillis(1).toNanos();
        return new Budget(10_000, () -> System.nanoTime() - deadline > 0);
    }

    static Budget forDocument(JsonNode document) {
        long weight = Values.weight(document, Long.MAX_VALUE);
        return processor(500_000 + 16 * weight, Duration.ofMillis(750 + weight / 200));
    }

    /** For compiling a schema, or comparing it with another. */
    static Budget forSchema() {
        return processor(5_000_000, Duration.ofSeconds(5));
    }

    /** Processor time, so that a busy machine refuses nothing that an idle one would take. */
    private static Budget processor(long steps, Duration time) {
        long deadline = THREADS.getCurrentThreadCpuTime() + time.toNanos();
        return new Budget(steps, () -> THREADS.getCurrentThreadCpuTime() > deadline);
    }
}
