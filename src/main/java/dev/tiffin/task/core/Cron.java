package dev.tiffin.task.core;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Optional;

/**
 * A cron expression in a time zone. One that names its hours follows the wall clock: a time that a clock change skips
 * fires at the change, and one that it repeats fires once. One whose hour is {@code *} follows elapsed time.
 */
public final class Cron {
    private static final CronParser MINUTES =
            new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final CronParser SECONDS = new CronParser(CronDefinitionBuilder.defineCron()
            .withSeconds()
            .withValidRange(0, 59)
            .withStrictRange()
            .and()
            .withMinutes()
            .withValidRange(0, 59)
            .withStrictRange()
            .and()
            .withHours()
            .withValidRange(0, 23)
            .withStrictRange()
            .and()
            .withDayOfMonth()
            .withValidRange(1, 31)
            .withStrictRange()
            .and()
            .withMonth()
            .withValidRange(1, 12)
            .withStrictRange()
            .and()
            .withDayOfWeek()
            .withValidRange(0, 7)
            .withMondayDoWValue(1)
            .withIntMapping(7, 0)
            .withStrictRange()
            .and()
            .instance());

    private final ExecutionTime times;
    private final ZoneRules zone;
    private final boolean everyHour;

    /** Takes five fields, or six with seconds first. Throws {@link IllegalArgumentException} with the reason. */
    public Cron(String expression, ZoneId zone) {
        List<String> fields = List.of(expression.strip().split("\\s+"));
        if (fields.get(0).startsWith("@")) {
            throw new IllegalArgumentException("a name like @daily must be written as fields, such as 0 0 * * *");
        }
        if (expression.contains("?")) {
            throw new IllegalArgumentException("it has a '?'; write '*' for any day");
        }
        if (fields.size() != 5 && fields.size() != 6) {
            throw new IllegalArgumentException(
                    "it has " + fields.size() + " fields, not five, or six with seconds first");
        }
        this.times = ExecutionTime.forCron((fields.size() == 5 ? MINUTES : SECONDS).parse(String.join(" ", fields)));
        this.zone = zone.getRules();
        this.everyHour = fields.get(fields.size() - 4).equals("*");
    }

    /** The first tick after this time. There is none for a date that never comes, such as 30 February. */
    public Optional<Instant> after(Instant time) {
        Instant from = time.truncatedTo(ChronoUnit.SECONDS);
        return everyHour ? byElapsedTime(from) : byWallClock(from, LocalDateTime.ofInstant(from, zone.getOffset(from)));
    }

    private Optional<Instant> byElapsedTime(Instant from) {
        ZoneOffsetTransition change = zone.nextTransition(from.plusSeconds(1));
        ZoneOffset inForce = zone.getOffset(from.plusSeconds(1));
        return next(LocalDateTime.ofInstant(from, inForce))
                .map(local -> local.toInstant(inForce))
                .flatMap(tick -> change == null || tick.isBefore(change.getInstant())
                        ? Optional.of(tick)
                        : byElapsedTime(change.getInstant().minusSeconds(1)));
    }

    private Optional<Instant> byWallClock(Instant from, LocalDateTime local) {
        return next(local).flatMap(next -> {
            ZoneOffsetTransition change = zone.getTransition(next);
            if (change != null && change.isGap()) {
                return Optional.of(change.getInstant());
            }
            Instant tick = next.toInstant(zone.getOffset(next));
            return tick.isAfter(from) || change == null
                    ? Optional.of(tick)
                    : byWallClock(from, change.getDateTimeBefore().minusSeconds(1));
        });
    }

    private Optional<LocalDateTime> next(LocalDateTime after) {
        return times.nextExecution(after.atZone(ZoneOffset.UTC)).map(ZonedDateTime::toLocalDateTime);
    }
}
