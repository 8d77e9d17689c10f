package dev.tiffin.metadata.imports.files;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cells of a CSV file, a record at a time. Spaces around a cell are dropped unless they are within its quotes. */
final class CsvText implements Closeable {
    private static final CsvFactory FACTORY =
            CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();

    private final CsvParser parser;
    private long line = 1;
    private long nextLine = 1;

    CsvText(Reader text, char separator) throws IOException {
        parser = FACTORY.createParser(text);
        parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
    }

    /** Null at the end. */
    @Nullable
    List<String> next() throws IOException {
        line = nextLine;
        if (parser.nextToken() == null) {
            return null;
        }
        List<String> cells = new ArrayList<>();
        long size = 0;
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            String cell = parser.getText();
            size += cell.length() + 1;
            if (size > RowFile.MAX_ROW_CHARS) {
                throw new JsonParseException(parser, "a row is longer than " + RowFile.MAX_ROW_CHARS + " characters");
            }
            cells.add(cell);
            nextLine += cell.isEmpty() ? 0 : (cell + ".").lines().count() - 1;
        }
        nextLine++;
        return cells;
    }

    /** Where the last record began, counting from 1. */
    long line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
