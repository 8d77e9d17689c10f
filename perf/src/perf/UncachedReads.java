package perf;

import java.util.Map;
import perf.Plan.Side;

/** A node's CPU for a read that misses its cache, beside the AWS SDK's for the bare Query. */
final class UncachedReads implements Benchmark {
    /** With more, dynalite's own queue would pass the read deadline. */
    private static final int AT_ONCE = 16;

    @Override
    public void run(Rig rig, Plan plan) throws Exception {
        String store = rig.dynalite();
        Served node = rig.node("uncached")
                .onDynalite(store)
                .set("metadata.cache.ttl", "1ms")
                .set("metadata.cache.unconfirmed_ttl", "1ms")
                .start();
        Customers customers = Customers.imported(node, plan.sized(1000));
        customers.checkAll();
        Child sdk = rig.peer("perf.BareSdk");
        Wrk wrk = new Wrk(rig, plan.seconds(), AT_ONCE, "uniform", customers.count());

        // At dynalite's pace both JVMs are still compiling after a usual warm-up, and that counts as CPU.
        plan.withWarmUp(3 * plan.warmUp())
                .compare(
                        "Uncached reads on dynalite",
                        new Side("SDK Query loop", () -> {
                            double cpu = sdk.cpuMicros();
                            sdk.tell("query", store, AT_ONCE, plan.seconds(), customers.count());
                            double calls = Long.parseLong(
                                    sdk.awaitLine("^calls (\\d+)").group(1));
                            return Map.of(
                                    "Requests a second",
                                    calls / plan.seconds(),
                                    Wrk.CPU,
                                    (sdk.cpuMicros() - cpu) / calls);
                        }),
                        new Side("Tiffin", () -> node.onlyFrom("store", () -> wrk.run(node))));
    }
}
