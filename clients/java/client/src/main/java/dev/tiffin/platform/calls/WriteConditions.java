package dev.tiffin.platform.calls;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.WriteOption;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A write's options taken together. Of two of a kind, the later counts. */
public record WriteConditions(Optional<Long> version, boolean mustExist, Optional<String> idempotencyKey) {

    public static WriteConditions of(WriteOption... options) {
        Optional<Long> version = Optional.empty();
        boolean mustExist = false;
        Optional<String> key = Optional.empty();
        for (WriteOption option : options) {
            if (option.key().isPresent()) {
                key = option.key();
            } else {
                version = option.version();
                mustExist = version.isEmpty();
            }
        }
        return new WriteConditions(version, mustExist, key);
    }

    /** Map.of changes its order from one JVM to the next, and new fields are stored in the order given. */
    public static <T> Map<String, T> inStableOrder(Map<String, T> byPointer) {
        return new TreeMap<>(requireNonNull(byPointer, "the map of pointers"));
    }
}
