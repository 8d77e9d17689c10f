package perf;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TaskType;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** A backlog drained by a Java handler that only counts, beside a plain consumer that reads the very same records. */
final class NoOpTasks implements Benchmark {
    private static final TaskType<byte[]> TYPE = CountingHandlers.type(0);
    private static final String QUEUE = "/v1/queues/" + TYPE.queue();
    private static final int BATCH = 1000;

    @Override
    public Comparison run(Rig rig, Plan plan) throws Exception {
        int total = plan.sized(1_000_000);
        Served node = rig.serve(List.of(), 1);
        node.send("PUT", QUEUE, "{\"owner\": \"perf\"}");
        JsonNode queue = node.get(QUEUE);
        Child plain = rig.start(List.of(
                Rig.jdk("java"),
                "-Dlogback.configurationFile=dev/tiffin/logback.xml",
                "-cp",
                System.getProperty("java.class.path"),
                PlainConsumer.class.getName(),
                rig.bootstrap(),
                queue.path("topic").asText()));

        return plan.compare(
                "%,d no-op tasks of 200 bytes, %s partitions".formatted(total, queue.path("partitions")),
                "KafkaConsumer",
                () -> {
                    fill(node, total);
                    return drain(plain, total, () -> {
                        plain.tell("go");
                        return null;
                    });
                },
                () -> {
                    Map<String, Double> figures =
                            drain(node.process(), total, () -> node.send("PATCH", QUEUE, "{\"paused\": false}"));
                    node.awaitEmpty(TYPE.queue());
                    return figures;
                });
    }

    private static void fill(Served node, int total) throws InterruptedException {
        node.send("PATCH", QUEUE, "{\"paused\": true}");
        // A change takes up to 2 s to reach a dispatcher.
        Thread.sleep(2000);
        SplittableRandom random = new SplittableRandom(1);
        Future<?> previous = Future.succeededFuture();
        for (int first = 0; first < total; first += BATCH) {
            Future<?> batch = node.client()
                    .tasks()
                    .submitAll(IntStream.range(first, Math.min(total, first + BATCH))
                            .mapToObj(number -> TYPE.task(Tally.payload(number, total, random)))
                            .toList());
            previous.await();
            previous = batch;
        }
        previous.await();
    }

    private static Map<String, Double> drain(Child process, int total, Callable<?> start) throws Exception {
        double cpu = process.cpuMicros();
        start.call();
        double seconds = Tally.await(process, total);
        return Map.of(
                "Tasks a second", total / seconds, "CPU a task, microseconds", (process.cpuMicros() - cpu) / total);
    }
}
