package dev.tiffin.tasks.schedules;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * A schedule as the fleet stores it.
 *
 * @param portableCron all that a node of the first release knows of its times; see {@link CronExpression#forFirstRelease}
 * @param task the JSON of the task to submit
 * @param since when its times were set, or it was resumed; no earlier tick fires
 * @param expression as the user wrote it, if that differs
 */
public record Schedule(
        String name,
        @JsonProperty("cron") String portableCron,
        String timezone,
        String queue,
        String task,
        Instant since,
        @Nullable String expression,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean paused) {

    /** Throws {@link IllegalArgumentException} if the expression is not valid, or has no tick after {@code since}. */
    static Schedule of(String name, String cron, String timezone, String queue, String task, Instant since) {
        CronExpression times = new CronExpression(cron, ZoneId.of(timezone));
        if (times.nextTickAfter(since).isEmpty()) {
            throw new IllegalArgumentException("its date never comes");
        }
        String portable = times.forFirstRelease();
        return new Schedule(name, portable, timezone, queue, task, since, portable.equals(cron) ? null : cron, false);
    }

    /** A node of the first release knows no pause, so it is given times that never come. */
    Schedule asPaused() {
        return new Schedule(name, CronExpression.NEVER, timezone, queue, task, since, writtenCron(), true);
    }

    /** Putting the same times again, as a deploy does, must not skip a tick that is due. The ticks of a pause are skipped. */
    Schedule replacing(Schedule old) {
        return !old.paused && old.writtenCron().equals(writtenCron()) && old.timezone.equals(timezone)
                ? new Schedule(name, portableCron, timezone, queue, task, old.since, expression, paused)
                : this;
    }

    String writtenCron() {
        return requireNonNullElse(expression, portableCron);
    }

    CronExpression times() {
        return CronExpression.stored(writtenCron(), ZoneId.of(timezone));
    }
}
