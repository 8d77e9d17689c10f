package perf;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** What a node costs while it is a member of many queues that have no work, beside a node with one such queue. */
final class IdleQueues implements Benchmark {
    @Override
    public Comparison run(Rig rig, Plan plan) throws Exception {
        int queues = plan.sized(200);
        Served one = withQueues(rig, 1);
        Served many = withQueues(rig, queues);
        Comparison comparison = plan.compare(
                "A node with " + queues + " idle queues",
                "With one queue",
                () -> watch(rig, one, plan),
                () -> watch(rig, many, plan));
        runOneTaskInEach(one, 1);
        runOneTaskInEach(many, queues);
        return comparison;
    }

    private static Served withQueues(Rig rig, int queues) throws Exception {
        Served node = rig.serve(List.of(), queues);
        for (int queue = 0; queue < queues; queue++) {
            node.send("PUT", "/v1/queues/" + CountingHandlers.type(queue).queue(), "{\"owner\": \"perf\"}");
        }
        runOneTaskInEach(node, queues);
        return node;
    }

    /** Shows that the node really works every queue. */
    private static void runOneTaskInEach(Served node, int queues) throws Exception {
        for (int queue = 0; queue < queues; queue++) {
            node.client()
                    .tasks()
                    .submit(CountingHandlers.type(queue)
                            .task(Tally.payload(queue, queues, new SplittableRandom(queue))))
                    .await();
        }
        Tally.await(node.process(), queues);
    }

    private static Map<String, Double> watch(Rig rig, Served node, Plan plan) throws Exception {
        Child process = node.process();
        double cpu = process.cpuMicros();
        Thread.sleep(plan.seconds() * 1000L);
        return Map.of(
                "CPU, % of a core", (process.cpuMicros() - cpu) / plan.seconds() / 1e4,
                "Threads", process.status("Threads"),
                "Resident memory, MiB", process.status("VmRSS") / 1024,
                "Live heap, MiB", liveHeapBytes(rig, process) / (1 << 20));
    }

    /** The histogram follows a full collection, so it comes last. */
    private static double liveHeapBytes(Rig rig, Child process) throws Exception {
        return Double.parseDouble(
                rig.start(List.of(Rig.jdk("jcmd"), Long.toString(process.pid()), "GC.class_histogram"))
                        .awaitLine("^Total +\\d+ +(\\d+)")
                        .group(1));
    }
}
