package dev.tiffin.imports.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.tiffin.platform.json.JsonHeapEstimate;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.schema.shapes.FieldSchema;
import dev.tiffin.schema.validate.CompiledSchema;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;

/** Reads a file of any size in constant memory. */
public final class RowFileReader {
    /** Far above any document's limit, even with every character escaped. */
    static final int MAX_ROW_CHARS = 2 << 20;

    private static final int LARGEST_TREE = 24 << 20;

    static final int ALWAYS_FITS_CHARS = LARGEST_TREE / JsonHeapEstimate.MOST_PER_BYTE;

    static final char BYTE_ORDER_MARK = '\uFEFF';

    /** By the identity of a namespace's schema, so that each batch of a job doesn't compile it again. */
    private static final LoadingCache<JsonNode, CompiledSchema> COMPILED =
            Caffeine.newBuilder().weakKeys().maximumSize(32).build(FieldSchema::compile);

    private RowFileReader() {}

    /**
     * Gives each row in order, a bad one too, and returns notes on what it left out. A fault of the whole file is a
     * 400, which can come at its very end: act on no row until this has returned once.
     *
     * @param schema the namespace's, from which flat rows take their types
     */
    public static List<String> read(InputStream bytes, FileOptions options, JsonNode schema, Consumer<SourcedRow> each)
            throws IOException {
        BufferedReader text = new BufferedReader(new InputStreamReader(bytes, options.encoding.newDecoder()));
        try {
            text.mark(1);
            if (text.read() != BYTE_ORDER_MARK) {
                text.reset();
            }
            if (options.format == FileOptions.Format.CSV) {
                return CsvRowReader.read(text, options, types(schema), each);
            }
            JsonRowReader rows = new JsonRowReader(options, new CellConverter(options), () -> types(schema), each);
            JsonRowSplitter.split(text, options, rows);
            rows.finish();
            return List.of();
        } catch (CharacterCodingException e) {
            throw Problems.malformed("the text is not valid " + options.encoding + "; name its encoding, such as "
                    + options.advice(
                            "{encoding=windows-1252} for Excel's CSV or {encoding=utf-16} for its Unicode text"));
        }
    }

    static FieldSchema types(JsonNode schema) {
        return FieldSchema.of(COMPILED.get(schema));
    }

    /** Refuses the JSON of one row, before it is parsed, if its tree would be larger than any document's. */
    static void requireTreeFits(String json) {
        if (json.length() > ALWAYS_FITS_CHARS) {
            JsonHeapEstimate.check("the row", JsonHeapEstimate.of(json.getBytes(UTF_8)), LARGEST_TREE);
        }
    }

    public static boolean isGzip(byte[] start) {
        return start.length >= 2 && start[0] == 0x1f && start[1] == (byte) 0x8b;
    }

    /** The next characters, which stay unread. */
    static String peek(BufferedReader text, int length) throws IOException {
        char[] start = new char[length];
        text.mark(length + 1);
        int read = IOUtils.read(text, start);
        text.reset();
        return new String(start, 0, read);
    }
}
