package dev.tiffin.imports.sources;

import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.files.ByteRanges;
import dev.tiffin.platform.json.Problems;
import java.time.Instant;

/**
 * A file or an S3 object, as it was when it was listed.
 *
 * @param name the path that found it, and then {@code below}
 * @param below its path under that folder or prefix, with slashes; empty if it was named itself
 * @param identity the same for all names of one file
 * @param version changes when the file does
 */
public record SourceFile(
        String name, String below, String identity, String version, Instant modified, ByteRanges bytes) {
    /** Bounds the memory of a listing, and stops a path that was meant to be longer. */
    static final int MAX_FILES = 100_000;

    /** Without its folders. */
    String fileName() {
        return name.substring(name.lastIndexOf('/') + 1);
    }

    /** The path that found it. */
    String above() {
        return name.substring(0, name.length() - below.length());
    }

    static TiffinException changed(String name) {
        return Problems.conflict(name + " changed while it was being read; import it once it is complete");
    }

    static TiffinException tooMany(String path) {
        return Problems.malformed(path + " has more than " + MAX_FILES + " files; import a smaller folder");
    }
}
