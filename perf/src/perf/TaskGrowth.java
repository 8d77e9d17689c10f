package perf;

import java.util.Map;
import perf.Plan.Side;

/** No-op tasks at ten times the backlog, and at ten times the partitions. */
final class TaskGrowth implements Benchmark {
    @Override
    public void run(Rig rig, Plan plan) throws Exception {
        int usual = plan.sized(100_000);
        Served node = rig.node("growth").handling(2, 2).start();
        Backlog narrow = new Backlog(rig, node, PerfHandlers.type(0, 2), 8);
        Side base = side(node, narrow, usual, 8);
        plan.compare("Ten times the backlog", base, side(node, narrow, 10 * usual, 8));
        Backlog wide = new Backlog(rig, node, PerfHandlers.type(1, 2), 80);
        plan.withWarmUp(Math.min(1, plan.warmUp()))
                .compare("Ten times the partitions", base, side(node, wide, usual, 80));
    }

    /** Memory is read while the whole backlog waits. */
    private static Side side(Served node, Backlog backlog, int tasks, int partitions) {
        return new Side("%,d tasks in %d partitions".formatted(tasks, partitions), () -> {
            backlog.fill(tasks, number -> 0);
            Map<String, Double> figures = node.process().withMemory(Map.of());
            figures.putAll(backlog.drain());
            return figures;
        });
    }
}
