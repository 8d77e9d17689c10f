package dev.tiffin.imports.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Problems;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sender's options for reading a file, such as its encoding and its CSV dialect. Immutable. */
public final class FileOptions {
    public enum Format {
        JSON_ARRAY,
        /** A row on each line. An array, or objects spread over lines, are read too. */
        NDJSON,
        CSV,
        /** Only the command reads it. */
        PARQUET
    }

    /** Where the options were given, which decides how messages spell them. */
    public enum Source {
        QUERY,
        COMMAND
    }

    private static final Pattern OPTION = Pattern.compile("\\{(\\w+)=([^}]*)}");
    private static final Map<String, CsvDialect> DIALECTS = Stream.of(CsvDialect.values())
            .filter(dialect -> dialect != CsvDialect.UNNAMED)
            .collect(Collectors.toMap(CsvDialect::optionValue, dialect -> dialect));

    final Format format;
    final Source source;
    final @Nullable String namespace;
    final @Nullable String idColumn;
    final List<String> columns;
    final Charset encoding;
    final @Nullable Character decimal;
    final @Nullable DateTimeFormatter dateFormat;
    final @Nullable ZoneId timeZone;
    final CsvDialect csv;

    /** The rows are merge patches, in which a null removes its field. So a flat row gains no null that it lacks. */
    final boolean merges;

    // Each of these three overrides the CSV dialect's own way, and is null unless the sender gave it.
    final @Nullable Boolean backslashes;

    /** Empty for none. */
    final @Nullable String quote;

    final @Nullable String nullText;

    /** What the {@code key=value} folders above the file say of all its rows. A row's own field comes first. */
    final Map<String, String> folderFields;

    private final List<String> ignored;
    private final Map<String, String> ignoredByFolded = new HashMap<>();
    private final Function<String, Optional<String>> lookup;

    /** {@code lookup} gives a value by its query parameter's name. A bad one is a 400. */
    public FileOptions(Format format, Source source, Function<String, Optional<String>> lookup) {
        this(format, source, lookup, Map.of());
    }

    public FileOptions(
            Format format, Source source, Function<String, Optional<String>> lookup, Map<String, String> folderFields) {
        this.folderFields = folderFields;
        this.format = format;
        this.source = source;
        this.lookup = lookup;
        namespace = lookup.apply("namespace")
                .map(name -> ResourceNames.check("namespace", name))
                .orElse(null);
        idColumn = lookup.apply("id_column").orElse(null);
        columns = list("columns");
        ignored = list("ignore_columns");
        ignored.forEach(name -> ignoredByFolded.put(FieldNameMatcher.folded(name), name));
        encoding = requireNonNullElse(
                read("encoding", "a character set like windows-1252 or utf-16", Charset::forName), UTF_8);
        decimal = readChoice("decimal", Map.of("point", '.', "comma", ','));
        dateFormat = read("date_format", "a pattern like d/M/yyyy", FileOptions::strictDateFormat);
        timeZone = read("timezone", "a zone like UTC or Europe/Paris", ZoneId::of);
        backslashes = readChoice("escape", Map.of("quote", false, "none", false, "backslash", true));
        quote = readChoice("quote", Map.of("double", "\"", "single", "'", "none", ""));
        merges = lookup.apply("mode").filter("merge"::equals).isPresent();
        nullText = lookup.apply("null").orElse(null);
        csv = requireNonNullElse(readChoice("dialect", DIALECTS), CsvDialect.UNNAMED);
        if (namespace == null && (format == Format.CSV || idColumn != null)) {
            throw needsNamespace();
        }
    }

    public Format format() {
        return format;
    }

    /** The same, with these values for the options that the sender didn't give. */
    FileOptions withDefaults(Map<String, String> defaults) {
        return new FileOptions(
                format,
                source,
                name -> lookup.apply(name).or(() -> Optional.ofNullable(defaults.get(name))),
                folderFields);
    }

    /** An option as the sender would write it. */
    public String asWritten(String name, String value) {
        return source == Source.QUERY ? "?" + name + "=" + value : "--" + name.replace('_', '-') + " " + value;
    }

    /** A fixed message, with each {@code {name=value}} in it as the sender would write that option. */
    String advice(String template) {
        return OPTION.matcher(template).replaceAll(option -> asWritten(option.group(1), option.group(2)));
    }

    String idName() {
        return requireNonNullElse(idColumn, "customer_id");
    }

    /** Where the id's column is among these names, or -1. */
    int idIndex(List<String> names) {
        return FieldNameMatcher.indexOf(idName(), names);
    }

    boolean ignoresAny() {
        return !ignored.isEmpty();
    }

    /** An ignored name also stands for those that are spelt alike, unless {@code isExact}: "_id" must leave "id". */
    boolean ignores(String name, Predicate<String> isExact) {
        String alike = ignoredByFolded.get(FieldNameMatcher.folded(name));
        return alike != null && (ignored.contains(name) || !isExact.test(alike));
    }

    String askForDialect() {
        return "name the program that wrote the file with " + asWritten("dialect", "NAME") + ": "
                + String.join(", ", new TreeSet<>(DIALECTS.keySet()));
    }

    TiffinException needsNamespace() {
        return Problems.malformed("flat rows, as in CSV, need " + asWritten("namespace", "NAME"));
    }

    private List<String> list(String name) {
        return lookup.apply(name).stream()
                .flatMap(names -> Stream.of(names.split(",")))
                .map(String::strip)
                .toList();
    }

    private <T> @Nullable T readChoice(String name, Map<String, T> words) {
        return read(
                name,
                String.join(" or ", new TreeSet<>(words.keySet())),
                text -> Optional.ofNullable(words.get(text)).orElseThrow(IllegalArgumentException::new));
    }

    private <T> @Nullable T read(String name, String form, Function<String, T> parser) {
        Optional<String> given = lookup.apply(name);
        try {
            return given.map(parser).orElse(null);
        } catch (IllegalArgumentException | DateTimeException e) {
            throw Problems.malformed(asWritten(name, Problems.quote(given.orElseThrow())) + " must be " + form);
        }
    }

    /** Strict, so that 31/02 is no date. The pattern's "y" then has to be "u", which needs no era. */
    private static DateTimeFormatter strictDateFormat(String pattern) {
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
