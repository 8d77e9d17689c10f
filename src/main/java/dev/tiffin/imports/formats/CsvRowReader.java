package dev.tiffin.imports.formats;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.schema.shapes.FieldSchema;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.io.IOUtils;

/** Reads the rows of one CSV file, or of several that were joined. */
final class CsvRowReader {
    private static final int HEADER_WITHIN_CHARS = 64 << 10;

    /** psql's count of rows, and the end of Postgres' COPY data. */
    private static final Pattern FOOTER = Pattern.compile("\\(\\d+ rows?\\)|\\\\\\.");

    private final FileOptions options;
    private final FieldSchema schema;
    private final CellConverter converter;
    private final CsvAmbiguityCheck ambiguity;
    private final String foldedId;

    /** The schema's properties and the first header's names, folded. */
    private final Set<String> knownNames;

    private CsvColumns columns;

    static List<String> read(BufferedReader text, FileOptions options, FieldSchema schema, Consumer<SourcedRow> each)
            throws IOException {
        String start = RowFileReader.peek(text, HEADER_WITHIN_CHARS);
        Set<String> known = new HashSet<>();
        schema.properties().forEach(name -> known.add(FieldNameMatcher.folded(name)));
        CsvHeader header = CsvHeader.find(start, options, known);
        IOUtils.skipFully(text, header.end());
        CsvRowReader rows = new CsvRowReader(header, header.syntax().options, schema, known);
        CsvRecordReader records =
                new CsvRecordReader(text, header.syntax(), start.contains("\n") || !start.contains("\r"));
        try {
            for (List<CsvCell> cells = records.next(); cells != null; cells = records.next()) {
                rows.readRecord(cells, header.line() + records.line(), each);
            }
        } catch (CSVException e) {
            // The library counts lines from the first row, so its own numbers would mislead.
            String cause = String.valueOf(e.getMessage()).replaceAll("^\\(startline .*?\\) | at line: .*", "");
            throw Problems.malformed("invalid CSV in the row at line " + (header.line() + records.line()) + ": " + cause
                    + ". A quote within quotes is written twice; for Spark's \\\" give "
                    + options.asWritten("escape", "backslash") + ", or " + options.askForDialect());
        }
        rows.ambiguity.throwIfFromDatabase();
        rows.converter.finish(header.syntax().separator);
        return notes(header);
    }

    private CsvRowReader(CsvHeader header, FileOptions options, FieldSchema schema, Set<String> knownNames) {
        this.options = options;
        this.schema = schema;
        this.knownNames = knownNames;
        converter = new CellConverter(options);
        ambiguity = new CsvAmbiguityCheck(header.syntax(), options);
        foldedId = FieldNameMatcher.folded(options.idName());
        columns = new CsvColumns(header.names(), options, schema, converter);
        header.names().forEach(name -> knownNames.add(FieldNameMatcher.folded(name)));
    }

    private static List<String> notes(CsvHeader header) {
        List<String> notes = new ArrayList<>();
        if (header.line() > 1) {
            notes.add("The header is on line " + header.line() + "; what is above it is left out.");
        }
        if (header.names().get(0).isBlank()) {
            notes.add("The first column has no name, as pandas writes its index; it is left out.");
        }
        return notes;
    }

    private void readRecord(List<CsvCell> cells, long line, Consumer<SourcedRow> each) {
        if (!hasText(cells, text -> !text.isBlank())
                || (cells.size() == 1 && FOOTER.matcher(cells.get(0).text()).matches())) {
            return;
        }
        if (isHeader(cells, line)) {
            columns = new CsvColumns(cells.stream().map(CsvCell::text).toList(), options, schema, converter);
            return;
        }
        ambiguity.checkRow(cells, columns.idCell(cells), line);
        CsvColumns under = columns;
        each.accept(new SourcedRow(row(cells, line), line, () -> under.cellsByName(cells)));
    }

    /** It runs twice on every row, so it makes no stream. */
    private static boolean hasText(List<CsvCell> cells, Predicate<String> wanted) {
        for (CsvCell cell : cells) {
            if (wanted.test(cell.text())) {
                return true;
            }
        }
        return false;
    }

    /** Each of several joined files has its own header, whose columns may be others or in another order. */
    private boolean isHeader(List<CsvCell> cells, long line) {
        if (!hasText(cells, this::isIdName) || columns.wholeRowText(cells).startsWith("{")) {
            return false;
        }
        List<String> names = cells.stream().map(CsvCell::text).toList();
        if (names.get(names.size() - 1).equals(ExportedCsv.WHOLE_ROW) && options.idIndex(names) == 0) {
            return true;
        }
        List<String> others = names.stream()
                .filter(name -> !name.isBlank() && !isIdName(name))
                .map(FieldNameMatcher::folded)
                .toList();
        long familiar = others.stream().filter(knownNames::contains).count();
        boolean hasId = options.idIndex(names) >= 0;
        if (hasId && !others.isEmpty() && familiar == others.size()) {
            return true;
        }
        String asId = columns.idCell(cells).text();
        // A row's values may be names too, such as "email", but its id is none.
        boolean idIsName = knownNames.contains(FieldNameMatcher.folded(asId));
        if (!hasId || !options.columns.isEmpty() || (!idIsName && CsvColumns.looksLikeId(asId))) {
            return false;
        }
        if (idIsName && familiar > 0 && 2 * familiar >= others.size()) {
            return true;
        }
        if (familiar > 0 || asId.equals(columns.idName())) {
            throw Problems.malformed("line " + line + " may be a row or the header of another file, with other "
                    + "columns; import such files one by one, or if it is a row, give "
                    + options.asWritten("columns", "A,B"));
        }
        return false;
    }

    /** It runs on every cell, so it folds only one that is about as long and starts alike. */
    private boolean isIdName(String text) {
        return text.length() >= foldedId.length()
                && text.length() <= options.idName().length() + foldedId.length()
                && (text.regionMatches(true, 0, foldedId, 0, 1) || text.regionMatches(0, options.idName(), 0, 1))
                && FieldNameMatcher.folded(text).equals(foldedId);
    }

    private ImportRow row(List<CsvCell> cells, long line) {
        try {
            columns.requireCellsMatchHeader(cells);
            if (!columns.wholeRowText(cells).isEmpty()) {
                ExportedCsv.WholeRow whole = columns.wholeRow(cells);
                return new ImportRow.Change(whole.customerId(), requireNonNull(options.namespace), whole.data(), null);
            }
            requireTreeFits(cells);
            String customerId = columns.customerId(cells);
            JsonNode document = columns.document(cells, () -> ambiguity.noteEmptyAsNull(line));
            return new ImportRow.Change(customerId, requireNonNull(options.namespace), document, null);
        } catch (TiffinException e) {
            return ImportRow.Invalid.of(columns.idOfRejected(cells), e.getMessage());
        }
    }

    private static void requireTreeFits(List<CsvCell> cells) {
        int length = 0;
        for (CsvCell cell : cells) {
            length += cell.text().length();
        }
        if (length > RowFileReader.ALWAYS_FITS_CHARS) {
            RowFileReader.requireTreeFits(cells.stream()
                    .map(CsvCell::text)
                    .filter(text -> text.contains("[") || text.contains("{"))
                    .collect(joining()));
        }
    }
}
