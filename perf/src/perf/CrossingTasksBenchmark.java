package perf;

import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TaskWorker;
import dev.tiffin.client.TiffinConnection;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import perf.RunPlan.Side;

/** A worker on a node that owns no partition, beside the same worker on the node that owns them all. */
final class CrossingTasksBenchmark implements Benchmark {
    private static final TaskType<byte[]> COUNTED = TaskType.of("counted", "count", byte[].class);
    private static final TaskType<byte[]> TIMED = TaskType.of("spaced", "time", byte[].class);
    private static final int TIMED_A_SECOND = 200;

    @Override
    public void run(BenchmarkEnvironment environment, RunPlan plan) throws Exception {
        RunningNode owner = environment.node("crossing").start();
        RunningNode middle = environment.node("crossing").withApiRoleAlone().start();
        PrefilledQueue backlog = new PrefilledQueue(environment, owner, COUNTED, 8);
        owner.send("PUT", "/v1/queues/" + TIMED.queue(), "{\"owner\": \"perf\"}");
        try (TiffinConnection toOwner = owner.connect();
                TiffinConnection toMiddle = middle.connect()) {
            for (Map.Entry<Integer, Integer> size :
                    List.of(Map.entry(1000, 300_000), Map.entry(64, 100_000), Map.entry(1, 10_000))) {
                int credits = size.getKey();
                int total = plan.sized(size.getValue());
                plan.compare(
                        "%,d no-op tasks, %d at a time".formatted(total, credits),
                        new Side("On the owner", () -> drain(backlog, total, toOwner, credits)),
                        new Side("On another node", () -> drain(backlog, total, toMiddle, credits)));
            }
            plan.compare(
                    TIMED_A_SECOND + " tasks a second",
                    new Side("On the owner", () -> latency(toOwner, toOwner, plan.seconds())),
                    new Side("On another node", () -> latency(toOwner, toMiddle, plan.seconds())));
        }
    }

    private static Map<String, Double> drain(PrefilledQueue backlog, int total, TiffinConnection via, int credits)
            throws Exception {
        BlockingQueue<String> lines = new LinkedBlockingQueue<>();
        RoundCounter counter = new RoundCounter(lines::add);
        backlog.fill(total, number -> 0);
        try (TaskWorker worker = via.worker(COUNTED.queue())
                .concurrency(credits)
                .handleAsync(COUNTED, delivery -> {
                    counter.add(delivery.payload());
                    return CompletableFuture.completedFuture(Outcome.done());
                })
                .start()) {
            Benchmark.until("the worker is attached", () -> worker.status().attached());
            return backlog.drain(() -> {
                Matcher line =
                        Pattern.compile(RoundCounter.LINE).matcher(String.valueOf(lines.poll(10, TimeUnit.MINUTES)));
                Benchmark.check(line.matches(), "the worker did not get every task");
                return line;
            });
        }
    }

    /** The first task is not timed, since it waits for the group and for a credit. */
    private static Map<String, Double> latency(TiffinConnection submitter, TiffinConnection via, int seconds)
            throws Exception {
        Histogram micros = new ConcurrentHistogram(3);
        try (TaskWorker worker = via.worker(TIMED.queue())
                .handleAsync(TIMED, delivery -> {
                    micros.recordValue((System.nanoTime()
                                    - ByteBuffer.wrap(delivery.payload()).getLong())
                            / 1000);
                    return CompletableFuture.completedFuture(Outcome.done());
                })
                .start()) {
            submitTimed(submitter);
            Benchmark.until("the first task has run", () -> worker.status().attached() && micros.getTotalCount() == 1);
            micros.reset();
            int total = seconds * TIMED_A_SECOND;
            long start = System.nanoTime();
            for (int number = 0; number < total; number++) {
                LockSupport.parkNanos(start + number * 1_000_000_000L / TIMED_A_SECOND - System.nanoTime());
                submitTimed(submitter);
            }
            Benchmark.until("every task has run", () -> micros.getTotalCount() >= total);
            Benchmark.check(micros.getTotalCount() == total, "a task ran twice");
        }
        return Map.of(
                "Submit to start, median, ms", micros.getValueAtPercentile(50) / 1000.0,
                "Submit to start, p99, ms", micros.getValueAtPercentile(99) / 1000.0);
    }

    private static void submitTimed(TiffinConnection submitter) {
        submitter
                .tasks()
                .submit(TIMED.task(
                        ByteBuffer.allocate(200).putLong(System.nanoTime()).array()));
    }
}
