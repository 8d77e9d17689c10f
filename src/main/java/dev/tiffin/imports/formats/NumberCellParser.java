package dev.tiffin.imports.formats;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads the numbers in one file's cells, and never guesses what a comma or a point means. */
final class NumberCellParser {
    private static final Pattern PLAIN =
            Pattern.compile("(?:\\+|(-))?(?=\\.?[0-9])0*+([0-9]*+)(?:(\\.[0-9]++)|\\.)?([eE][+-]?[0-9]++)?");
    private static final Pattern GROUPED = Pattern.compile("[+-]?[1-9][0-9]{0,2}(?:[,'\\h][0-9]{3})++(?:\\.[0-9]++)?");
    private static final Pattern PUNCTUATED = Pattern.compile("[+-]?[0-9][0-9.,'\\h]*+(?:[eE][+-]?[0-9]++)?");
    private static final Pattern NUMERIC = Pattern.compile(
            "[+-]?(?=[.,]?[0-9])(?:[0-9]{1,3}(?:[.,'\\h][0-9]{3})++|[0-9]*+)(?:[.,][0-9]*+)?(?:[eE][+-]?[0-9]++)?"
                    + "|[+-]?[0-9]++[.,][0-9]++");
    private static final Pattern THOUSANDS_OR_DECIMAL = Pattern.compile("[+-]?[1-9][0-9]{0,2}\\.[0-9]{3}");

    /** From this many digits Excel saves a number as it shows it, rounded. */
    private static final int EXCEL_ROUNDS = 12;

    private final FileOptions options;
    private @Nullable TiffinException pendingRefusal;
    private boolean sawDecimalPoint;
    private boolean sawComma;

    NumberCellParser(FileOptions options) {
        this.options = options;
    }

    /** Whether it is a number under one decimal mark or the other. */
    static boolean looksNumeric(String text) {
        return NUMERIC.matcher(text).matches();
    }

    /** Whether it means the same without the sender's decimal mark. */
    boolean isPlain(String text) {
        return plain(text).equals(text);
    }

    JsonNode read(FieldText cell, boolean integer) {
        String text = cell.text();
        Matcher number = PLAIN.matcher(plain(text));
        if (!number.matches()) {
            boolean punctuated = PUNCTUATED.matcher(text).matches();
            if (options.decimal == null && punctuated) {
                sawComma |= text.contains(",");
                throw ambiguous(cell);
            }
            if (options.decimal != null && (punctuated || looksNumeric(text))) {
                throw cell.refuse(options.advice(
                        options.decimal == ','
                                ? "is not a number under {decimal=comma}, where numbers look like 1.234,5"
                                : "is not a number under {decimal=point}, where numbers look like 1,234.5"));
            }
            throw cell.refuse("is not a number; leave the cell empty if there is none");
        }
        if (THOUSANDS_OR_DECIMAL.matcher(text).matches()) {
            pendingRefusal = pendingRefusal == null ? ambiguous(cell) : pendingRefusal;
        } else {
            sawDecimalPoint |= number.group(3) != null;
        }
        JsonNode value = Json.parse(requireNonNullElse(number.group(1), "")
                + (number.group(2).isEmpty() ? "0" : number.group(2))
                + requireNonNullElse(number.group(3), "")
                + requireNonNullElse(number.group(4), ""));
        return integer && !value.isIntegralNumber() ? asInteger(cell, value) : value;
    }

    /** Refuses a file that has numbers like 1.234, signs of a decimal comma, and no sign of a decimal point. */
    void finish(char separator) {
        if (options.decimal == null && pendingRefusal != null && !sawDecimalPoint && (sawComma || separator == ';')) {
            throw pendingRefusal;
        }
    }

    /** With a decimal point, and nothing between thousands. */
    private String plain(String text) {
        if (options.decimal == null) {
            return text;
        }
        String pointed = options.decimal == '.' ? text : StringUtils.replaceChars(text, ",.", ".,");
        return GROUPED.matcher(pointed).matches() ? pointed.replaceAll("[,'\\h]", "") : pointed;
    }

    /** pandas writes 3 as 3.0 in a column that has gaps. */
    private static JsonNode asInteger(FieldText cell, JsonNode value) {
        BigDecimal exact = value.decimalValue();
        if (exact.scale() < 0 && exact.precision() - exact.scale() >= EXCEL_ROUNDS) {
            throw mayHaveLostDigits(cell);
        }
        return withoutZeroFraction(value);
    }

    /** In Parquet, pandas stores such a column as doubles, which skip integers from 2^53 on. */
    static JsonNode floatAsInteger(FieldText cell, JsonNode value) {
        if (Math.abs(value.doubleValue()) >= 0x1p53) {
            throw mayHaveLostDigits(cell);
        }
        return withoutZeroFraction(value);
    }

    private static TiffinException mayHaveLostDigits(FieldText cell) {
        return cell.refuse("may have lost digits; export the column as text, or with all its digits");
    }

    static JsonNode withoutZeroFraction(JsonNode value) {
        BigDecimal exact = value.decimalValue();
        return exact.stripTrailingZeros().scale() <= 0 ? BigIntegerNode.valueOf(exact.toBigInteger()) : value;
    }

    private TiffinException ambiguous(FieldText cell) {
        return cell.refuse(options.advice(
                "depends on the decimal mark; give {decimal=comma} for 1.234,5 or {decimal=point} for 1,234.5"));
    }
}
