package dev.tiffin.imports.formats;

import static dev.tiffin.imports.formats.CsvDialect.MYSQL;
import static dev.tiffin.imports.formats.CsvDialect.REDSHIFT;
import static dev.tiffin.imports.formats.CsvDialect.SNOWFLAKE;
import static dev.tiffin.imports.formats.CsvDialect.SPARK;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.apache.commons.csv.CSVFormat;

/** How one file spells its cells: its dialect, with the sender's other options and with what its header shows. */
final class CsvSyntax {
    enum Backslashes {
        ARE_TEXT,
        /** As Spark writes. */
        ESCAPE_IN_QUOTES,
        ESCAPE_EVERYWHERE
    }

    final FileOptions options;
    final CsvDialect dialect;
    final char separator;
    final boolean quotedHeader;
    final boolean quotes;
    final char quote;
    final Backslashes backslashes;
    final boolean trims;
    final List<String> nulls;

    CsvSyntax(FileOptions options, char separator, boolean quotedHeader) {
        dialect = options.csv;
        this.options = options;
        this.separator = separator;
        this.quotedHeader = quotedHeader;
        quotes =
                options.quote == null ? dialect.format.isQuoteCharacterSet() || quotedHeader : !options.quote.isEmpty();
        quote = "'".equals(options.quote) ? '\'' : '"';
        boolean escapesByDefault =
                dialect == SNOWFLAKE ? !quotes : dialect == SPARK || dialect.format.isEscapeCharacterSet();
        if (!requireNonNullElse(options.backslashes, escapesByDefault)) {
            backslashes = Backslashes.ARE_TEXT;
        } else if (dialect == SPARK || (dialect.isEditedByHand() && quotes && !isDatabaseSeparator())) {
            backslashes = Backslashes.ESCAPE_IN_QUOTES;
        } else {
            backslashes = Backslashes.ESCAPE_EVERYWHERE;
        }
        trims = dialect.isEditedByHand() && backslashes != Backslashes.ESCAPE_EVERYWHERE;
        if (options.nullText == null) {
            // With no escape character, MySQL writes a null as the bare word, and \N only as someone's text.
            nulls = dialect == MYSQL && backslashes == Backslashes.ARE_TEXT ? List.of("NULL") : dialect.nulls;
        } else {
            nulls = dialect.isEditedByHand() ? List.of(options.nullText, "") : List.of(options.nullText);
        }
    }

    /** Databases' text formats, which have no quotes, mostly use these. */
    boolean isDatabaseSeparator() {
        return separator == '\t' || separator == '|';
    }

    /** Whether a null is in quotes too, in a row that has every cell in quotes. */
    boolean quotesNulls() {
        return dialect == REDSHIFT
                || (quotedHeader && dialect.isEditedByHand())
                || (dialect == SPARK && (quotedHeader || !options.columns.isEmpty()));
    }

    /** Whether {@code ""} is a null. Most programs that quote what needs no quotes, such as pandas, write it for one. */
    boolean isQuotedEmptyNull(boolean everyCellQuoted) {
        return "".equals(options.nullText) || (dialect.isEditedByHand() && (quotedHeader || everyCellQuoted));
    }

    /** It reports no nulls, since commons-csv knows one spelling of them and takes an escaped {@code \\N} for it. */
    CSVFormat format() {
        return dialect.format
                .builder()
                .setDelimiter(separator)
                .setQuote(quotes ? Character.valueOf(quote) : null)
                .setEscape(backslashes == Backslashes.ESCAPE_EVERYWHERE ? Character.valueOf('\\') : null)
                .setIgnoreSurroundingSpaces(trims)
                .setNullString(null)
                .setQuoteMode(null)
                .get();
    }
}
