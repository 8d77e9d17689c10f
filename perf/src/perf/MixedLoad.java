package perf;

import java.util.List;
import java.util.Map;
import perf.Plan.Side;

/** Reads and writes by Zipf's law over a million customers, beside the cached read, and beside a tenth as many customers. */
final class MixedLoad implements Benchmark {
    @Override
    public void run(Rig rig, Plan plan) throws Exception {
        Customers few = Customers.copied(rig.node("few").pinned().start(), plan.sized(100_000));
        Customers many = Customers.copied(rig.node("many").pinned().start(), plan.sized(1_000_000));
        Wrk cached = new Wrk(rig, plan.seconds(), 64, "uniform", few.count());
        Side fewMixed = mixed(rig, plan, few);
        Side manyMixed = mixed(rig, plan, many);
        plan.heat(few.node(), fewMixed.trial()::run);
        plan.heat(many.node(), manyMixed.trial()::run);
        plan.compare(
                "95% reads and 5% writes",
                new Side("Cached reads", () -> {
                    // The other side's writes have emptied part of the cache.
                    few.checkAll();
                    return few.node().onlyFrom("cache", () -> cached.run(few.node()));
                }),
                fewMixed,
                manyMixed);

        Comparison memory = new Comparison("Memory afterwards");
        for (Customers customers : List.of(few, many)) {
            memory.add(
                    name(customers),
                    customers
                            .node()
                            .process()
                            .withMemory(Map.of(
                                    "Customers in the cache",
                                    customers.node().metric("tiffin_metadata_cache_entries"))));
        }
        memory.print();
    }

    private static Side mixed(Rig rig, Plan plan, Customers customers) {
        Wrk wrk = new Wrk(rig, plan.seconds(), 64, "mixed", customers.count());
        return new Side(name(customers), () -> {
            long before = version(customers);
            Map<String, Double> figures = customers.node().withShare("cache", () -> wrk.run(customers.node()));
            Benchmark.check(version(customers) > before, "the writes changed nothing");
            customers.checkSome();
            return figures;
        });
    }

    private static long version(Customers customers) {
        return customers.read(Customers.id(1)).at("/namespaces/prefs/version").asLong();
    }

    private static String name(Customers customers) {
        return "%,d customers".formatted(customers.count());
    }
}
