package dev.tiffin.metadata.imports.files;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;

/**
 * Turns Spark's {@code \"} and {@code \\} within quotes into standard CSV. Jackson's own escape character would also
 * turn an unquoted {@code C:\temp} into a tab.
 */
final class BackslashQuotes extends Reader {
    private final BufferedReader text;
    private boolean quoted;
    private boolean owesQuote;

    BackslashQuotes(BufferedReader text) {
        this.text = text;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        for (int i = 0; i < length; i++) {
            int next = next();
            if (next < 0) {
                return i == 0 ? -1 : i;
            }
            into[offset + i] = (char) next;
        }
        return length;
    }

    private int next() throws IOException {
        if (owesQuote) {
            owesQuote = false;
            return '"';
        }
        int next = text.read();
        quoted ^= next == '"';
        if (quoted && next == '\\') {
            text.mark(1);
            int escaped = text.read();
            if (escaped == '"' || escaped == '\\') {
                owesQuote = escaped == '"';
                return escaped;
            }
            text.reset();
        }
        return next;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
