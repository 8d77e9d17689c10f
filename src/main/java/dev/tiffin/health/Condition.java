package dev.tiffin.health;

import org.jspecify.annotations.Nullable;

/** How a part is doing. {@code detail} says what is wrong with one that is down. */
public record Condition(boolean up, @Nullable String detail) {
    public static final Condition UP = new Condition(true, null);

    public static Condition down(String detail) {
        return new Condition(false, detail);
    }
}
