package dev.tiffin.imports.formats;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.lang3.StringUtils;

/**
 * A CSV file's column names. Unless the sender gave them, they are the early line that, cut at one of the usual
 * separators, has the id column and the most of the schema's properties. What lies above that line is a title.
 *
 * @param line counting from 1, and 0 if the sender gave the names
 * @param end the characters before the first row
 */
record CsvHeader(int line, int end, CsvSyntax syntax, List<String> names) {
    private static final int MAX_LINES = 30;
    private static final Pattern LINE = Pattern.compile("([^\\r\\n]*+)(?:\\r\\n|\\r|\\n|\\z)");
    private static final Pattern TABLE_RULE = Pattern.compile("\\+?-{3,}+(?:\\+-{3,}+)++\\+?[\\r\\n]");

    /** @param known the schema's properties, folded */
    static CsvHeader find(String start, FileOptions options, Set<String> known) throws IOException {
        if (start.isBlank()) {
            throw Problems.malformed("expected CSV, but there is none");
        }
        CsvHeader header = options.columns.isEmpty() ? search(start, options, known) : fromOptions(start, options);
        if (header.line > 0 && StringUtils.containsNone(start, "\r\n")) {
            throw Problems.malformed(
                    "the CSV has no line end, and so no rows; curl's -d removes line ends, and --data-binary keeps them");
        }
        if (TABLE_RULE.matcher(start).region(header.end, start.length()).lookingAt()) {
            throw Problems.malformed(
                    "the file is a table laid out for reading, which pads and wraps its cells; export it with "
                            + "psql --csv or mysql --batch");
        }
        return header;
    }

    /** The first line, if {@code tiffin export} wrote it. Its syntax then has the options that such a file needs. */
    private static Optional<CsvHeader> ofExport(String start, FileOptions given) throws IOException {
        Matcher first = LINE.matcher(start);
        if (!first.find() || !first.group(1).contains(ExportedCsv.WHOLE_ROW)) {
            return Optional.empty();
        }
        FileOptions excel = given.withDefaults(Map.of("dialect", CsvDialect.EXCEL.optionValue()));
        // A spreadsheet may have saved it again with another separator.
        for (char separator : separators(excel)) {
            List<CsvCell> cells = firstRecord(first.group(1), new CsvSyntax(excel, separator, true));
            List<String> names = cells.stream().map(CsvCell::text).toList();
            FileOptions options = names.contains(ExportedCsv.RENAMED_ID)
                    ? excel.withDefaults(Map.of("id_column", ExportedCsv.RENAMED_ID))
                    : excel;
            int id = options.idIndex(names);
            if (id >= 0 && names.contains(ExportedCsv.WHOLE_ROW)) {
                CsvSyntax syntax =
                        new CsvSyntax(options, separator, cells.get(id).quoted());
                return Optional.of(new CsvHeader(1, first.end(), syntax, names));
            }
        }
        return Optional.empty();
    }

    private static CsvHeader search(String start, FileOptions options, Set<String> known) throws IOException {
        Optional<CsvHeader> exported = ofExport(start, options);
        if (exported.isPresent()) {
            return exported.get();
        }
        CsvHeader best = null;
        long most = -1;
        Matcher lines = LINE.matcher(start);
        for (int line = 1; line <= MAX_LINES && lines.find(); line++) {
            for (char separator : separators(options)) {
                if (lines.group(1).indexOf(separator) < 0) {
                    continue;
                }
                // The header is read with quotes, since it is what shows whether the file has any.
                List<CsvCell> cells = firstRecord(lines.group(1), new CsvSyntax(options, separator, true));
                List<String> names = cells.stream().map(CsvCell::text).toList();
                int id = options.idIndex(names);
                long matches = names.stream()
                        .map(FieldNameMatcher::folded)
                        .filter(known::contains)
                        .count();
                if (best != null
                        && best.isHeaderOf(separator, names, most, options)
                        && (id < 0 || CsvColumns.looksLikeId(names.get(0)))) {
                    // A later header belongs to the next of several joined files, and these rows are no title.
                    return best;
                }
                if (names.size() > 1 && id >= 0 && matches > most) {
                    boolean quoted = cells.get(id).quoted();
                    best = new CsvHeader(line, lines.end(), new CsvSyntax(options, separator, quoted), names);
                    most = matches;
                }
            }
        }
        if (best == null) {
            throw notFound(start, options);
        }
        return best;
    }

    /** Whether the cells are a row under this header, which is more than a title that mentions the id's column. */
    private boolean isHeaderOf(char separator, List<String> cells, long matches, FileOptions options) {
        return separator == syntax.separator
                && cells.size() == names.size()
                && cells.stream().anyMatch(cell -> !cell.isBlank())
                && (matches > 0 || (options.idIndex(names.subList(0, 1)) == 0 && CsvColumns.looksLikeId(cells.get(0))));
    }

    private static CsvHeader fromOptions(String start, FileOptions options) throws IOException {
        if (options.idIndex(options.columns) < 0) {
            throw Problems.malformed(options.asWritten("columns", "A,B") + " has no " + Problems.quote(options.idName())
                    + "; name the id's column with " + options.asWritten("id_column", "NAME"));
        }
        // The separator that comes nearest to the right number of cells, since the first row may be a bad one.
        CsvSyntax best = new CsvSyntax(options, separators(options).get(0), false);
        int least = Integer.MAX_VALUE;
        for (char separator : separators(options)) {
            CsvSyntax syntax = new CsvSyntax(options, separator, false);
            int cells =
                    firstRecord(start.replaceFirst("^[\\r\\n]+", ""), syntax).size();
            if (cells > 1 && Math.abs(cells - options.columns.size()) < least) {
                best = syntax;
                least = Math.abs(cells - options.columns.size());
            }
        }
        return new CsvHeader(0, 0, best, options.columns);
    }

    private static List<Character> separators(FileOptions options) {
        return Stream.of(options.csv.format.getDelimiterString().charAt(0), ',', ';', '\t', '|')
                .distinct()
                .toList();
    }

    private static List<CsvCell> firstRecord(String text, CsvSyntax syntax) throws IOException {
        try {
            CsvRecordReader records = new CsvRecordReader(new StringReader(text), syntax, text.contains("\n"));
            return requireNonNullElse(records.next(), List.of());
        } catch (CSVException notWithThisSeparator) {
            return List.of();
        }
    }

    private static TiffinException notFound(String start, FileOptions options) {
        return Problems.malformed("no header in the first " + MAX_LINES + " lines has a column "
                + Problems.quote(options.idName()) + " beside others; the file begins "
                + Problems.quote(start.strip().lines().findFirst().orElse(""))
                + ". Name the id's column with " + options.asWritten("id_column", "NAME")
                + ". Every batch needs the header, which Spark writes only with header=true; for a file that has none, give "
                + options.asWritten("columns", "A,B"));
    }
}
