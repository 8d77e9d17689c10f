package dev.tiffin.task.schedule;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.bus.Futures;
import dev.tiffin.task.Engine;
import dev.tiffin.task.Submits;
import dev.tiffin.task.schedule.Schedules.Cursor;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Fires the schedules. Every worker node watches them all, each a little later than the one before it in the fleet,
 * so the first normally fires and any other can stand in. A tick's de-duplication key makes it run once regardless.
 */
public final class Ticker {
    private static final long LOOK_EVERY_MS = 100;
    private static final long STAND_IN_MS = 1000;
    private static final int MAX_RANK = 5;
    private static final long RETRY_MS = 1000;

    private final Engine engine;
    private final Schedules schedules;
    private final Submits submits;
    /** When to look at each next. One that is being looked at has no time. */
    private final Map<Schedule, Long> due = new ConcurrentHashMap<>();

    private long timer;

    public Ticker(Engine engine, Schedules schedules, Submits submits) {
        this.engine = engine;
        this.schedules = schedules;
        this.submits = submits;
    }

    public void start() {
        timer = engine.vertx().setPeriodic(LOOK_EVERY_MS, id -> look());
    }

    public void stop() {
        engine.vertx().cancelTimer(timer);
    }

    private void look() {
        Map<String, Schedule> all = schedules.catalog().all();
        due.keySet().removeIf(schedule -> !schedule.equals(all.get(schedule.name())));
        if (all.isEmpty()) {
            return;
        }
        long now = engine.clock().millis();
        long mine = now
                - STAND_IN_MS
                        * Math.min(
                                MAX_RANK,
                                engine.fleet()
                                        .withRole("worker")
                                        .indexOf(engine.fleet().id()));
        for (Schedule schedule : all.values()) {
            if (due.getOrDefault(schedule, 0L) <= mine) {
                due.put(schedule, Long.MAX_VALUE);
                Futures.attempt(() -> schedules.cursor(schedule).compose(cursor -> fireIfDue(schedule, cursor, mine)))
                        .map(cursor -> cursor.error() != null
                                ? now + RETRY_MS
                                : next(schedule, cursor)
                                        .map(Instant::toEpochMilli)
                                        .orElse(Long.MAX_VALUE))
                        .otherwise(now + RETRY_MS)
                        .onSuccess(time -> due.put(schedule, time));
            }
        }
    }

    private Future<Cursor> fireIfDue(Schedule schedule, Cursor cursor, long dueBy) {
        Instant tick = next(schedule, cursor)
                .filter(time -> time.toEpochMilli() <= dueBy)
                .orElse(null);
        if (tick == null) {
            return Future.succeededFuture(cursor);
        }
        ObjectNode task = ((ObjectNode) Json.parse(schedule.task()))
                .put("id", schedule.name() + "@" + tick)
                .put("dedupe_key", "schedule:" + schedule.name() + "@" + tick);
        // This one stands for any others that were missed.
        Cursor fired = new Cursor(Instant.ofEpochMilli(dueBy), tick, null);
        return submits.submit(
                        schedule.queue(),
                        () -> List.of(schedules
                                .reader()
                                .one(Field.root(task), engine.clock().millis())))
                .transform(result -> schedules.move(
                        schedule,
                        cursor,
                        result.succeeded()
                                ? fired
                                : new Cursor(cursor.through(), cursor.fired(), Problems.describe(result.cause()))));
    }

    private static Optional<Instant> next(Schedule schedule, Cursor cursor) {
        return schedule.times().after(cursor.through());
    }
}
