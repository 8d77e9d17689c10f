package dev.tiffin.imports.parquet;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_TIME;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.parquet.RecordConverter.ValueReader;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.JsonHeapEstimate;
import dev.tiffin.platform.json.Problems;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Parquet's single values as JSON, with every digit. A value that has no such form is a 400, whose text follows a name. */
final class ParquetScalars {
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    private static final long SECONDS_PER_DAY = 86_400;

    /** RFC 3339 has years of four digits. Databases write their "infinity" as a time outside them. */
    private static final Instant EARLIEST = Instant.parse("0000-01-01T00:00:00Z");

    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999999999Z");
    private static final int LARGEST_JSON_TREE = 24 << 20;

    private ParquetScalars() {}

    static boolean isBytes(PrimitiveType type) {
        PrimitiveTypeName stored = type.getPrimitiveTypeName();
        return type.getLogicalTypeAnnotation() == null
                && (stored == PrimitiveTypeName.BINARY || stored == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY);
    }

    static TiffinException unsupported(String column, String type) {
        return Problems.malformed("the column " + Problems.quote(column) + " has the Parquet type " + type
                + ", which can't be imported; export it as JSON or text, or leave it out with --ignore-columns");
    }

    static ValueReader reader(PrimitiveType type, String name) {
        LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
        if (meaning == null || meaning instanceof UnknownLogicalTypeAnnotation) {
            return plain(type);
        } else if (meaning instanceof StringLogicalTypeAnnotation || meaning instanceof EnumLogicalTypeAnnotation) {
            return ofBytes(bytes -> TextNode.valueOf(text(bytes)));
        } else if (meaning instanceof JsonLogicalTypeAnnotation) {
            return ofBytes(bytes -> json(text(bytes)));
        } else if (meaning instanceof IntLogicalTypeAnnotation integer) {
            return integer.isSigned() ? plain(type) : ofInteger(type, value -> unsigned(value, integer.getBitWidth()));
        } else if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
            return decimal(type, decimal.getScale());
        } else if (meaning instanceof DateLogicalTypeAnnotation) {
            return ofInteger(type, ParquetScalars::date);
        } else if (meaning instanceof TimeLogicalTypeAnnotation time) {
            return ofInteger(type, value -> time(span(value, time.getUnit()), time.isAdjustedToUTC()));
        } else if (meaning instanceof TimestampLogicalTypeAnnotation time) {
            return ofInteger(type, value -> timestamp(span(value, time.getUnit()), time.isAdjustedToUTC()));
        } else if (meaning instanceof IntervalLogicalTypeAnnotation) {
            return ofBytes(ParquetScalars::interval);
        } else if (meaning instanceof UUIDLogicalTypeAnnotation) {
            return ofBytes(bytes -> TextNode.valueOf(type.stringifier().stringify(bytes)));
        } else if (meaning instanceof Float16LogicalTypeAnnotation) {
            return ofBytes(bytes -> floating(type.stringifier().stringify(bytes)));
        }
        throw unsupported(name, meaning.toString());
    }

    /** Jackson gives the shortest digits that read back as the same float, which Java 17 doesn't always. */
    private static ValueReader plain(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> (group, field, at) -> BooleanNode.valueOf(group.getBoolean(field, at));
            case INT32, INT64 -> ofInteger(type, LongNode::valueOf);
            case FLOAT -> (group, field, at) -> floating(digitsOf(group.getFloat(field, at)));
            case DOUBLE -> (group, field, at) -> floating(NumberOutput.toString(group.getDouble(field, at), true));
            case INT96 -> (group, field, at) -> sparkTimestamp(group.getInt96(field, at));
            case BINARY, FIXED_LEN_BYTE_ARRAY ->
                ofBytes(bytes -> TextNode.valueOf(Base64.getEncoder().encodeToString(bytes.getBytes())));
        };
    }

    private static ValueReader ofInteger(PrimitiveType type, LongFunction<JsonNode> convert) {
        return type.getPrimitiveTypeName() == PrimitiveTypeName.INT32
                ? (group, field, at) -> convert.apply(group.getInteger(field, at))
                : (group, field, at) -> convert.apply(group.getLong(field, at));
    }

    private static ValueReader ofBytes(Function<Binary, JsonNode> convert) {
        return (group, field, at) -> convert.apply(group.getBinary(field, at));
    }

    private static String text(Binary bytes) {
        try {
            return UTF_8.newDecoder().decode(bytes.toByteBuffer()).toString();
        } catch (CharacterCodingException e) {
            throw Problems.malformed("is not valid UTF-8");
        }
    }

    private static JsonNode json(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        try {
            JsonHeapEstimate.check("it", JsonHeapEstimate.of(bytes), LARGEST_JSON_TREE);
            return Json.parse(bytes);
        } catch (TiffinException e) {
            throw Problems.malformed("can't be read: " + e.getMessage());
        }
    }

    private static JsonNode unsigned(long value, int bits) {
        return bits == Long.SIZE
                ? Json.parse(Long.toUnsignedString(value))
                : LongNode.valueOf(Integer.toUnsignedLong((int) value));
    }

    /** Parsed from text, since that keeps the spelling: a BigDecimal would be written as 0E-9. */
    private static ValueReader decimal(PrimitiveType type, int scale) {
        Function<BigInteger, JsonNode> exact = digits -> Json.parse(new BigDecimal(digits, scale).toPlainString());
        return switch (type.getPrimitiveTypeName()) {
            case INT32, INT64 -> ofInteger(type, digits -> exact.apply(BigInteger.valueOf(digits)));
            default -> ofBytes(digits -> exact.apply(new BigInteger(digits.getBytes())));
        };
    }

    /** From 2^24 on, the shortest digits may spell another whole number than the float holds. */
    private static String digitsOf(float value) {
        float size = Math.abs(value);
        return size >= 0x1p24f && size < 0x1p53f
                ? NumberOutput.toString((double) value, true)
                : NumberOutput.toString(value, true);
    }

    /** Java gives an exponent from ten million on. This gives one only where JavaScript would. */
    private static JsonNode floating(String digits) {
        if (digits.equals("NaN") || digits.endsWith("Infinity")) {
            throw Problems.malformed("is " + digits + ", which JSON can't hold; export a null if there is no value");
        }
        if (digits.indexOf('E') < 0 || !digits.matches(".*E(-[1-6]|1?[0-9]|20)")) {
            return Json.parse(digits);
        }
        BigDecimal number = new BigDecimal(digits).stripTrailingZeros();
        return Json.parse(number.setScale(Math.max(1, number.scale())).toPlainString());
    }

    private static Duration span(long count, LogicalTypeAnnotation.TimeUnit unit) {
        return Duration.of(
                count,
                switch (unit) {
                    case MILLIS -> ChronoUnit.MILLIS;
                    case MICROS -> ChronoUnit.MICROS;
                    case NANOS -> ChronoUnit.NANOS;
                });
    }

    private static JsonNode date(long days) {
        Instant midnight = instant(Duration.ofDays(days));
        return TextNode.valueOf(LocalDate.ofInstant(midnight, ZoneOffset.UTC).toString());
    }

    private static JsonNode time(Duration sinceMidnight, boolean utc) {
        if (sinceMidnight.isNegative() || sinceMidnight.toSeconds() >= SECONDS_PER_DAY) {
            throw Problems.malformed("is not a time of day before 24:00");
        }
        return TextNode.valueOf(ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(sinceMidnight)) + (utc ? "Z" : ""));
    }

    private static JsonNode timestamp(Duration since1970, boolean utc) {
        return TextNode.valueOf(
                ISO_LOCAL_DATE_TIME.format(instant(since1970).atOffset(ZoneOffset.UTC)) + (utc ? "Z" : ""));
    }

    /** Nanoseconds of the day, and a Julian day. */
    private static JsonNode sparkTimestamp(Binary bytes) {
        ByteBuffer parts = ByteBuffer.wrap(bytes.getBytes()).order(LITTLE_ENDIAN);
        return timestamp(Duration.ofNanos(parts.getLong()).plusDays(parts.getInt() - JULIAN_DAY_OF_1970), true);
    }

    private static Instant instant(Duration since1970) {
        Instant time = Instant.EPOCH.plus(since1970);
        if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
            throw Problems.malformed("is outside the years 0000 to 9999; export a null if there is no time");
        }
        return time;
    }

    /** Months, days and milliseconds. RFC 3339 allows no gap between the units of a duration. */
    private static JsonNode interval(Binary bytes) {
        ByteBuffer parts = ByteBuffer.wrap(bytes.getBytes()).order(LITTLE_ENDIAN);
        long months = Integer.toUnsignedLong(parts.getInt());
        long days = Integer.toUnsignedLong(parts.getInt());
        Duration rest = Duration.ofMillis(Integer.toUnsignedLong(parts.getInt()));
        BigDecimal seconds = BigDecimal.valueOf(rest.toMillis() % 60_000, 3).stripTrailingZeros();
        return TextNode.valueOf("P" + (months == 0 ? "" : months + "M") + days + "DT" + rest.toHours() + "H"
                + rest.toMinutesPart() + "M" + seconds.toPlainString() + "S");
    }
}
