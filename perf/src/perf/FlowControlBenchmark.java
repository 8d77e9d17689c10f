package perf;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TaskWorker;
import dev.tiffin.api.TrackedTask;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import org.HdrHistogram.Histogram;
import perf.RunPlan.Side;

/** What each kind of flow control costs, from submit to finish, beside plain tasks. It also times a wait and a search. */
final class FlowControlBenchmark implements Benchmark {
    private static final int CREDITS = 1000;
    private static final int GROUPS = 10_000;
    private static final int BURST = 10;
    private static final int WAITS = 200;
    private static final byte[] PAYLOAD = new byte[200];
    private static final CompletableFuture<Outcome> DONE = CompletableFuture.completedFuture(Outcome.done());

    @Override
    public void run(BenchmarkEnvironment environment, RunPlan plan) throws Exception {
        try (TwoNodes nodes = TwoNodes.start(environment, "flow")) {
            int total = plan.sized(10_000) * BURST;
            TaskType<byte[]> plain = nodes.queue("plain", "");
            TaskType<byte[]> ordered = nodes.queue("ordered", "");
            TaskType<byte[]> capped = nodes.queue("capped", ", \"concurrency\": 500, \"groups\": {\"concurrency\": 5}");
            List<Priority> priorities = List.of(Priority.values());
            IntFunction<Task<byte[]>> simple = number -> plain.task(PAYLOAD);
            plan.compare(
                    "%,d no-op tasks, from submit to finish".formatted(total),
                    new Side(
                            "Priorities",
                            () -> rate(
                                    nodes,
                                    ordered,
                                    total,
                                    total,
                                    number -> ordered.task(PAYLOAD).withPriority(priorities.get(number % 3)))),
                    new Side(
                            "Groups",
                            () -> rate(
                                    nodes,
                                    ordered,
                                    total,
                                    total,
                                    number -> ordered.task(PAYLOAD).withGroup("g" + number % GROUPS))),
                    new Side(
                            "Caps",
                            () -> rate(
                                    nodes,
                                    capped,
                                    total,
                                    total,
                                    number -> capped.task(PAYLOAD).withGroup("g" + number % 1000))),
                    new Side(
                            "Chains",
                            () -> rate(
                                    nodes,
                                    plain,
                                    total / 2,
                                    total,
                                    number -> plain.task(PAYLOAD).withThen(plain.task(PAYLOAD)))),
                    new Side(
                            "Debounce",
                            () -> rate(
                                    nodes,
                                    plain,
                                    total,
                                    total / BURST,
                                    number -> plain.task(PAYLOAD)
                                            .withDebounce(Debounce.of("k" + number / BURST, Duration.ofSeconds(1))))),
                    new Side("Batch", () -> batch(nodes, plain, total)),
                    new Side("Plain", () -> rate(nodes, plain, total, total, simple)));
            TaskType<byte[]> tracked = nodes.queue("tracked", ", \"track\": true");
            plan.compare("A wait on another node than the worker's", new Side("Tiffin", () -> waits(nodes, tracked)));
            TaskType<byte[]> later = nodes.queue("later", "");
            int delayed = plan.sized(1_000_000);
            nodes.first()
                    .submit(
                            delayed,
                            number -> later.task(PAYLOAD)
                                    .withKey("order-" + number)
                                    .withDelay(Duration.ofDays(1)));
            plan.compare(
                    "Finding one key among %,d tasks for tomorrow".formatted(delayed),
                    new Side("Tiffin", () -> find(nodes, later, "order-" + delayed / 2)));
        }
    }

    /** The rate is of the submits or of the runs, whichever are more. */
    private static Map<String, Double> rate(
            TwoNodes nodes, TaskType<byte[]> type, int submits, int runs, IntFunction<Task<byte[]>> task)
            throws Exception {
        LongAdder ran = new LongAdder();
        AtomicLong lastAt = new AtomicLong();
        try (TaskWorker worker = nodes.worker(type, CREDITS, delivery -> {
            lastAt.set(System.nanoTime());
            ran.increment();
            return DONE;
        })) {
            nodes.toFirst().tasks().submit(type.task(PAYLOAD));
            Benchmark.until("the queue has an owner", () -> ran.sumThenReset() > 0);
            long start = System.nanoTime();
            nodes.first().submit(submits, task);
            Benchmark.until("every task has run", () -> ran.sum() >= runs);
            double seconds = (lastAt.get() - start) / 1e9;
            nodes.first().awaitEmpty(type.queue());
            Benchmark.check(ran.sum() == runs, "%d tasks ran, and not %d", ran.sum(), runs);
            return Map.of("Tasks a second", Math.max(submits, runs) / seconds);
        }
    }

    /** Until its callback has run. */
    private static Map<String, Double> batch(TwoNodes nodes, TaskType<byte[]> type, int members) throws Exception {
        String id = UUID.randomUUID().toString();
        nodes.toFirst().tasks().openBatch(id, type.task(PAYLOAD));
        nodes.toFirst().tasks().closeBatch(id, members);
        Map<String, Double> figures = rate(
                nodes, type, members, members + 1, number -> type.task(PAYLOAD).withBatch(id));
        Benchmark.check(nodes.toFirst().tasks().batchStatus(id).done() == members, "the batch's count is wrong");
        return figures;
    }

    private static Map<String, Double> waits(TwoNodes nodes, TaskType<byte[]> type) throws Exception {
        Histogram micros = new Histogram(3);
        AtomicLong endedAt = new AtomicLong();
        try (TaskWorker worker = nodes.worker(
                type,
                1,
                delivery -> CompletableFuture.supplyAsync(
                        () -> {
                            endedAt.set(System.nanoTime());
                            return Outcome.done();
                        },
                        CompletableFuture.delayedExecutor(10, TimeUnit.MILLISECONDS)))) {
            for (int number = 0; number < WAITS; number++) {
                String id = nodes.toFirst().tasks().submit(type.task(PAYLOAD));
                TrackedTask task = nodes.toFirst().tasks().waitFor(type.queue(), id, Duration.ofSeconds(60));
                micros.recordValue((System.nanoTime() - endedAt.get()) / 1000);
                Benchmark.check(task.state() == TrackedTask.State.DONE, "a wait ended with %s", task.state());
            }
        }
        return Map.of(
                "End to answer, median, ms", micros.getValueAtPercentile(50) / 1000.0,
                "End to answer, p99, ms", micros.getValueAtPercentile(99) / 1000.0);
    }

    private static Map<String, Double> find(TwoNodes nodes, TaskType<byte[]> type, String key) {
        long start = System.nanoTime();
        long found = nodes.toSecond()
                .tasks()
                .find(TaskQuery.scheduled(type.queue()).key(key))
                .count();
        Benchmark.check(found == 1, "the search found %d tasks", found);
        return Map.of("All pages, s", (System.nanoTime() - start) / 1e9);
    }
}
