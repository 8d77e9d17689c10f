package dev.tiffin.task.schedule;

import dev.tiffin.task.core.Cron;
import java.time.Instant;
import java.time.ZoneId;

/**
 * A schedule as the fleet stores it.
 *
 * @param task the JSON of the task to submit
 * @param since when its times were set; no earlier tick fires
 */
public record Schedule(String name, String cron, String timezone, String queue, String task, Instant since) {
    Cron times() {
        return new Cron(cron, ZoneId.of(timezone));
    }
}
