package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.faults.HistoryEvent.Chained;
import java.util.List;
import java.util.stream.Stream;

/** Submits tasks that have both a {@code then} and an {@code on_dead}, to each kind of queue in turn. */
final class ChainingClient implements ClientThreads.Step {
    /** The name of every next task. */
    static final String NEXT = "next";

    private static final List<String> QUEUES =
            List.of(SubmittingClient.REMOTE, SubmittingClient.LOCAL, CappedClient.QUEUE);

    private final FailoverClient client;
    private int turn;
    private int serial;

    ChainingClient(FailoverClient client) {
        this.client = client;
    }

    @Override
    public void run() {
        String queue = QUEUES.get(turn++ % QUEUES.size());
        SubmittingClient.submit(
                client, queue, Stream.generate(() -> task(queue)).limit(2).toList());
    }

    private ObjectNode task(String queue) {
        String id = "chain-" + serial++;
        ObjectNode task = SubmittingClient.shortTask(id, client.random);
        if (queue.equals(SubmittingClient.REMOTE)) {
            task.put("name", SubmittingClient.remoteName(client.random.nextInt(FleetUnderTest.NODES)));
        }
        Chained chain = new Chained(now(), id, id + "-then", id + "-dead");
        ObjectNode then = task.putObject("then").put("id", chain.then());
        ObjectNode onDead = task.putObject("on_dead").put("id", chain.onDead());
        Stream.of(then, onDead)
                .forEach(next -> next.put("queue", RecordingHandlers.STEPS).put("name", NEXT));
        if (client.random.nextBoolean()) {
            Stream.of(task, then, onDead).forEach(each -> each.put("key", "chain-" + queue));
        }
        client.recorder.append(chain);
        return task;
    }
}
