package dev.tiffin.imports.formats;

import com.fasterxml.jackson.core.JsonParser;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A database's text format writes each backslash of a JSON row twice, and the result is often valid JSON with other
 * values. This undoes that where the dialect says so, and refuses a file that may need it where no option says.
 */
final class DoubledBackslashes {
    private static final String PAIR = "\\\\";

    private final FileOptions options;
    private final boolean doubled;

    /** Until an option, or a row that no database could have written, has settled it. */
    private boolean undecided;

    private @Nullable TiffinException pendingRefusal;

    DoubledBackslashes(FileOptions options) {
        this.options = options;
        boolean text = options.format != FileOptions.Format.PARQUET;
        doubled = text
                && switch (options.csv) {
                    case POSTGRES_TEXT, MYSQL, MYSQL_BATCH -> !Boolean.FALSE.equals(options.backslashes);
                    case REDSHIFT -> Boolean.TRUE.equals(options.backslashes);
                    default -> false;
                };
        undecided = text && options.csv == CsvDialect.UNNAMED && !Boolean.FALSE.equals(options.backslashes);
    }

    /** The row as its source held it. Fails with a 400 if it is JSON only once its backslashes are halved. */
    String undo(String row, long line) {
        if (undecided && row.indexOf('\\') >= 0) {
            check(row, line);
        }
        return doubled ? halved(row) : row;
    }

    /** A request is often a program's small batch, which has too few rows to show that its backslashes are its own. */
    void finish() {
        if (undecided && pendingRefusal != null && options.source == FileOptions.Source.COMMAND) {
            throw pendingRefusal;
        }
    }

    private void check(String row, long line) {
        if (row.replace(PAIR, "").indexOf('\\') >= 0 || !isJson(halved(row))) {
            undecided = !isJson(row);
        } else if (!isJson(row)) {
            throw refusal(line);
        } else if (pendingRefusal == null) {
            pendingRefusal = refusal(line);
        }
    }

    private TiffinException refusal(long line) {
        return Problems.malformed("line " + line + " has each backslash twice, as COPY and mysql --batch write JSON; "
                + options.advice("give {dialect=postgres-text} or {dialect=mysql-batch} to undo that, "
                        + "or {escape=none} if the file is plain JSON"));
    }

    private static String halved(String row) {
        return row.replace(PAIR, "\\");
    }

    private static boolean isJson(String row) {
        try (JsonParser parser = Json.MAPPER.createParser(row)) {
            return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
        } catch (IOException notJson) {
            return false;
        }
    }
}
