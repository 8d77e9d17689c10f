package perf;

import java.util.List;
import perf.Plan.Side;

/** A backlog drained by a Java handler that only counts, beside a plain consumer. */
final class NoOpTasks implements Benchmark {
    @Override
    public void run(Rig rig, Plan plan) throws Exception {
        int total = plan.sized(1_000_000);
        Backlog backlog = new Backlog(rig, rig.node("tasks").handling(1, 1).start(), PerfHandlers.type(0, 1), 8);
        Child plain = rig.java(List.of(), PlainConsumer.class);
        plan.compare(
                "%,d no-op tasks of 200 bytes".formatted(total),
                new Side("KafkaConsumer", () -> {
                    backlog.fill(total, number -> 0);
                    return backlog.readBy(plain, "");
                }),
                new Side("Tiffin", backlog::drain));
    }
}
