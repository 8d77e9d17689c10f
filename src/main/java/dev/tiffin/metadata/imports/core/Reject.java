package dev.tiffin.metadata.imports.core;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/** A row that was not written, and why. The customer is null if the row gave none that could be read. */
public record Reject(
        long row,
        @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable String customerId,
        String detail) {
    public static Reject of(long row, Row.Bad bad) {
        return new Reject(row, bad.customerId(), bad.cause());
    }
}
