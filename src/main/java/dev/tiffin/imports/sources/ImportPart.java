package dev.tiffin.imports.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.imports.files.ByteRanges;
import dev.tiffin.imports.files.Compression;
import dev.tiffin.imports.formats.FileOptions;
import dev.tiffin.imports.formats.ParquetRowReader;
import dev.tiffin.imports.formats.RowFileReader;
import dev.tiffin.imports.formats.SourcedRow;
import dev.tiffin.platform.json.Problems;
import io.airlift.compress.MalformedInputException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** One file of an import, which is read more than once: to check it, to send it, and to quote its rejected rows. */
public record ImportPart(SourceFile file, Compression compression, FileOptions options, JsonNode schema) {
    /** What programs write for a table with no rows and no columns, such as pandas' pair of quotes. */
    private static final Pattern BLANK = Pattern.compile("\uFEFF?(\"\")?\\s*");

    private static final int LONGEST_BLANK = 16;

    /** What the sender says of all the parts. {@code options} gives a value by its query parameter's name. */
    public record Settings(PartFormats formats, Function<String, Optional<String>> options, JsonNode schema) {}

    static ImportPart open(SourceFile file, Settings settings) {
        byte[] start = file.bytes().start(Compression.SIGNATURE_BYTES);
        FileOptions options = new FileOptions(
                settings.formats.of(file, start), FileOptions.Source.COMMAND, settings.options, FolderFields.of(file));
        return new ImportPart(file, Compression.of(file.name(), start), options, settings.schema);
    }

    /** Gives each row in order, and returns notes on what it left out. */
    @CanIgnoreReturnValue
    List<String> read(Consumer<SourcedRow> each) {
        ByteRanges bytes = file.bytes();
        if (options.format() == FileOptions.Format.PARQUET) {
            return ParquetRowReader.read(bytes, options, schema, each);
        }
        try (InputStream text = new BufferedInputStream(compression.open(bytes.stream(0, bytes.size())))) {
            text.mark(LONGEST_BLANK);
            byte[] start = text.readNBytes(LONGEST_BLANK);
            text.reset();
            boolean blank = start.length < LONGEST_BLANK
                    && BLANK.matcher(new String(start, UTF_8)).matches();
            return blank ? List.of() : RowFileReader.read(text, options, schema, each);
        } catch (IOException | MalformedInputException e) {
            throw Problems.malformed("cannot read " + file.name() + ": its " + compression.word() + " data is "
                    + (e instanceof EOFException ? "cut short" : "damaged: " + Problems.describe(e)));
        }
    }
}
