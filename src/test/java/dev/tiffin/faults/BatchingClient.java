package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.faults.HistoryEvent.BatchCounts;
import dev.tiffin.faults.HistoryEvent.BatchShown;
import dev.tiffin.faults.HistoryEvent.Closed;
import dev.tiffin.platform.json.Json;
import java.util.List;
import java.util.stream.IntStream;

/** Opens a batch, sends its members to two queues, some of them twice, and closes it. */
final class BatchingClient implements ClientThreads.Step {
    /** The name of every callback. */
    static final String CALLBACK = "callback";

    private final FailoverClient client;
    private int serial;

    BatchingClient(FailoverClient client) {
        this.client = client;
    }

    static BatchShown status(FailoverClient client, String batch) throws InterruptedException {
        JsonNode shown = client.callUntilOk("GET", path(batch), null);
        return new BatchShown(
                now(),
                batch,
                shown.get("state").asText(),
                new BatchCounts(
                        shown.get("tasks").asLong(),
                        shown.get("done").asLong(),
                        shown.get("dead").asLong(),
                        shown.get("cancelled").asLong(),
                        shown.get("expired").asLong()));
    }

    private static String path(String batch) {
        return "/v1/batches/" + batch;
    }

    @Override
    public void run() throws InterruptedException {
        String batch = "batch-" + serial++;
        client.callUntilOk("PUT", path(batch), """
                {"then": {"queue": "%s", "name": "%s"}}""".formatted(RecordingHandlers.STEPS, CALLBACK));
        List<ObjectNode> members = IntStream.range(0, client.random.nextInt(4, 8))
                .mapToObj(i -> member(batch, i))
                .toList();
        // It ends last, so a member that counts twice brings the callback early.
        members.get(members.size() - 1).withObjectProperty("payload").put("millis", 1000);
        send(CappedClient.QUEUE, members.subList(0, 1));
        send(RecordingHandlers.STEPS, members.subList(1, members.size()));
        send(RecordingHandlers.STEPS, members.subList(1, 3));
        client.callUntilOk(
                "POST",
                path(batch) + "/close",
                Json.object().put("tasks", members.size()).toString());
        client.recorder.append(new Closed(
                now(),
                batch,
                members.stream().map(member -> member.get("id").asText()).toList()));
    }

    private ObjectNode member(String batch, int number) {
        String id = batch + "-" + number;
        ObjectNode member = SubmittingClient.shortTask(id, client.random).put("batch", batch);
        return client.random.nextInt(3) == 0 ? member.put("dedupe_key", id) : member;
    }

    private void send(String queue, List<ObjectNode> members) throws InterruptedException {
        long deadline = now() + FaultRun.PATIENCE.toMillis();
        while (!SubmittingClient.submit(client, queue, members).ok()) {
            assertThat(now())
                    .as("the time at which %s were still refused", members)
                    .isLessThan(deadline);
            Thread.sleep(500);
        }
    }
}
