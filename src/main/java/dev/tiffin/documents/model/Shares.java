package dev.tiffin.documents.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import java.math.BigDecimal;

/** Shares of a namespace's documents, from 0 to 1. They are decimals, so that 3 of 10 is not more than 0.3. */
public final class Shares {
    private static final int MAX_DIGITS = 12;

    private Shares() {}

    public static BigDecimal parse(RequestField field) {
        BigDecimal share = field.json().isNumber() ? field.json().decimalValue() : null;
        if (share == null || share.signum() < 0 || share.compareTo(BigDecimal.ONE) > 0 || share.scale() > MAX_DIGITS) {
            throw field.refuse("must be a share from 0 to 1, such as 0.1 for a tenth");
        }
        return share;
    }

    /** For a query or a command line. {@code name} starts the message of a refusal. */
    public static BigDecimal parse(String name, String text) {
        ObjectNode given = text.matches("\\d{0,3}\\.?\\d{1,20}")
                ? Json.object().put(name, new BigDecimal(text))
                : Json.object().put(name, text);
        return parse(RequestField.root(given).get(name));
    }

    public static boolean exceeds(long part, long whole, BigDecimal share) {
        return BigDecimal.valueOf(part).compareTo(share.multiply(BigDecimal.valueOf(whole))) > 0;
    }
}
