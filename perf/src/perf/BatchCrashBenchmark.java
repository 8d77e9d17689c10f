package perf;

import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TaskWorker;
import dev.tiffin.client.TiffinConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import perf.RunPlan.Side;

/** A large batch, some of whose members are sent twice or fail, with each worker node killed in turn beside neither. */
final class BatchCrashBenchmark implements Benchmark {
    private static final int WORKER_NODES = 2;
    private static final int RESENT_ONE_IN = 10;
    private static final int FAILS_ONE_IN = 1000;
    private static final byte[] SUCCEEDS = new byte[200];
    private static final byte[] FAILS = new byte[1];
    private static final TaskType<byte[]> MEMBER = TaskType.of("mail", "send", byte[].class);
    private static final TaskType<byte[]> CALLBACK = TaskType.of("reports", "report", byte[].class);

    private final List<RunningNode> workerNodes = new ArrayList<>();
    private final List<TaskParent.Batch> callbacks = new CopyOnWriteArrayList<>();
    private final LongAdder runs = new LongAdder();

    @Override
    public void run(BenchmarkEnvironment environment, RunPlan plan) throws Exception {
        NodeLauncher launcher = environment.node("batch");
        for (int i = 0; i < WORKER_NODES; i++) {
            workerNodes.add(launcher.start());
        }
        RunningNode api = environment.node("batch").withApiRoleAlone().start();
        for (TaskType<byte[]> type : List.of(MEMBER, CALLBACK)) {
            api.send("PUT", "/v1/queues/" + type.queue(), "{\"owner\": \"perf\"}");
        }
        int members = plan.sized(1000) * FAILS_ONE_IN;
        try (TiffinConnection connection = api.connect();
                TaskWorker sender = sender(connection);
                TaskWorker reporter = reporter(connection)) {
            Benchmark.until(
                    "the workers are attached",
                    () -> sender.status().attached() && reporter.status().attached());
            plan.compare(
                    "A batch of %,d members".formatted(members),
                    new Side("No kill", () -> batch(api, connection, members, 0, launcher)),
                    new Side("Two kills", () -> batch(api, connection, members, WORKER_NODES, launcher)));
        }
    }

    private TaskWorker sender(TiffinConnection connection) {
        return connection
                .worker(MEMBER.queue())
                .concurrency(1000)
                .handleAsync(MEMBER, delivery -> {
                    runs.increment();
                    return CompletableFuture.completedFuture(
                            delivery.payload().length == FAILS.length ? Outcome.fail("no address") : Outcome.done());
                })
                .start();
    }

    private TaskWorker reporter(TiffinConnection connection) {
        return connection
                .worker(CALLBACK.queue())
                .handleAsync(CALLBACK, delivery -> {
                    callbacks.add(delivery.parent().flatMap(TaskParent::batch).orElseThrow());
                    return CompletableFuture.completedFuture(Outcome.done());
                })
                .start();
    }

    /** Timed from the resume of a paused queue, so that the kills fall among the members' ends. */
    private Map<String, Double> batch(
            RunningNode api, TiffinConnection connection, int members, int kills, NodeLauncher launcher)
            throws Exception {
        String id = UUID.randomUUID().toString();
        String path = "/v1/queues/" + MEMBER.queue();
        api.send("PATCH", path, "{\"paused\": true}");
        connection.tasks().openBatch(id, CALLBACK.task(SUCCEEDS));
        int sent = members + members / RESENT_ONE_IN;
        runs.reset();
        callbacks.clear();
        api.submit(sent, number -> {
            int member = number < members ? number : (number - members) * RESENT_ONE_IN;
            return MEMBER.task(member % FAILS_ONE_IN == 0 ? FAILS : SUCCEEDS)
                    .withId("member-" + member)
                    .withBatch(id);
        });
        connection.tasks().closeBatch(id, members);

        long start = System.nanoTime();
        api.send("PATCH", path, "{\"paused\": false}");
        for (int node = 0; node < kills; node++) {
            long share = (long) members * (node + 1) / (kills + 1);
            Benchmark.until("the next kill is due", () -> runs.sum() >= share);
            workerNodes.get(node).process().close();
            workerNodes.set(node, launcher.start());
        }
        Benchmark.until("the callback has run", () -> !callbacks.isEmpty());
        double seconds = (System.nanoTime() - start) / 1e9;

        Benchmark.until(
                "every copy has run", () -> api.get(path).at("/stats/backlog").asLong(-1) == 0);
        api.awaitEmpty(CALLBACK.queue());
        long dead = members / FAILS_ONE_IN;
        TaskParent.Batch exact = new TaskParent.Batch(id, members, members - dead, dead, 0, 0);
        Benchmark.check(callbacks.equals(List.of(exact)), "the callbacks were %s, and not %s", callbacks, exact);
        return Map.of("Resume to callback, s", seconds, "Runs beyond the members", runs.doubleValue() - members);
    }
}
