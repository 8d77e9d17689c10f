package dev.tiffin.platform.json;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import java.util.Locale;
import java.util.Optional;

/** Writes the fields of a task that are more than a text, for a client's submit and a node's replies alike. */
public final class FlowFields {
    private FlowFields() {}

    public static void put(ObjectNode task, DedupeUntil until) {
        task.put(
                "dedupe_until",
                until instanceof DedupeUntil.Elapsed elapsed
                        ? Durations.format(elapsed.time())
                        : until.toString().toLowerCase(Locale.ROOT));
    }

    public static void put(ObjectNode task, Debounce debounce) {
        ObjectNode json =
                task.putObject("debounce").put("key", debounce.key()).put("wait", Durations.format(debounce.quiet()));
        Optional.ofNullable(debounce.maxWait()).ifPresent(limit -> json.put("max_wait", Durations.format(limit)));
    }
}
