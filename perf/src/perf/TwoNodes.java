package perf;

import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TaskWorker;
import dev.tiffin.client.TiffinConnection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Two nodes with every role, and a connection to each. Tasks are submitted to the first, and workers attach to the second. */
record TwoNodes(RunningNode first, RunningNode second, TiffinConnection toFirst, TiffinConnection toSecond)
        implements AutoCloseable {
    static TwoNodes start(BenchmarkEnvironment environment, String name) throws Exception {
        RunningNode first = environment.node(name).start();
        RunningNode second = environment.node(name).start();
        return new TwoNodes(first, second, first.connect(), second.connect());
    }

    /** {@code settings} are more fields of its JSON, each after a comma. */
    TaskType<byte[]> queue(String name, String settings) {
        first.send("PUT", "/v1/queues/" + name, "{\"owner\": \"perf\"" + settings + "}");
        return TaskType.of(name, "work", byte[].class);
    }

    TaskWorker worker(
            TaskType<byte[]> type, int credits, Function<Delivery<byte[]>, CompletableFuture<Outcome>> handler)
            throws Exception {
        TaskWorker worker = toSecond.worker(type.queue())
                .concurrency(credits)
                .handleAsync(type, handler::apply)
                .start();
        Benchmark.until("the worker is attached", () -> worker.status().attached());
        return worker;
    }

    @Override
    public void close() {
        toFirst.close();
        toSecond.close();
    }
}
