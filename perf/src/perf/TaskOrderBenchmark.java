package perf;

import dev.tiffin.api.Outcome;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TaskWorker;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import perf.RunPlan.Side;

/** How long a high task, or a quiet group's, waits behind a backlog, beside the same on an empty queue. */
final class TaskOrderBenchmark implements Benchmark {
    private static final int TIMED_A_SECOND = 100;
    private static final int CREDITS = 16;
    private static final int QUIET_GROUPS = 100;
    private static final int BUSY_GROUPS = 10_000;
    /** Times differ, or all credits would come free together, and a task would mostly wait for that. */
    private static final int MAX_WORK_MICROS = 40_000;

    /** Gives the task with this number its priority or group. */
    private interface Marker extends BiFunction<Task<byte[]>, Integer, Task<byte[]>> {}

    @Override
    public void run(BenchmarkEnvironment environment, RunPlan plan) throws Exception {
        try (TwoNodes nodes = TwoNodes.start(environment, "order")) {
            int backlog = plan.sized(1_000_000);
            Marker high = (task, number) -> task.withPriority(Priority.HIGH);
            Marker quiet = (task, number) -> task.withGroup("quiet-" + number % QUIET_GROUPS);
            compare(nodes, plan, "low", backlog, (task, number) -> task.withPriority(Priority.LOW), high);
            compare(nodes, plan, "one-group", backlog, (task, number) -> task.withGroup("large"), quiet);
            compare(
                    nodes,
                    plan,
                    "many-groups",
                    backlog,
                    (task, number) -> task.withGroup("busy-" + number % BUSY_GROUPS),
                    // A round of so many groups takes seconds, so one that submits each second would not be quiet.
                    (task, number) -> task.withGroup("new-" + System.nanoTime()));
        }
    }

    private static void compare(TwoNodes nodes, RunPlan plan, String name, int backlog, Marker waiting, Marker timed)
            throws Exception {
        TaskType<byte[]> empty = nodes.queue(name + "-empty", "");
        TaskType<byte[]> full = nodes.queue(name, "");
        nodes.first().submit(backlog, number -> waiting.apply(full.task(new byte[200]), number));
        plan.compare(
                "Behind %,d tasks: %s".formatted(backlog, name),
                new Side("Empty queue", () -> waits(nodes, empty, timed, plan.seconds())),
                new Side("Backlog", () -> waits(nodes, full, timed, plan.seconds())));
        for (TaskType<byte[]> type : List.of(empty, full)) {
            nodes.first().send("DELETE", "/v1/queues/" + type.queue() + "?force=true", "{}");
        }
    }

    /** The first second's tasks are not timed, since they may wait for the group and for the first read of the backlog. */
    private static Map<String, Double> waits(TwoNodes nodes, TaskType<byte[]> type, Marker timed, int seconds)
            throws Exception {
        Histogram micros = new ConcurrentHistogram(3);
        LongAdder others = new LongAdder();
        try (TaskWorker worker = nodes.worker(type, CREDITS, delivery -> {
            long submittedAt = ByteBuffer.wrap(delivery.payload()).getLong();
            if (submittedAt == 0) {
                others.increment();
            } else {
                micros.recordValue((System.nanoTime() - submittedAt) / 1000);
            }
            int work = ThreadLocalRandom.current().nextInt(MAX_WORK_MICROS);
            Executor afterWork = CompletableFuture.delayedExecutor(work, TimeUnit.MICROSECONDS, Runnable::run);
            return CompletableFuture.supplyAsync(Outcome::done, afterWork);
        })) {
            submitTimed(nodes, type, timed, TIMED_A_SECOND, micros);
            others.reset();
            submitTimed(nodes, type, timed, seconds * TIMED_A_SECOND, micros);
            return nodes.second()
                    .process()
                    .withMemory(Map.of(
                            "Submit to start, median, ms", micros.getValueAtPercentile(50) / 1000.0,
                            "Submit to start, p99, ms", micros.getValueAtPercentile(99) / 1000.0,
                            "Other tasks a second", others.doubleValue() / seconds));
        }
    }

    private static void submitTimed(TwoNodes nodes, TaskType<byte[]> type, Marker timed, int total, Histogram micros)
            throws Exception {
        micros.reset();
        long start = System.nanoTime();
        for (int number = 0; number < total; number++) {
            LockSupport.parkNanos(start + number * 1_000_000_000L / TIMED_A_SECOND - System.nanoTime());
            byte[] payload = ByteBuffer.allocate(200).putLong(System.nanoTime()).array();
            nodes.toFirst().tasks().submit(timed.apply(type.task(payload), number));
        }
        Benchmark.until("every timed task has run", () -> micros.getTotalCount() >= total);
        Benchmark.check(micros.getTotalCount() == total, "a task ran twice");
    }
}
