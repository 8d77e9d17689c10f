package dev.tiffin.faults;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Submits more tasks at once than a queue's caps let run, with every priority, three groups and a few keys. */
final class CappedClient implements ClientThreads.Step {
    static final String QUEUE = "capped";
    /** The bridge worker's tasks. The others go to the nodes' own handlers. */
    static final String CAPPED_NAME = "narrow";

    static final int QUEUE_CAP = 4;
    static final int NAME_CAP = 2;
    static final int GROUP_CAP = 2;

    private static final List<String> PRIORITIES = List.of("high", "normal", "low");

    private final FailoverClient client;
    private int serial;

    CappedClient(FailoverClient client) {
        this.client = client;
    }

    static void prepare(FailoverClient client) throws InterruptedException {
        client.callUntilOk("PUT", "/v1/queues/" + QUEUE, """
                {"owner": "faults", "partitions": 3, "timeout": "8s", "max_attempts": 100,
                 "backoff": {"min": "100ms", "max": "1s"}, "concurrency": %d,
                 "names": {"%s": {"concurrency": %d}}, "groups": {"concurrency": %d}}""".formatted(QUEUE_CAP, CAPPED_NAME, NAME_CAP, GROUP_CAP));
    }

    @Override
    public void run() {
        SubmittingClient.submit(
                client, QUEUE, Stream.generate(this::task).limit(8).toList());
    }

    private ObjectNode task() {
        Random random = client.random;
        ObjectNode task = SubmittingClient.shortTask(QUEUE + "-" + serial++, random)
                .put("priority", PRIORITIES.get(random.nextInt(PRIORITIES.size())));
        // Tasks with no group are the third group.
        int group = random.nextInt(3);
        if (group > 0) {
            task.put("group", "tenant" + group);
        }
        if (random.nextInt(5) < 2) {
            task.put("name", CAPPED_NAME);
        }
        if (random.nextBoolean()) {
            task.put("key", QUEUE + "-k" + random.nextInt(4));
        } else if (random.nextInt(20) == 0) {
            // It is likely to be running when its queue changes owner.
            task.withObjectProperty("payload").put("millis", 2500);
        }
        return task;
    }
}
