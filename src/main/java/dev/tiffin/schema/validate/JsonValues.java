package dev.tiffin.schema.validate;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Problems;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Iterator;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** JSON values as JSON Schema sees them: a number is its exact value, however it is spelt. */
public final class JsonValues {

    private JsonValues() {}

    public static boolean equal(JsonNode one, JsonNode other) {
        return canonical(one).equals(canonical(other));
    }

    /** Text that is equal for equal values. As a key it also keeps a hash table fast when hashes collide. */
    public static String canonical(JsonNode value) {
        StringBuilder text = new StringBuilder();
        append(text, value);
        return text.toString();
    }

    private static void append(StringBuilder text, JsonNode value) {
        switch (value.getNodeType()) {
            case NUMBER -> append(text, value.decimalValue());
            case STRING -> append(text, value.textValue());
            case ARRAY -> {
                text.append('[');
                value.forEach(item -> append(text, item));
                text.append(']');
            }
            case OBJECT -> {
                text.append('{');
                value.propertyStream().sorted(Map.Entry.comparingByKey()).forEach(field -> {
                    append(text, field.getKey());
                    append(text, field.getValue());
                });
                text.append('}');
            }
            default -> text.append(value.asText());
        }
    }

    /** It strips the zeros from the text, since stripTrailingZeros divides the whole number once for each. */
    private static void append(StringBuilder text, BigDecimal number) {
        String digits = number.unscaledValue().toString();
        String significant = StringUtils.stripEnd(digits, "0");
        int exponent = significant.isEmpty() ? 0 : digits.length() - significant.length() - number.scale();
        text.append('#').append(significant).append('e').append(exponent).append(';');
    }

    private static void append(StringBuilder text, String string) {
        text.append('"').append(string.length()).append(':').append(string);
    }

    public static boolean isMultiple(BigDecimal number, BigDecimal divisor) {
        int scale = Math.max(number.scale(), divisor.scale());
        BigInteger step = divisor.setScale(scale).unscaledValue();
        return number.setScale(scale).unscaledValue().remainder(step).signum() == 0;
    }

    /** Roughly the value's size in bytes. Counting stops soon after {@code cap}. */
    public static long approximateSize(JsonNode value, long cap) {
        long size = value.isTextual() ? 2 + value.textValue().length() : 2;
        if (value.isBigDecimal() || value.isBigInteger()) {
            size += value.decimalValue().precision()
                    + Math.abs(value.decimalValue().scale());
        }
        for (Iterator<String> names = value.fieldNames(); names.hasNext() && size <= cap; ) {
            size += names.next().length();
        }
        for (Iterator<JsonNode> children = value.elements(); children.hasNext() && size <= cap; ) {
            size += approximateSize(children.next(), cap - size);
        }
        return size;
    }

    /** A value as a message shows it: short, and on one line. */
    public static String show(JsonNode value) {
        return shorten(value.toString());
    }

    static String shorten(String text) {
        String quoted = Problems.quote(text);
        return quoted.substring(1, quoted.length() - 1);
    }

    public static String childPointer(String pointer, String name) {
        return pointer + JsonPointer.empty().appendProperty(name);
    }
}
