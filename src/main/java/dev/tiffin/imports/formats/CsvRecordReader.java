package dev.tiffin.imports.formats;

import static dev.tiffin.imports.formats.CsvDialect.EXCEL;
import static dev.tiffin.imports.formats.CsvDialect.UNNAMED;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The cells of a CSV file, a record at a time. Broken syntax is a {@link CSVException}. The caller closes the text. */
final class CsvRecordReader {
    /** Well above the columns of a spreadsheet. */
    private static final int MAX_CELLS = 100_000;

    /** A formula that is only a text, which exports use so that Excel keeps leading zeros. It doubles its quotes. */
    private static final Pattern TEXT_FORMULA = Pattern.compile("=\"((?:[^\"]++|\"\")*+)\"");

    private final CsvSyntax syntax;
    private final String separator;
    private final boolean escapes;
    private final CsvRecordBuffer buffer;

    /** The characters of the current record as the file has them. */
    private final StringBuilder raw;

    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private long line = 1;

    /** @param lineFeeds whether the file ends its lines with a line feed, and not with a carriage return alone */
    CsvRecordReader(Reader text, CsvSyntax syntax, boolean lineFeeds) throws IOException {
        this.syntax = syntax;
        separator = String.valueOf(syntax.separator);
        escapes = syntax.backslashes == CsvSyntax.Backslashes.ESCAPE_EVERYWHERE;
        boolean plain = syntax.backslashes == CsvSyntax.Backslashes.ARE_TEXT;
        buffer = new CsvRecordBuffer(plain ? text : new CsvEscapeRewriter(text, syntax, lineFeeds));
        raw = buffer.kept();
        parser = syntax.format().parse(buffer);
        records = parser.iterator();
    }

    /** Null at the end. */
    @Nullable
    List<CsvCell> next() throws IOException {
        line = parser.getCurrentLineNumber() + 1;
        try {
            return records.hasNext() ? cells(records.next()) : null;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Where the last record began, counting from 1. */
    long line() {
        return line;
    }

    private List<CsvCell> cells(CSVRecord record) throws CSVException {
        if (record.size() > MAX_CELLS) {
            throw new CSVException("a row has more than %s cells", MAX_CELLS);
        }
        int[] starts = cellStarts(record);
        boolean everyCellQuoted = true;
        for (int i = 0; i < starts.length && everyCellQuoted; i++) {
            everyCellQuoted = isQuote(starts[i]);
        }
        boolean quotesSayNothing = everyCellQuoted && syntax.quotesNulls();
        List<CsvCell> cells = new ArrayList<>(starts.length);
        for (int i = 0; i < starts.length; i++) {
            boolean quoted = isQuote(starts[i]);
            String text = syntax.trims && !quoted ? record.get(i).trim() : record.get(i);
            if (i == 0 && !quoted && text.indexOf(RowFileReader.BYTE_ORDER_MARK) == 0) {
                // Each of several joined files may start with one, and it hides a quote from the parser.
                text = syntax.quotes ? StringUtils.unwrap(text.substring(1), syntax.quote) : text.substring(1);
            }
            String inFormula = inFormula(text, quoted);
            boolean literal = inFormula != null || (quoted && !quotesSayNothing);
            text = inFormula == null ? text : inFormula;
            boolean isNull;
            if (literal) {
                isNull = text.isEmpty() && (inFormula != null || syntax.isQuotedEmptyNull(everyCellQuoted));
            } else if (escapes && !quoted) {
                isNull = spellsNull(starts[i]);
            } else {
                isNull = syntax.nulls.contains(text);
            }
            cells.add(new CsvCell(text, quoted, literal, isNull));
        }
        return cells;
    }

    /** Where each cell's first character is in the buffer. A cell ends at the first separator that isn't in its text. */
    private int[] cellStarts(CSVRecord record) {

        int[] starts = new int[record.size()];
        int at = buffer.recordAt(record.getCharacterPosition());
        for (int i = 0; i < starts.length; i++) {
            int separators = i == 0 ? 0 : 1 + StringUtils.countMatches(record.get(i - 1), syntax.separator);
            for (int passed = 0; passed < separators; passed++) {
                at = raw.indexOf(separator, at) + 1;
            }
            while (syntax.trims && !endsCell(at) && Character.isWhitespace(raw.charAt(at))) {
                at++;
            }
            starts[i] = at;
        }
        return starts;
    }

    private boolean isQuote(int at) {
        return syntax.quotes && !endsCell(at) && raw.charAt(at) == syntax.quote;
    }

    private boolean endsCell(int at) {
        char next = at < raw.length() ? raw.charAt(at) : '\n';
        return next == syntax.separator || next == '\n' || next == '\r';
    }

    /** By the file's own characters, in which {@code \N} is a null and {@code \\N} is not. */
    private boolean spellsNull(int at) {
        for (String spelling : syntax.nulls) {
            int end = at + spelling.length();
            if (end <= raw.length() && endsCell(end) && spelling.equals(raw.substring(at, end))) {
                return true;
            }
        }
        return false;
    }

    /** Unless the file is known to be a spreadsheet's, it may be someone's own text, so only the plainest ones count. */
    private @Nullable String inFormula(String text, boolean quoted) {
        CsvDialect dialect = syntax.dialect;
        if (!text.startsWith("=\"") || (dialect != UNNAMED && dialect != EXCEL)) {
            return null;
        }
        Matcher formula = TEXT_FORMULA.matcher(text);
        if (!formula.matches()) {
            return null;
        }
        String inner = formula.group(1);
        if (dialect == EXCEL) {
            return inner.replace("\"\"", "\"");
        }
        boolean likeNumber = "0123456789+\"".contains(text.substring(2, 3));
        return !inner.contains("\"") && (!quoted || likeNumber) ? inner : null;
    }
}
