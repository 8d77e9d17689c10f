package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TaskType;
import dev.tiffin.faults.HistoryEvent.Announced;
import dev.tiffin.faults.HistoryEvent.BatchCounts;
import dev.tiffin.faults.HistoryEvent.BurstEnded;
import dev.tiffin.faults.HistoryEvent.CalledBack;
import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Followed;
import dev.tiffin.faults.HistoryEvent.Started;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** The Java handlers of every node. They do what the bridge worker does, and note the tasks that Tiffin itself starts. */
public final class RecordingHandlers implements HandlerModule {
    static final String HISTORY = "faults.history";
    static final String NODE = "faults.node";
    /** A payload's field that names a file. The task fails for as long as that exists. */
    static final String FAILS_WHILE = "fails_while";

    /** The queue of next tasks, callbacks, debounced tasks and most members of batches. */
    static final String STEPS = "steps";

    private final String session = System.getProperty(NODE) + "/" + UUID.randomUUID();
    private final HistoryRecorder recorder = new HistoryRecorder(Path.of(System.getProperty(HISTORY)));

    /** It only names the class, which is on the node's class path. */
    static Path jar(Path file) throws IOException {
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(file))) {
            out.putNextEntry(new JarEntry("META-INF/services/" + HandlerModule.class.getName()));
            out.write(RecordingHandlers.class.getName().getBytes(UTF_8));
        }
        return file;
    }

    static void prepare(FailoverClient client) throws InterruptedException {
        client.callUntilOk("PUT", "/v1/queues/" + STEPS, """
                {"owner": "faults", "partitions": 2, "timeout": "1m", "max_attempts": 100,
                 "backoff": {"min": "100ms", "max": "1s"}}""");
    }

    @Override
    public void register(Handlers node) {
        for (String queue : List.of(
                SubmittingClient.LOCAL,
                STEPS,
                LongTasks.QUEUE,
                FailingKeysFault.QUEUE,
                LeaderlessPartitionFault.QUEUE)) {
            node.handleBlocking(TaskType.of(queue, "work", JsonNode.class), 8, this::work);
        }
        // Fewer than the cap, so that the owner also uses the other node's handlers.
        node.handleBlocking(
                TaskType.of(CappedClient.QUEUE, "work", JsonNode.class), CappedClient.QUEUE_CAP - 1, this::work);
        note(node, STEPS, ChainingClient.NEXT, RecordingHandlers::followed);
        note(node, STEPS, BatchingClient.CALLBACK, RecordingHandlers::calledBack);
        note(node, STEPS, DebouncingClient.NAME, delivery -> new BurstEnded(now(), delivery.id()));
        note(
                node,
                WritingClient.CHANGES,
                "changed",
                delivery -> new Announced(
                        now(),
                        delivery.payload().get("customer_id").asText(),
                        delivery.payload().get("version").asLong()));
    }

    private void note(Handlers node, String queue, String name, Function<Delivery<JsonNode>, HistoryEvent> event) {
        node.handleBlocking(TaskType.of(queue, name, JsonNode.class), 2, delivery -> {
            recorder.append(event.apply(delivery));
            return Outcome.done();
        });
    }

    private static Followed followed(Delivery<JsonNode> delivery) {
        Optional<TaskParent> parent = delivery.parent();
        return new Followed(
                now(),
                delivery.id(),
                parent.flatMap(TaskParent::id).orElse(null),
                parent.flatMap(task -> task.result(String.class)).orElse(null),
                parent.flatMap(TaskParent::error).orElse(null));
    }

    private static CalledBack calledBack(Delivery<JsonNode> delivery) {
        TaskParent.Batch batch = delivery.parent().flatMap(TaskParent::batch).orElseThrow();
        return new CalledBack(
                now(),
                delivery.id(),
                batch.id(),
                new BatchCounts(batch.tasks(), batch.done(), batch.dead(), batch.cancelled(), batch.expired()));
    }

    private Outcome work(Delivery<JsonNode> delivery) throws InterruptedException {
        String run = UUID.randomUUID().toString();
        JsonNode payload = delivery.payload();
        recorder.append(new Started(
                now(), delivery.id(), run, session, delivery.deadline().toEpochMilli(), delivery.attempt()));
        String outcome = "stopped";
        try {
            Thread.sleep(payload.get("millis").asLong());
            boolean stuck = payload.has(FAILS_WHILE)
                    && Files.exists(Path.of(payload.get(FAILS_WHILE).asText()));
            outcome = stuck || delivery.attempt() <= payload.get("retries").asInt()
                    ? "retry"
                    : payload.get("fails").asBoolean() ? "fail" : "done";
        } finally {
            recorder.append(new Ended(now(), delivery.id(), run, outcome));
        }
        return switch (outcome) {
            case "retry" -> Outcome.retry("as its payload says");
            case "fail" -> Outcome.fail(run);
            default -> Outcome.done(run);
        };
    }
}
