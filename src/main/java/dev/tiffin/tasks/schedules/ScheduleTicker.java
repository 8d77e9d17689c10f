package dev.tiffin.tasks.schedules;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.coordination.Fleet;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.schedules.ScheduleStore.Cursor;
import dev.tiffin.tasks.submit.TaskParser;
import dev.tiffin.tasks.submit.TaskSubmitter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Fires the schedules. Every worker node watches them all, each a little later than the one before it in the fleet,
 * so the first normally fires and any other can take over. A tick's de-duplication key makes it run once regardless.
 */
public final class ScheduleTicker {
    private static final long CHECK_EVERY_MS = 100;
    private static final long DELAY_PER_RANK_MS = 1000;
    private static final int MAX_RANK = 5;
    private static final long RETRY_MS = 1000;

    private final Vertx vertx;
    private final ScheduleStore schedules;
    private final TaskParser parser;
    private final TaskSubmitter submitter;
    private final Fleet fleet;
    private final Clock clock;
    /** When to check each next. One that is being checked has {@link Long#MAX_VALUE}. */
    private final Map<Schedule, Long> nextCheck = new ConcurrentHashMap<>();

    private long timer;

    public ScheduleTicker(
            Vertx vertx,
            ScheduleStore schedules,
            TaskParser parser,
            TaskSubmitter submitter,
            Fleet fleet,
            Clock clock) {
        this.vertx = vertx;
        this.schedules = schedules;
        this.parser = parser;
        this.submitter = submitter;
        this.fleet = fleet;
        this.clock = clock;
    }

    public void start() {
        timer = vertx.setPeriodic(CHECK_EVERY_MS, id -> fireDue());
    }

    public void stop() {
        vertx.cancelTimer(timer);
    }

    private void fireDue() {
        Map<String, Schedule> all = schedules.known();
        nextCheck.keySet().removeIf(schedule -> !schedule.equals(all.get(schedule.name())));
        if (all.isEmpty()) {
            return;
        }
        long now = clock.millis();
        int rank = Math.min(MAX_RANK, fleet.withRole("worker").indexOf(fleet.id()));
        long dueBy = now - DELAY_PER_RANK_MS * rank;
        for (Schedule schedule : all.values()) {
            if (!schedule.paused() && nextCheck.getOrDefault(schedule, 0L) <= dueBy) {
                nextCheck.put(schedule, Long.MAX_VALUE);
                Futures.attempt(() -> schedules.cursor(schedule).compose(cursor -> fireIfDue(schedule, cursor, dueBy)))
                        .map(cursor -> cursor.error() != null ? now + RETRY_MS : nextTick(schedule, cursor))
                        .otherwise(now + RETRY_MS)
                        .onSuccess(time -> nextCheck.put(schedule, time));
            }
        }
    }

    private Future<Cursor> fireIfDue(Schedule schedule, Cursor cursor, long dueBy) {
        Instant tick = Instant.ofEpochMilli(nextTick(schedule, cursor));
        if (tick.toEpochMilli() > dueBy) {
            return Future.succeededFuture(cursor);
        }
        ObjectNode task = ((ObjectNode) Json.parse(schedule.task()))
                .put("id", schedule.name() + "@" + tick)
                .put("dedupe_key", "schedule:" + schedule.name() + "@" + tick);
        return submitter
                .submit(schedule.queue(), () -> List.of(parser.parseOne(schedule.queue(), RequestField.root(task))))
                // This one stands for any others that were missed.
                .map(new Cursor(Instant.ofEpochMilli(dueBy), tick, null))
                .otherwise(failure -> new Cursor(cursor.through(), cursor.fired(), Problems.describe(failure)))
                .compose(next -> schedules.moveCursor(schedule, cursor, next));
    }

    private static long nextTick(Schedule schedule, Cursor cursor) {
        Optional<Instant> tick = schedule.times().nextTickAfter(cursor.through());
        return tick.map(Instant::toEpochMilli).orElse(Long.MAX_VALUE);
    }
}
