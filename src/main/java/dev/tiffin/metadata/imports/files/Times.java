package dev.tiffin.metadata.imports.files;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns exported dates and times into RFC 3339, and never guesses a zone or the order of day and month. */
final class Times {
    private static final Pattern RFC_3339 =
            Pattern.compile("(?i)\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)");
    private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)");
    private static final Pattern TIME =
            Pattern.compile("(?i)[T ](?<hour>\\d\\d?)(?<rest>:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?)"
                    + "(\\h?(?<half>[AP])M)? ?((?<utc>Z|UTC)|(?<offset>[+-]\\d\\d(:?\\d\\d)?))?$");

    private record Parts(LocalDateTime local, @Nullable ZoneOffset offset) {}

    private final Dialect dialect;

    Times(Dialect dialect) {
        this.dialect = dialect;
    }

    /** pandas and Excel add midnight to a date. */
    String date(String name, String text) {
        LocalDateTime local = parse(name, text).local();
        if (!local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw Values.refuse(name, text, "has a time of day, but the schema wants a date");
        }
        return local.toLocalDate().toString();
    }

    String dateTime(String name, String text) {
        return RFC_3339.matcher(text).matches()
                ? text
                : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(moment(name, text));
    }

    Instant instant(String name, String text) {
        return moment(name, text).toInstant();
    }

    private OffsetDateTime moment(String name, String text) {
        Parts parts = parse(name, text);
        if (parts.offset() != null) {
            return parts.local().atOffset(parts.offset());
        }
        if (dialect.timeZone == null) {
            throw Values.refuse(name, text, "has no time zone; give one, such as " + dialect.option("timezone", "UTC"));
        }
        List<ZoneOffset> offsets = dialect.timeZone.getRules().getValidOffsets(parts.local());
        if (offsets.size() != 1) {
            throw Values.refuse(
                    name, text, "falls in a change of the clocks in " + dialect.timeZone + "; add its offset");
        }
        return parts.local().atOffset(offsets.get(0));
    }

    private Parts parse(String name, String text) {
        String bare = text.strip();
        Matcher time = TIME.matcher(bare);
        try {
            if (!time.find()) {
                return new Parts(day(name, bare).atStartOfDay(), null);
            }
            int hour = Integer.parseInt(time.group("hour"));
            if (time.group("half") != null && hour <= 12) {
                hour = hour % 12 + (time.group("half").equalsIgnoreCase("P") ? 12 : 0);
            }
            String offset = time.group("utc") != null ? "Z" : time.group("offset");
            return new Parts(
                    day(name, bare.substring(0, time.start()))
                            .atTime(LocalTime.parse("00" + time.group("rest")).withHour(hour)),
                    offset == null ? null : ZoneOffset.of(offset));
        } catch (DateTimeException e) {
            throw Values.refuse(
                    name,
                    text,
                    dialect.dateFormat == null
                            ? "is not a date and time that exists"
                            : "is not a date that exists, in the form that " + dialect.option("date_format", "PATTERN")
                                    + " gave");
        }
    }

    private LocalDate day(String name, String text) {
        Matcher day = YEAR_FIRST.matcher(text);
        if (day.matches()) {
            return LocalDate.of(
                    Integer.parseInt(day.group(1)), Integer.parseInt(day.group(2)), Integer.parseInt(day.group(3)));
        }
        if (dialect.dateFormat != null) {
            return LocalDate.parse(text, dialect.dateFormat);
        }
        if (text.matches("-?\\d+(\\.\\d+)?")) {
            throw Values.refuse(
                    name,
                    text,
                    "is a number and not a date like 2026-01-31; format the column as dates, "
                            + "or in pandas give date_format=\"iso\"");
        }
        throw Values.refuse(
                name,
                text,
                "is not a date like 2026-01-31; give its form, such as "
                        + dialect.option("date_format", "d/M/yyyy") + " for day first or "
                        + dialect.option("date_format", "M/d/yyyy") + " for month first");
    }
}
