package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.faults.HistoryEvent.Debounced;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.platform.json.Json;

/** Submits bursts through any nodes. It takes a few keys in turn, so that each key has many bursts. */
final class DebouncingClient implements ClientThreads.Step {
    static final String NAME = "debounced";

    private static final int KEYS = 3;
    private static final long WAIT_MS = 1500;

    private final FailoverClient client;
    private int firstKey;
    private int bursts;
    private int serial;

    DebouncingClient(FailoverClient client) {
        this.client = client;
    }

    @Override
    public void run() {
        String key = "burst-k" + (firstKey + bursts++ % KEYS);
        for (int left = client.random.nextInt(1, 5); left > 0; left--) {
            String id = "burst-" + serial++;
            ObjectNode task = Json.object().put("name", NAME).put("id", id);
            task.putObject("debounce").put("key", key).put("wait", WAIT_MS + "ms");
            client.useNode(client.random.nextInt(FleetUnderTest.NODES));
            long sent = now();
            FailoverClient.Reply reply =
                    client.call("POST", "/v1/queues/" + RecordingHandlers.STEPS + "/tasks", task.toString());
            client.recorder.append(new Debounced(now(), sent, id, key, WAIT_MS, reply.result()));
            if (reply.result() == Result.UNKNOWN && reply.answer() == null) {
                // A frozen node may read this submit at any time, and it would then rightly supersede a later one.
                firstKey += KEYS;
                return;
            }
        }
    }
}
