package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.faults.HistoryEvent.Lane;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.platform.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Submits keyed, delayed, slow, hanging and failing tasks. It owns its keys, and never sends a task twice. */
final class SubmittingClient implements ClientThreads.Step {
    /** The bridge workers' queue. */
    static final String REMOTE = "remote";
    /** The tracked queue of the nodes' own handlers. */
    static final String LOCAL = "local";

    private static final int KEYS = 4;

    private final FailoverClient client;
    private final String queue;
    private final String name;
    private int serial;

    SubmittingClient(FailoverClient client, String queue, int number) {
        this.client = client;
        this.queue = queue;
        this.name = queue + number;
    }

    static void prepare(FailoverClient client) throws InterruptedException {
        for (String queue : List.of(REMOTE, LOCAL)) {
            // So many attempts that crashes and time-outs alone kill no task.
            client.callUntilOk("PUT", "/v1/queues/" + queue, """
                    {"owner": "faults", "partitions": 6, "timeout": "8s", "max_attempts": 100,
                     "backoff": {"min": "100ms", "max": "1s"}, "track": %s}""".formatted(queue.equals(LOCAL)));
        }
    }

    /** Each bridge worker has a name to itself, so most tasks cross from their owner to another node, and so do keys. */
    static String remoteName(int worker) {
        return "work" + worker;
    }

    @Override
    public void run() {
        submit();
    }

    @CanIgnoreReturnValue
    FailoverClient.Reply submit() {
        return submit(
                client,
                queue,
                Stream.generate(this::task).limit(queue.equals(LOCAL) ? 2 : 5).toList());
    }

    /** A task that succeeds after so long. Its payload is for {@link RecordingHandlers}. */
    static ObjectNode keyedTask(String id, String key, long millis) {
        ObjectNode task = Json.object().put("name", "work").put("id", id).put("key", key);
        task.putObject("payload").put("millis", millis).put("retries", 0).put("fails", false);
        return task;
    }

    /** A short task, which may ask for a retry first, and may fail for good. */
    static ObjectNode shortTask(String id, Random random) {
        ObjectNode task = Json.object().put("name", "work").put("id", id);
        task.putObject("payload")
                .put("millis", random.nextInt(20, 120))
                .put("retries", random.nextInt(12) == 0 ? 1 : 0)
                .put("fails", random.nextInt(5) == 0);
        return task;
    }

    @CanIgnoreReturnValue
    static FailoverClient.Reply submit(FailoverClient client, String queue, List<ObjectNode> tasks) {
        long sent = now();
        FailoverClient.Reply reply = client.call("POST", "/v1/queues/" + queue + "/tasks", tasks.toString());
        for (ObjectNode task : tasks) {
            client.recorder.append(new Submitted(
                    now(),
                    sent,
                    queue,
                    task.get("id").asText(),
                    task.path("key").textValue(),
                    task.has("run_at")
                            ? Instant.parse(task.get("run_at").asText()).toEpochMilli()
                            : 0,
                    task.has("max_attempts") || task.at("/payload/fails").asBoolean(),
                    reply.result(),
                    new Lane(
                            task.path("priority").asText("normal"),
                            task.path("group").asText(),
                            task.get("name").asText())));
        }
        return reply;
    }

    private ObjectNode task() {
        Random random = client.random;
        ObjectNode task = Json.object().put("name", "work").put("id", name + "-" + serial++);
        ObjectNode payload = task.putObject("payload")
                .put("millis", random.nextInt(random.nextInt(12) == 0 ? 1200 : 20))
                .put("retries", random.nextInt(12) == 0 ? random.nextInt(1, 3) : 0)
                .put("fails", random.nextInt(50) == 0);
        if (random.nextInt(5) < 3) {
            task.put("key", name + "-k" + random.nextInt(KEYS));
        } else if (random.nextInt(30) == 0) {
            task.put("max_attempts", 2);
            payload.put("retries", 2);
        }
        if (queue.equals(REMOTE)) {
            task.put("name", remoteName(random.nextInt(FleetUnderTest.NODES)));
            if (random.nextInt(60) == 0) {
                task.put("timeout", "2s");
                payload.put("hangs", true);
            }
        }
        if (random.nextInt(8) == 0) {
            task.put(
                    "run_at", Instant.ofEpochMilli(now() + random.nextInt(6000)).toString());
        }
        return task;
    }
}
