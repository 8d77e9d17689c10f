package dev.tiffin.metadata.imports.files;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tiffin.wire.Problems;
import java.io.IOException;
import java.io.StringReader;
import java.text.Normalizer;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/**
 * A CSV file's line of column names. It is the early line that, cut at one of the usual separators, has the id column
 * and the most of the schema's properties. What lies above it is a title.
 *
 * @param line counting from 1
 * @param offset the characters before it
 */
record Header(int line, int offset, char separator, List<String> names) {
    private static final int MAX_LINES = 30;
    private static final Pattern LINE = Pattern.compile("([^\\r\\n]*+)(?:\\r\\n|\\r|\\n|\\z)");

    static Header find(String start, Dialect dialect, Shape shape) throws IOException {
        Set<String> known = shape.properties().stream().map(Header::folded).collect(Collectors.toSet());
        Header best = null;
        long most = -1;
        Matcher lines = LINE.matcher(start);
        for (int line = 1; line <= MAX_LINES && lines.find(); line++) {
            for (char separator : new char[] {',', ';', '\t', '|'}) {
                Header header = new Header(line, lines.start(), separator, cells(lines.group(1), separator));
                long matches = header.names.stream()
                        .map(Header::folded)
                        .filter(known::contains)
                        .count();
                if (header.names.size() > 1
                        && match(dialect.idName(), header.names).isPresent()
                        && matches > most) {
                    best = header;
                    most = matches;
                }
            }
        }
        if (best == null) {
            throw Problems.malformed(
                    start.isBlank()
                            ? "expected CSV, but there is none"
                            : "no header in the first " + MAX_LINES + " lines has a column "
                                    + Problems.quote(dialect.idName())
                                    + " beside others; the file begins "
                                    + Problems.quote(
                                            start.strip().lines().findFirst().orElse(""))
                                    + ". Name the id's column with " + dialect.option("id_column", "NAME")
                                    + ". Every batch needs the header, and Spark writes one only with header=true");
        }
        if (StringUtils.containsNone(start, "\r\n")) {
            throw Problems.malformed(
                    "the CSV has no line end, and so no rows; curl's -d removes line ends, and --data-binary keeps them");
        }
        return best;
    }

    /** The name itself, or else the only one that differs from it just in letter case, spaces or punctuation. */
    static Optional<String> match(String name, Collection<String> names) {
        if (names.contains(name)) {
            return Optional.of(name);
        }
        String wanted = folded(name);
        List<String> alike =
                names.stream().filter(each -> folded(each).equals(wanted)).toList();
        return alike.size() == 1 && !wanted.isEmpty() ? Optional.of(alike.get(0)) : Optional.empty();
    }

    private static String folded(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[\\h\\s_.-]", "");
    }

    private static List<String> cells(String line, char separator) throws IOException {
        try (CsvText text = new CsvText(new StringReader(line), separator)) {
            return requireNonNullElse(text.next(), List.of());
        } catch (JsonProcessingException notWithThisSeparator) {
            return List.of();
        }
    }
}
