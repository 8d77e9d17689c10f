package dev.tiffin.tasks.workers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskFlowJson;
import dev.tiffin.tasks.scheduler.WorkerAttempt;

/** A delivery as a bridge worker or a webhook gets it. */
public final class DeliveryJson {
    private DeliveryJson() {}

    public static byte[] of(String queue, WorkerAttempt attempt, int maxAttempts) {
        TaskFlow flow = attempt.task().flow();
        ObjectNode json = attempt.task()
                .toJson(queue, attempt.headers())
                .put("priority", flow.priority().label())
                .put("group", flow.group())
                .put("delivery", attempt.id())
                .put("attempt", attempt.number())
                .put("max_attempts", maxAttempts)
                .put("deadline", attempt.firstDeadline().toString())
                .put("timeout", Durations.format(attempt.timeout()));
        TaskFlowJson.putParent(json, flow);
        return Json.bytes(json);
    }
}
