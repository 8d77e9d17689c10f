package dev.tiffin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Which of a queue's waiting tasks start first. The lower levels keep a small share of the starts. */
public enum Priority {
    HIGH,
    NORMAL,
    LOW;

    /** As JSON has it: {@code high}, {@code normal} or {@code low}. */
    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
