package dev.tiffin.tools.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.formats.FileOptions;
import dev.tiffin.imports.formats.SourcedRow;
import dev.tiffin.imports.sources.ImportSource;
import dev.tiffin.imports.sources.NumberedPart;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows an import's first rejected rows, and writes them all to a file of JSON lines, each as the source had it. */
final class RejectsFile {
    private static final int SHOWN = 5;

    private final Iterator<JsonNode> rejects;
    private final PrintWriter err;
    private @Nullable JsonNode next;
    private long count;

    /** {@code rejects} are in the order of their rows. */
    RejectsFile(Iterator<JsonNode> rejects, PrintWriter err) {
        this.rejects = rejects;
        this.err = err;
        this.next = rejects.hasNext() ? rejects.next() : null;
    }

    /** Refuses, before anything is sent, a place where the rows could not or must not be written. */
    static void requireWritable(Path target, List<String> sources) {
        try {
            boolean exists = Files.exists(target);
            for (Path source :
                    sources.stream().map(Path::of).filter(Files::exists).toList()) {
                if (exists && Files.isSameFile(target, source)) {
                    throw Problems.malformed("--rejects names the file that is being imported");
                }
                if (absolute(target).startsWith(absolute(source))
                        && !target.toString().endsWith(".rejects.ndjson")) {
                    throw Problems.malformed("--rejects names a file in " + source + ", which the next import would "
                            + "take for a part; put it elsewhere, or end its name with .rejects.ndjson");
                }
            }
            if (Files.isDirectory(target)
                    || !Files.isWritable(
                            exists
                                    ? target
                                    : requireNonNull(target.toAbsolutePath().getParent()))) {
                throw Problems.malformed("cannot write " + target + "; name another file with --rejects");
            }
        } catch (IOException e) {
            throw unwritable(target, e);
        }
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }

    /** With no target they are only shown. */
    void write(ImportSource source, @Nullable Path target) {
        try (OutputStream out = target == null
                ? OutputStream.nullOutputStream()
                : new BufferedOutputStream(Files.newOutputStream(target))) {
            for (NumberedPart part : source.parts()) {
                if (next != null && next.path("row").asLong() <= part.lastRow()) {
                    part.read((entry, number) -> {
                        if (next != null && next.path("row").asLong() == number) {
                            show(next, (source.several() ? part.file().name() + ", " : "") + place(part, entry));
                            put(out, next, part, entry);
                            next = rejects.hasNext() ? rejects.next() : null;
                        }
                    });
                }
            }
        } catch (IOException | UncheckedIOException e) {
            throw unwritable(requireNonNull(target), e);
        }
        if (count > 0 && target != null) {
            err.println("The rejected rows are in " + target + ".");
        } else if (count > SHOWN) {
            err.println("To get all " + count + " rejected rows, give --rejects FILE.");
        }
    }

    private static String place(NumberedPart part, SourcedRow entry) {
        return (part.part().options().format() == FileOptions.Format.PARQUET ? "record " : "line ") + entry.line();
    }

    private void show(JsonNode reject, String place) {
        if (count++ < SHOWN) {
            err.println(TerminalText.plain("Row " + reject.path("row") + " (" + place + "): "
                    + reject.path("detail").asText()));
        }
    }

    private static void put(OutputStream out, JsonNode reject, NumberedPart part, SourcedRow entry) {
        ObjectNode line = reject.deepCopy();
        try {
            out.write(Json.bytes(line.put("part", part.file().name())
                    .put("line", entry.line())
                    .putPOJO("source", entry.source().get())));
            out.write('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static TiffinException unwritable(Path target, Exception failure) {
        return Problems.malformed("cannot write " + target + ": " + Problems.describe(failure));
    }
}
