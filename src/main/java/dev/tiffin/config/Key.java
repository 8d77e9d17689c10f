package dev.tiffin.config;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Problems;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A setting's name, default and form. In a name, {@code *} stands for one word and {@code **} for the rest. The parser
 * refuses a value with an {@link IllegalArgumentException} whose message completes a sentence about the setting.
 */
public record Key<T>(String name, @Nullable String fallback, Function<String, T> parser) {

    private static final Pattern SIZE = Pattern.compile("([0-9]{1,10})(B|KiB|MiB|GiB)?");

    public static Key<String> text(String name, @Nullable String fallback) {
        return new Key<>(name, fallback, text -> text);
    }

    public static Key<String> matching(String name, @Nullable String fallback, String regex, String form) {
        return new Key<>(name, fallback, text -> {
            require(text.matches(regex), form, text);
            return text;
        });
    }

    public static Key<String> oneOf(String name, @Nullable String fallback, String... words) {
        return new Key<>(name, fallback, text -> {
            require(List.of(words).contains(text), "one of " + String.join(", ", words), text);
            return text;
        });
    }

    public static Key<Boolean> bool(String name, boolean fallback) {
        return new Key<>(name, Boolean.toString(fallback), text -> {
            require(text.equals("true") || text.equals("false"), "true or false", text);
            return text.equals("true");
        });
    }

    public static Key<Integer> integer(String name, int fallback, int min, int max) {
        return new Key<>(name, Integer.toString(fallback), text -> {
            boolean fits = text.matches("-?[0-9]{1,10}") && Long.parseLong(text) >= min && Long.parseLong(text) <= max;
            require(fits, "a whole number from " + min + " to " + max, text);
            return Integer.valueOf(text);
        });
    }

    public static Key<Duration> duration(String name, String fallback, String min, String max) {
        return new Key<>(name, fallback, text -> {
            Duration duration = Durations.parse(text);
            boolean fits =
                    duration.compareTo(Durations.parse(min)) >= 0 && duration.compareTo(Durations.parse(max)) <= 0;
            require(fits, "from " + min + " to " + max, text);
            return duration;
        });
    }

    /** A size like {@code 256KiB}, in bytes. */
    public static Key<Long> size(String name, String fallback, String min, String max) {
        return new Key<>(name, fallback, text -> {
            long bytes = bytes(text);
            require(bytes >= bytes(min) && bytes <= bytes(max), "from " + min + " to " + max, text);
            return bytes;
        });
    }

    /** Comma-separated words, or a list in the file. It is empty by default. */
    public static Key<List<String>> list(String name) {
        return new Key<>(name, "", text -> {
            if (text.startsWith("[")) {
                throw new IllegalArgumentException("must be a list of plain values");
            }
            return Stream.of(text.split(","))
                    .map(String::strip)
                    .filter(word -> !word.isEmpty())
                    .toList();
        });
    }

    /** This key with its first wildcard filled in. */
    public Key<T> at(String word) {
        return new Key<>(name.replaceFirst("\\*+", Matcher.quoteReplacement(word)), fallback, parser);
    }

    private static long bytes(String text) {
        Matcher match = SIZE.matcher(text);
        require(match.matches(), "a size like 512B, 256KiB or 16MiB", text);
        int unit = List.of("B", "KiB", "MiB", "GiB").indexOf(requireNonNullElse(match.group(2), "B"));
        return Math.min(Long.parseLong(match.group(1)), Integer.MAX_VALUE) << (10 * unit);
    }

    private static void require(boolean holds, String form, String text) {
        if (!holds) {
            throw new IllegalArgumentException("must be " + form + ", not " + Problems.quote(text));
        }
    }
}
