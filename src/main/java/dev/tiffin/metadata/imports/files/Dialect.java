package dev.tiffin.metadata.imports.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.TiffinException;
import dev.tiffin.wire.Names;
import dev.tiffin.wire.Problems;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to read a file: what its sender has said about the things that it can't say for itself. */
public final class Dialect {
    public enum Format {
        JSON_ARRAY,
        /** A row on each line. An array, or objects spread over lines, are read too. */
        NDJSON,
        CSV
    }

    /** Where the options were given, which is how messages must spell them. */
    public enum Source {
        QUERY,
        COMMAND
    }

    final Format format;
    final Source source;
    final @Nullable String namespace;
    final @Nullable String idColumn;
    final List<String> ignored;
    final Charset encoding;
    final @Nullable Character decimal;
    final @Nullable DateTimeFormatter dateFormat;
    final @Nullable ZoneId timeZone;
    final boolean backslashes;
    private final Function<String, Optional<String>> options;

    /** {@code options} gives a value by its query parameter's name. A bad one is a 400. */
    public Dialect(Format format, Source source, Function<String, Optional<String>> options) {
        this.format = format;
        this.source = source;
        this.options = options;
        namespace = options.apply("namespace")
                .map(name -> Names.check("namespace", name))
                .orElse(null);
        idColumn = options.apply("id_column").orElse(null);
        ignored = options.apply("ignore_columns").stream()
                .flatMap(names -> Stream.of(names.split(",")))
                .map(String::strip)
                .toList();
        encoding = read("encoding", "a character set like windows-1252 or utf-16", Charset::forName)
                .orElse(UTF_8);
        decimal = word("decimal", Map.of("point", '.', "comma", ',')).orElse(null);
        dateFormat =
                read("date_format", "a pattern like d/M/yyyy", Dialect::dates).orElse(null);
        timeZone =
                read("timezone", "a zone like UTC or Europe/Paris", ZoneId::of).orElse(null);
        backslashes = word("escape", Map.of("quote", false, "backslash", true)).orElse(false);
        if (namespace == null && (format == Format.CSV || idColumn != null)) {
            throw needsNamespace();
        }
    }

    /** An option as the sender would write it. */
    public String option(String name, String value) {
        return source == Source.QUERY ? "?" + name + "=" + value : "--" + name.replace('_', '-') + " " + value;
    }

    String idName() {
        return requireNonNullElse(idColumn, "customer_id");
    }

    TiffinException needsNamespace() {
        return Problems.malformed("flat rows, as in CSV, need " + option("namespace", "NAME"));
    }

    private <T> Optional<T> word(String name, Map<String, T> words) {
        return read(name, String.join(" or ", new TreeSet<>(words.keySet())), text -> {
            if (!words.containsKey(text)) {
                throw new IllegalArgumentException(text);
            }
            return words.get(text);
        });
    }

    private <T> Optional<T> read(String name, String form, Function<String, T> parser) {
        return options.apply(name).map(text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException | DateTimeException e) {
                throw Problems.malformed(option(name, Problems.quote(text)) + " must be " + form);
            }
        });
    }

    /** Strict, so that 31/02 is no date. The pattern's "y" then has to be "u", which needs no era. */
    private static DateTimeFormatter dates(String pattern) {
        if (!pattern.matches("(?=.*d)(?=.*M)(?=.*yyyy)[dMy/., -]+")) {
            throw new IllegalArgumentException(pattern);
        }
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern.replace('y', 'u'))
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }
}
