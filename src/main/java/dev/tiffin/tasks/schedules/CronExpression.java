package dev.tiffin.tasks.schedules;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cron expression in a time zone. One that names its hours follows the wall clock: a time that a clock change skips
 * fires at the change, and one that it repeats fires once. One whose hour is {@code *} follows elapsed time.
 *
 * <p>No library fits. cron-utils, Spring and Quartz each get a skipped hour, a range that passes its field's end, or
 * crontab's rule for the two day fields wrong, and none can write the form that {@link #forFirstRelease} stores.
 */
final class CronExpression {
    /** 30 February. */
    static final String NEVER = "0 0 30 2 *";

    private static final Pattern IGNORED_TAIL = Pattern.compile("(/[^\\s,|/-]+)/[^\\s,|]*|([^\\s,|-])-+(?![^\\s,|])");

    private static final Map<String, String> NICKNAMES = Map.of(
            "@HOURLY", "0 * * * *",
            "@DAILY", "0 0 * * *",
            "@MIDNIGHT", "0 0 * * *",
            "@WEEKLY", "0 0 * * 0",
            "@MONTHLY", "0 0 1 * *",
            "@YEARLY", "0 0 1 1 *",
            "@ANNUALLY", "0 0 1 1 *");

    private final String expression;
    private final boolean hasSeconds;
    private final boolean everyHour;
    private final List<CronPattern> patterns;
    private final ZoneRules zone;

    /** Takes five fields, or six with seconds first. Throws {@link IllegalArgumentException} with the reason. */
    CronExpression(String expression, ZoneId zone) {
        String written = expression.strip().toUpperCase(Locale.ROOT);
        List<String> fields = List.of(NICKNAMES.getOrDefault(written, written).split("\\s+"));
        if (fields.get(0).startsWith("@")) {
            throw new IllegalArgumentException(
                    "write @hourly, @daily, @weekly, @monthly or @yearly alone, or fields such as 0 0 * * *");
        }
        if (expression.contains("?")) {
            throw new IllegalArgumentException("it has a '?'; write '*' for any day");
        }
        if (fields.size() != 5 && fields.size() != 6) {
            throw new IllegalArgumentException(
                    "it has " + fields.size() + " fields, not five, or six with seconds first");
        }
        this.expression = expression;
        this.hasSeconds = fields.size() == 6;
        this.everyHour = fields.get(fields.size() - 4).equals("*");
        this.patterns = CronPattern.allOf(
                hasSeconds
                        ? fields
                        : Stream.concat(Stream.of("0"), fields.stream()).toList());
        this.zone = zone.getRules();
    }

    /** For a stored expression. The first release took, and ignored, a second step or a dash after a range. */
    static CronExpression stored(String expression, ZoneId zone) {
        return new CronExpression(IGNORED_TAIL.matcher(expression).replaceAll("$1$2"), zone);
    }

    /**
     * An expression by which a node of the first release fires at the same times or, if there is none, never. It is
     * the one that was given if that will do.
     */
    String forFirstRelease() {
        List<List<String>> each = patterns.stream()
                .flatMap(pattern -> pattern.forFirstRelease().stream())
                .toList();
        if (each.size() < patterns.size()) {
            return NEVER;
        }
        String same = IntStream.range(hasSeconds ? 0 : 1, 6)
                .mapToObj(i -> each.stream().map(fields -> fields.get(i)).toList())
                .map(choices -> choices.stream().distinct().count() == 1 ? choices.get(0) : String.join("|", choices))
                .collect(joining(" "));
        return same.equalsIgnoreCase(expression.strip().replaceAll("\\s+", " ")) ? expression : same;
    }

    /** The first tick after this time. There is none for a date that never comes, such as 30 February. */
    Optional<Instant> nextTickAfter(Instant time) {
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
        return patterns.stream()
                .flatMap(pattern -> pattern.next(after).stream())
                .min(Comparator.naturalOrder());
    }
}
