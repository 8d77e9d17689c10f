package dev.tiffin.platform.input;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A place in a request's envelope. Each reader returns the value there, or fails with a 400 that points at it. An
 * absent field and a null are alike: readers refuse both, and {@link #optional} takes both.
 */
public final class RequestField {
    private static final Instant YEAR_0 = Instant.parse("0000-01-01T00:00:00Z");
    private static final Instant YEAR_10000 = Instant.parse("+10000-01-01T00:00:00Z");

    private final JsonNode node;
    private final @Nullable RequestField parent;
    private final String name;

    private RequestField(JsonNode node, @Nullable RequestField parent, String name) {
        this.node = node;
        this.parent = parent;
        this.name = name;
    }

    public static RequestField root(JsonNode body) {
        return new RequestField(body, null, "");
    }

    /** Requires an object with no fields but these. */
    public RequestField object(String... known) {
        List<String> names = Arrays.asList(known);
        if (!node.isObject()) {
            expect(false, "an object" + (known.length == 0 ? "" : " (of " + String.join(", ", names) + ")"));
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            if (!names.contains(field.getKey())) {
                String hint = ResourceNames.nearest(field.getKey(), names)
                        .map(near -> ResourceNames.isLikelyTypo(field.getKey(), near)
                                ? "; the nearest is '" + near + "'"
                                : "; the fields are " + String.join(", ", names))
                        .orElse("");
                throw get(field.getKey()).refuse("is not a known field" + hint);
            }
        }
        return this;
    }

    /** This place without the read-only fields that a reply adds, so that what a GET gave can be sent back. */
    public RequestField ignoring(String... readOnly) {
        return node instanceof ObjectNode fields
                ? new RequestField(
                        Json.object().<ObjectNode>setAll(fields).remove(Arrays.asList(readOnly)), parent, name)
                : this;
    }

    public RequestField get(String field) {
        return new RequestField(node.path(field), this, field);
    }

    public boolean isPresent() {
        return !node.isMissingNode() && !node.isNull();
    }

    public <T> Optional<T> optional(Function<RequestField, T> reader) {
        return isPresent() ? Optional.of(reader.apply(this)) : Optional.empty();
    }

    /** The value as it came, which is a {@link MissingNode} if the field is absent. */
    public JsonNode json() {
        return node;
    }

    public String text() {
        expect(node.isTextual(), "a string");
        return node.textValue();
    }

    /** Text that is not blank, of at most {@code maxLength} characters. */
    public String text(int maxLength) {
        String text = text();
        if (text.isBlank() || text.length() > maxLength) {
            throw refuse("must have from 1 to " + maxLength + " characters, and not be blank");
        }
        return text;
    }

    public String id(RequestLimits limits) {
        String id = idText();
        return checked(() -> limits.checkId("it", id));
    }

    /** An id or key, whose length the caller must check. An integer stands for its digits. */
    public String idText() {
        expect(node.isTextual() || node.isIntegralNumber(), "a string or an integer");
        return node.asText();
    }

    /** Runs a check whose messages start with "it", and points its refusal at this field. */
    public <T> T checked(Supplier<T> check) {
        try {
            return check.get();
        } catch (TiffinException e) {
            throw Problems.field(e.status(), pointer(), e.getMessage().replaceFirst("^it ", ""));
        }
    }

    public boolean bool() {
        expect(node.isBoolean(), "true or false");
        return node.booleanValue();
    }

    public long wholeNumber(long min, long max) {
        expect(node.isNumber(), "a whole number");
        if (!node.canConvertToExactIntegral() || !node.canConvertToLong()) {
            throw notWithin(min, max);
        }
        checkRange(node.longValue(), min, max);
        return node.longValue();
    }

    /** This and the other checks of a value also serve a caller that has the field's value without JSON. */
    public void checkRange(long value, long min, long max) {
        if (value < min || value > max) {
            throw notWithin(min, max);
        }
    }

    private TiffinException notWithin(long min, long max) {
        return refuse("must be a whole number from " + min + " to " + max);
    }

    public int integer(int min, int max) {
        return (int) wholeNumber(min, max);
    }

    public double positiveNumber() {
        expect(node.isNumber(), "a number");
        if (node.doubleValue() <= 0 || !Double.isFinite(node.doubleValue())) {
            throw refuse("must be a number above 0");
        }
        return node.doubleValue();
    }

    public Duration duration() {
        expect(node.isTextual(), "a duration like \"10s\"");
        try {
            return Durations.parse(node.textValue());
        } catch (IllegalArgumentException e) {
            throw refuse(Problems.describe(e));
        }
    }

    public Duration duration(Duration min, Duration max) {
        Duration duration = duration();
        checkRange(duration, min, max);
        return duration;
    }

    public void checkRange(Duration value, Duration min, Duration max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw refuse("must be from " + Durations.format(min) + " to " + Durations.format(max));
        }
    }

    public Instant time() {
        try {
            OffsetDateTime time = OffsetDateTime.parse(text());
            if (time.getYear() >= 0 && time.getYear() <= 9999) {
                return time.toInstant();
            }
        } catch (DateTimeParseException e) {
            // The same fault as below.
        }
        throw notATime(text());
    }

    /** Refuses a time that RFC 3339 can't write. */
    public void checkYear(Instant time) {
        if (time.isBefore(YEAR_0) || !time.isBefore(YEAR_10000)) {
            throw notATime(time.toString());
        }
    }

    private TiffinException notATime(String text) {
        String hint = text.matches(".*T.* \\d\\d:\\d\\d") ? "; in a URL, write + as %2B" : "";
        return refuse("must be an RFC 3339 time like 2026-01-31T09:30:00Z, not " + Problems.quote(text) + hint);
    }

    /** The constant whose name, in lower case, is the text. */
    public <E extends Enum<E>> E oneOf(Class<E> type) {
        String text = text();
        List<String> words = new ArrayList<>();
        for (E constant : type.getEnumConstants()) {
            String word = constant.name().toLowerCase(Locale.ROOT);
            if (word.equals(text)) {
                return constant;
            }
            words.add(word);
        }
        throw refuse("must be one of " + String.join(", ", words) + ", not " + Problems.quote(text));
    }

    public <T> List<T> list(Function<RequestField, T> reader) {
        expect(node.isArray(), "an array");
        List<T> items = new ArrayList<>(node.size());
        for (int i = 0; i < node.size(); i++) {
            items.add(reader.apply(new RequestField(node.get(i), this, Integer.toString(i))));
        }
        return items;
    }

    /** An object whose keys are the user's. */
    public <T> Map<String, T> map(Function<RequestField, T> reader) {
        expect(node.isObject(), "an object");
        Map<String, T> entries = new LinkedHashMap<>();
        node.fieldNames().forEachRemaining(key -> entries.put(key, reader.apply(get(key))));
        return entries;
    }

    /** A 400 whose complaint completes a sentence about this field. */
    public TiffinException refuse(String complaint) {
        return Problems.field(400, pointer(), complaint);
    }

    /** The same as a 413. */
    public TiffinException refuseAsTooLarge(String complaint) {
        return Problems.field(413, pointer(), complaint);
    }

    private void expect(boolean holds, String what) {
        if (!holds) {
            String found = node.getNodeType().name().toLowerCase(Locale.ROOT);
            throw refuse(node.isMissingNode() ? "is required" : "must be " + what + ", but is a JSON " + found);
        }
    }

    private String pointer() {
        return parent == null ? "" : parent.pointer() + JsonPointer.empty().appendProperty(name);
    }
}
